"""scikit-learn's trees, which try every cut point."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.training import Training
from ensemble_core.methods.scaling import TargetScale
from ensemble_core.methods.trees.nodes import Nodes, Shape, Tree


def grow(shape: Shape, training: Training) -> Tree:
    """A number target is standardised, so that pruning means the same in any unit."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    scale = TargetScale.of(training)
    kind = DecisionTreeClassifier if training.classes else DecisionTreeRegressor
    estimator = _fitted(kind, shape, training, scale.apply(training.y))
    grown = estimator.tree_
    if not training.classes:
        return Tree.of(_nodes(grown), scale.undo(grown.value[:, 0]), 0)
    values = np.zeros((grown.node_count, training.classes))
    values[:, estimator.classes_] = grown.value[:, 0]
    return Tree.of(_nodes(grown), values, training.classes)


def grow_member(shape: Shape, training: Training) -> Tree:
    """With two classes, Gini impurity is twice the variance of a 0/1 number, whose tree grows a third sooner."""
    from sklearn.tree import DecisionTreeRegressor

    if training.classes != 2:
        return grow(shape, training)
    grown = _fitted(DecisionTreeRegressor, replace(shape, pruning=shape.pruning / 2), training, training.y).tree_
    second = np.clip(grown.value[:, 0], 0, 1)
    return Tree.of(_nodes(grown), np.hstack([1 - second, second]), 2)


def _fitted(kind: Any, shape: Shape, training: Training, target: Array) -> Any:
    from sklearn import config_context

    estimator = kind(
        splitter="random" if shape.random_cuts else "best",
        max_depth=shape.max_depth or None,
        min_samples_leaf=shape.min_leaf,
        max_leaf_nodes=max(shape.max_leaves, 2) if shape.max_leaves else None,
        max_features=shape.columns or None,
        ccp_alpha=shape.pruning,
        random_state=training.random_state,
    )
    with config_context(skip_parameter_validation=True, assume_finite=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        return estimator.fit(training.x.for_trees, target, training.weights, check_input=False)


def _nodes(grown: Any) -> Nodes:
    return Nodes.of(grown.children_left, grown.children_right, grown.feature, grown.threshold, grown.max_depth)
