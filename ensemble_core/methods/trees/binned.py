"""Shallow trees from XGBoost, on columns that are binned once for all the members of an ensemble.

A weighted Gini tree is the weighted least-squares tree of the one-hot labels, and that is what one round
of XGBoost grows from a start of zero, without a penalty.
"""

import json

import numpy as np

from ensemble_core.data.training import Training
from ensemble_core.methods import native
from ensemble_core.methods.scaling import TargetScale
from ensemble_core.methods.trees.nodes import Nodes, Shape, Tree


def is_quickest(shape: Shape, training: Training) -> bool:
    """Its cost is per node and output rather than per row, so it wins where leaves hold many rows.

    It overtakes scikit-learn sooner than it does oneDAL.
    """
    fewest, per_leaf = (500, 20) if native.load("daal4py") else (0, 12)
    return (
        0 < shape.max_depth <= 8
        and len(training) >= fewest + per_leaf * 2**shape.max_depth * _outputs(training)
        and _outputs(training) <= 10
        and shape.sets_only("max_depth")
        and native.load("xgboost") is not None
    )


def grow(shape: Shape, training: Training) -> Tree:
    xgboost, outputs, derived = native.load("xgboost"), _outputs(training), training.x.derived
    if "binned" not in derived:
        derived["binned"] = xgboost.DMatrix(training.x.for_trees, nthread=1)
    options = {
        "max_depth": shape.max_depth,
        "lambda": 0,
        "min_child_weight": 1e-6,
        "base_score": 0,
        "num_target": outputs,
        "multi_strategy": "multi_output_tree" if outputs > 1 else "one_output_per_tree",
        "nthread": 1,
    }
    booster = xgboost.Booster(options, [derived["binned"]])
    targets = TargetScale.of(training).apply(training.targets[:, -outputs:])
    weights = np.repeat(training.row_weights.astype(np.float32), outputs).reshape(-1, outputs)
    booster.boost(derived["binned"], 0, grad=-weights * targets.astype(np.float32), hess=weights)
    grown = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"][0]
    below = np.nextafter(np.array(grown["split_conditions"], np.float32), -np.inf)  # it sends equal values right
    nodes = Nodes.of(grown["left_children"], grown["right_children"], grown["split_indices"], below, shape.max_depth)
    return Tree.learn(nodes, training)


def _outputs(training: Training) -> int:
    return training.classes if training.classes > 2 else 1
