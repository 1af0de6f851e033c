"""oneDAL's trees, which cut at up to 256 points a column. It exists for x86 processors only."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods import native
from ensemble_core.methods.growing.nodes import Nodes, Shape, Tree, standardised
from ensemble_core.methods.model import Committee, Model, Step, normalise

_FOREST_BYTES = 2**30


def can_grow(shape: Shape) -> bool:
    """Its limit on leaves does not take the best split first, as scikit-learn's does."""
    return shape.sets_only("max_depth", "min_leaf", "columns") and native.load("daal4py") is not None


def can_bag(shape: Shape, training: Training, size: int) -> bool:
    """Its own bootstrap ignores weights and counts a repeated row twice in a leaf; its nodes are large."""
    most_bytes = size * len(training) * 10 * (training.classes + 4)
    return training.weights is None and shape.min_leaf == 1 and most_bytes < _FOREST_BYTES and can_grow(shape)


def grow(shape: Shape, training: Training) -> Tree:
    matrix, target, weights = training.x.for_trees, standardised(training)[0], training.row_weights
    if not weights.all():
        matrix, target, weights = (values[weights > 0] for values in (matrix, target, weights))
    result = _trainer(shape, training, nTrees=1).compute(matrix, _column(target), _column(weights))
    return Tree.learn(_read(result.model, 0, training.classes)[0], training)  # it rounds weighted answers


def bag(shape: Shape, training: Training, size: int, watched: Array) -> Model:
    """All the trees in one call, which bins the columns only once."""
    target, centre, scale = standardised(training)
    report = "OutOfBagError" + ("DecisionFunction" if training.classes else "Prediction")
    trainer = _trainer(shape, training, nTrees=size, bootstrap=True, resultsToCompute="compute" + report)
    result = trainer.compute(training.x.for_trees, _column(target))
    outputs = getattr(result, "o" + report[1:])[watched]
    judged = outputs.any(axis=1)
    known = {"oob_rows": watched[judged], "oob_outputs": outputs[judged] * scale + centre}
    return Forest(result.model, size, training.classes, centre, scale, known)


@dataclass(frozen=True, eq=False)
class Forest(Model):
    grown: Any
    size: int
    classes: int
    centre: float
    scale: float
    known: dict[str, Array]

    def predict(self, x: Features) -> Outputs:
        daal = _library()
        if not self.classes:
            result = daal.decision_forest_regression_prediction().compute(x.for_trees, self.grown)
            return np.asarray(result.prediction * self.scale + self.centre)
        predictor = daal.decision_forest_classification_prediction(
            self.classes, resultsToEvaluate="computeClassProbabilities", votingMethod="weighted"
        )
        return normalise(predictor.compute(x.for_trees, self.grown).probabilities)

    def unfold(self, x: Features, sizes: Collection[int]) -> Iterator[Step]:
        return Committee(self._trees()).unfold(x, sizes)

    def facts(self) -> dict[str, Array]:
        return self.known

    def _trees(self) -> Sequence[Tree]:
        parts = (_read(self.grown, index, self.classes) for index in range(self.size))
        return [Tree.of(nodes, values * self.scale + self.centre, self.classes) for nodes, values in parts]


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
        "engine": daal.engines_philox4x32x10(seed=training.random_state),  # the default is slow to start
    }
    if training.classes:
        return daal.decision_forest_classification_training(training.classes, **options)
    return daal.decision_forest_regression_training(**options)


def _read(grown: Any, index: int, classes: int) -> tuple[Nodes, Array]:
    state = _library().getTreeState(grown, index, classes or 1)
    table = state.node_ar
    nodes = Nodes.of(table["left_child"], table["right_child"], table["feature"], table["threshold"], state.max_depth)
    return nodes, state.value_ar[:, 0]


def _column(values: Array) -> Array:
    return np.ascontiguousarray(values, float)[:, None]
