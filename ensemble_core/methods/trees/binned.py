"""Shallow trees from XGBoost, on columns that are binned once for all the members of an ensemble.

A weighted Gini tree is the weighted least-squares tree of the one-hot labels, and that is what one round
of XGBoost grows from a start of zero, without a penalty.
"""

import json
from typing import Any

import numpy as np

from ensemble_core.data.features import Features
from ensemble_core.data.size import output_count
from ensemble_core.data.training import Training
from ensemble_core.methods import native
from ensemble_core.methods.scaling import TargetScale
from ensemble_core.methods.trees.nodes import Nodes, Shape, Tree

_ROWS_TO_BEAT_ONEDAL = (500, 20)
_ROWS_TO_BEAT_SKLEARN = (0, 12)
"""So many, and so many more for each leaf and output."""
_DEEPEST = 8
_MOST_OUTPUTS = 10
"""Beyond these, its histograms cost more than the other libraries' passes over the rows."""
_TREES_A_BOOSTER = 100
"""A new booster costs as much as a small tree, while an old one holds every tree that it has grown."""


def is_quickest(shape: Shape, training: Training) -> bool:
    """Its cost is per node and output rather than per row, so it wins where leaves hold many rows.

    It overtakes scikit-learn sooner than it does oneDAL.
    """
    if native.load("daal4py"):
        fewest, per_leaf = _ROWS_TO_BEAT_ONEDAL
    else:
        fewest, per_leaf = _ROWS_TO_BEAT_SKLEARN
    outputs = output_count(training.classes)
    return (
        0 < shape.max_depth <= _DEEPEST
        and len(training) >= fewest + per_leaf * 2**shape.max_depth * outputs
        and outputs <= _MOST_OUTPUTS
        and shape.sets_only("max_depth")
        and native.load("xgboost") is not None
    )


def grow(shape: Shape, training: Training) -> Tree:
    """One tree on the weighted rows."""
    outputs = output_count(training.classes)
    booster, binned = _booster(training.x, shape.max_depth, outputs)
    targets = TargetScale.of(training).apply(training.targets[:, -outputs:])
    weights = np.repeat(training.row_weights.astype(np.float32), outputs).reshape(-1, outputs)
    booster.boost(binned, 0, grad=-weights * targets.astype(np.float32), hess=weights)
    latest = booster[booster.num_boosted_rounds() - 1]
    grown = json.loads(latest.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"][0]
    below = np.nextafter(np.array(grown["split_conditions"], np.float32), -np.inf)  # it sends equal values right
    nodes = Nodes.of(grown["left_children"], grown["right_children"], grown["split_indices"], below, shape.max_depth)
    return Tree.learn(nodes, training)


def _booster(x: Features, depth: int, outputs: int) -> tuple[Any, Any]:
    """A booster and the binned columns, both kept with the features. Its earlier trees have no bearing on the next."""
    xgboost = native.load("xgboost")
    if "binned" not in x.derived:
        x.derived["binned"] = xgboost.DMatrix(x.for_trees, nthread=1)
    name = f"booster {depth} {outputs}"
    if name not in x.derived or x.derived[name].num_boosted_rounds() >= _TREES_A_BOOSTER:
        options = {
            "max_depth": depth,
            "lambda": 0,
            "min_child_weight": 1e-6,
            "base_score": 0,
            "num_target": outputs,
            "multi_strategy": "multi_output_tree" if outputs > 1 else "one_output_per_tree",
            "nthread": 1,
        }
        x.derived[name] = xgboost.Booster(options, [x.derived["binned"]])
    return x.derived[name], x.derived["binned"]
