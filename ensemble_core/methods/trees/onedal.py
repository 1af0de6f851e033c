"""oneDAL's trees, which cut at up to 256 points a column. It exists for x86 processors only.

It reveals only the winning class of a leaf, so the shares of the classes are counted again here.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods import native
from ensemble_core.methods.model import Committee, Model, Step, normalise
from ensemble_core.methods.scaling import TargetScale
from ensemble_core.methods.trees.nodes import Nodes, Shape, Tree

_FOREST_BYTES = 2**30
_BYTES_PER_ROW = 40
_BYTES_PER_ROW_AND_CLASS = 10
"""In a full-grown tree."""
_TREES_INSPECTED = 5
"""The trees of a forest are alike, so these tell whether its leaves are mixed."""
_PURE = 1e-9
_NEGLIGIBLY_MIXED = 0.03
"""Rows in mixed leaves, as a share of the rarest class."""


def can_grow(shape: Shape) -> bool:
    """Its limit on leaves does not take the best split first, as scikit-learn's does."""
    return shape.sets_only("max_depth", "min_leaf", "columns") and native.load("daal4py") is not None


def can_bag(shape: Shape, training: Training, size: int) -> bool:
    """Its own bootstrap ignores weights and counts a repeated row twice in a leaf; its nodes are large."""
    most_bytes = size * len(training) * (_BYTES_PER_ROW + _BYTES_PER_ROW_AND_CLASS * training.classes)
    return training.weights is None and shape.min_leaf == 1 and most_bytes < _FOREST_BYTES and can_grow(shape)


def grow(shape: Shape, training: Training) -> Tree:
    """One tree on the weighted rows."""
    matrix, y, weights = training.with_weight(training.x.for_trees)
    target = TargetScale.of(training).apply(y)
    weights = np.ones(len(y)) if weights is None else weights
    result = _trainer(shape, training, nTrees=1).compute(matrix, _column(target), _column(weights))
    return Tree.learn(_nodes(_state(result.model, 0, training.classes)), training)


def bag(shape: Shape, training: Training, size: int, watched: Array) -> Model:
    """All the trees in one call, which bins the columns only once."""
    scale = TargetScale.of(training)
    report = "computeOutOfBagErrorDecisionFunction" if training.classes else "computeOutOfBagErrorPrediction"
    trainer = _trainer(shape, training, nTrees=size, bootstrap=True, resultsToCompute=report)
    result = trainer.compute(training.x.for_trees, _column(scale.apply(training.y)))
    outputs = (result.outOfBagErrorDecisionFunction if training.classes else result.outOfBagErrorPrediction)[watched]
    judged = outputs.any(axis=1)
    known = {"oob_rows": watched[judged], "oob_outputs": scale.undo(outputs[judged])}
    forest = Forest(result.model, size, training.classes, scale, known)
    if training.classes and _is_mixed(islice(forest.states(), _TREES_INSPECTED), training.y):
        return Committee([_recounted(state, training) for state in forest.states()], known)
    return forest


@dataclass(frozen=True, eq=False)
class Forest(Model):
    """Each leaf gives one class or one number."""

    grown: Any
    size: int
    classes: int
    scale: TargetScale
    known: dict[str, Array]

    def predict(self, x: Features) -> Outputs:
        daal = _library()
        if not self.classes:
            result = daal.decision_forest_regression_prediction().compute(x.for_trees, self.grown)
            return self.scale.undo(result.prediction)
        predictor = daal.decision_forest_classification_prediction(
            self.classes, resultsToEvaluate="computeClassProbabilities", votingMethod="unweighted"
        )
        return normalise(predictor.compute(x.for_trees, self.grown).probabilities)

    def unfold(self, x: Features, sizes: Collection[int]) -> Iterator[Step]:
        trees = [Tree.of(_nodes(state), self.scale.undo(state.value_ar[:, 0]), self.classes) for state in self.states()]
        return Committee(trees).unfold(x, sizes)

    def facts(self) -> dict[str, Array]:
        return self.known

    def states(self) -> Iterator[Any]:
        return (_state(self.grown, index, self.classes) for index in range(self.size))


@dataclass(frozen=True, eq=False)
class PlainForest(Model):
    """A `Forest` that needs no oneDAL. It does the same arithmetic in the same order, so every digit agrees."""

    trees: list[Tree]
    classes: int
    scale: TargetScale

    @classmethod
    def of(cls, forest: Forest) -> PlainForest:
        trees = [Tree.of(_nodes(state), state.value_ar[:, 0], forest.classes) for state in forest.states()]
        return cls(trees, forest.classes, forest.scale)

    def predict(self, x: Features) -> Outputs:
        mean = np.asarray(sum(tree.predict(x) for tree in self.trees)) * (1 / len(self.trees))
        return normalise(mean) if self.classes else self.scale.undo(mean)


def _library() -> Any:
    daal = native.load("daal4py")
    if daal.num_threads() != 1:
        daal.daalinit(1)
    return daal


def _trainer(shape: Shape, training: Training, **options: Any) -> Any:
    daal = _library()
    options |= {
        "method": "hist",
        "maxBins": 256,
        "minBinSize": 1,
        "featuresPerNode": shape.columns or training.x.for_trees.shape[1],
        "maxTreeDepth": shape.max_depth,
        "minObservationsInLeafNode": shape.min_leaf,
        "engine": daal.engines_mt2203(seed=training.random_state),  # an independent stream for each tree
    }
    if training.classes:
        return daal.decision_forest_classification_training(training.classes, **options)
    return daal.decision_forest_regression_training(**options)


def _state(grown: Any, index: int, classes: int) -> Any:
    return _library().getTreeState(grown, index, classes or 1)


def _nodes(state: Any) -> Nodes:
    table = state.node_ar
    return Nodes.of(table["left_child"], table["right_child"], table["feature"], table["threshold"], state.max_depth)


def _is_mixed_leaf(state: Any) -> Array:
    return np.asarray((state.node_ar["left_child"] < 0) & (state.node_ar["impurity"] > _PURE))


def _is_mixed(states: Iterator[Any], y: Array) -> bool:
    rows = np.mean([state.node_ar["n_node_samples"][_is_mixed_leaf(state)].sum() for state in states])
    counts = np.bincount(y)
    return bool(rows > _NEGLIGIBLY_MIXED * counts[counts > 0].min())


def _recounted(state: Any, training: Training) -> Tree:
    """Its bootstrap sample is not revealed either, so a mixed leaf is counted over all the training rows."""
    nodes = _nodes(state)
    values = np.where(_is_mixed_leaf(state)[:, None], nodes.values(training), state.value_ar[:, 0])
    return Tree.of(nodes, values, training.classes)


def _column(values: Array) -> Array:
    return np.ascontiguousarray(values, float)[:, None]
