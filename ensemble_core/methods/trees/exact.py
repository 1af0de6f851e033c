"""scikit-learn's trees, which try every cut point."""

import warnings

import numpy as np

from ensemble_core.data.training import Training
from ensemble_core.methods.scaling import TargetScale
from ensemble_core.methods.trees.nodes import Nodes, Shape, Tree


def grow(shape: Shape, training: Training) -> Tree:
    """A number target is standardised, so that pruning means the same in any unit."""
    from sklearn import config_context
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    estimator = (DecisionTreeClassifier if training.classes else DecisionTreeRegressor)(
        splitter="random" if shape.random_cuts else "best",
        max_depth=shape.max_depth or None,
        min_samples_leaf=shape.min_leaf,
        max_leaf_nodes=max(shape.max_leaves, 2) if shape.max_leaves else None,
        max_features=shape.columns or None,
        ccp_alpha=shape.pruning,
        random_state=training.random_state,
    )
    scale = TargetScale.of(training)
    target = scale.apply(training.y)
    with config_context(skip_parameter_validation=True, assume_finite=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        grown = estimator.fit(training.x.for_trees, target, training.weights, check_input=False).tree_
    nodes = Nodes.of(grown.children_left, grown.children_right, grown.feature, grown.threshold, grown.max_depth)
    if not training.classes:
        return Tree.of(nodes, scale.undo(grown.value[:, 0]), 0)
    values = np.zeros((grown.node_count, training.classes))
    values[:, estimator.classes_] = grown.value[:, 0]
    return Tree.of(nodes, values, training.classes)
