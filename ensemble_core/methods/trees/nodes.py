"""What tree to grow, and the grown tree, whichever library grew it."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.model import Model, normalise

_STEPS_BETWEEN_SWEEPS = 6
_VALUES_WORTH_SHARING = 1_000


@dataclass(frozen=True)
class Shape:
    """A zero means no limit."""

    max_depth: int = 0
    min_leaf: int = 1
    max_leaves: int = 0
    pruning: float = 0.0
    columns: int = 0
    """How many columns, drawn at random, each split chooses from."""
    random_cuts: bool = False

    def sets_only(self, *names: str) -> bool:
        return all(name in names or value == getattr(Shape, name) for name, value in vars(self).items())


@dataclass(frozen=True, eq=False)
class Nodes:
    """A tree's questions, without its answers."""

    children: Array
    """[node, (left, right)]. A leaf is both of its own children."""
    column: Array
    threshold: Array
    """A row goes right if its value is greater."""
    depth: int

    @classmethod
    def of(cls, left: Array, right: Array, column: Array, threshold: Array, depth: int) -> Nodes:
        """From a library's arrays, in which a leaf's children are negative."""
        children = np.empty((len(left), 2), np.int32)
        children[:, 0] = left
        children[:, 1] = right
        leaves = np.flatnonzero(children[:, 0] < 0)
        children[leaves] = leaves[:, None]
        return cls(children, np.maximum(column, 0).astype(np.int32), np.array(threshold), depth)

    def leaves(self, matrix: Array) -> Array:
        """The leaf that each row ends in. All rows step down together; those that arrive are swept aside."""
        cells = matrix.ravel()
        rows = np.arange(len(matrix))
        nodes = leaves = np.zeros(len(matrix), np.int32)
        starts = rows * matrix.shape[1]
        for step in range(1, self.depth + 1):
            right = cells.take(starts + self.column.take(nodes)) > self.threshold.take(nodes)
            before = nodes
            nodes = self.children.take(nodes + nodes + right)
            if step % _STEPS_BETWEEN_SWEEPS == 0:
                leaves[rows] = nodes
                moving = np.flatnonzero(nodes != before)
                rows = rows[moving]
                starts = starts[moving]
                nodes = nodes[moving]
        leaves[rows] = nodes
        return leaves

    def values(self, training: Training) -> Array:
        """[node, output]: the weight of each class, or the weighted mean, of the rows that end there."""
        leaves = self.leaves(training.x.for_trees)
        weights = training.row_weights
        count = len(self.column)
        classes = training.classes
        if classes:
            return np.bincount(leaves * classes + training.y, weights, count * classes).reshape(count, classes)
        totals = np.bincount(leaves, weights, count)
        return (np.bincount(leaves, weights * training.y, count) / np.where(totals > 0, totals, 1))[:, None]


@dataclass(frozen=True, eq=False)
class Tree(Model):
    nodes: Nodes
    answers: Outputs
    answer_of_node: Array
    """Leaves of one class share an answer, which makes a deep tree of 26 classes ten times smaller."""

    @classmethod
    def of(cls, nodes: Nodes, values: Array, classes: int) -> Tree:
        """From each node's mean, or its weight of each class."""
        if not classes or values.size < _VALUES_WORTH_SHARING:
            return cls(nodes, normalise(values) if classes else values, np.arange(len(values), dtype=np.int32))
        answer = values.argmax(axis=1).astype(np.int32)
        is_leaf = nodes.children[:, 0] == nodes.children[:, 1]
        mixed = np.flatnonzero(is_leaf & ((values > 0).sum(axis=1) != 1))
        answer[mixed] = np.arange(classes, classes + len(mixed))
        return cls(nodes, np.concatenate([np.eye(classes), normalise(values[mixed])]), answer)

    @classmethod
    def learn(cls, nodes: Nodes, training: Training) -> Tree:
        return cls.of(nodes, nodes.values(training), training.classes)

    def predict(self, x: Features) -> Outputs:
        return self.answers.take(self.answer_of_node.take(self.nodes.leaves(x.for_trees)), axis=0)
