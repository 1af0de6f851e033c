"""Rotation forest (Rodríguez, Kuncheva and Alonso 2006): each tree learns from its own rotation of the columns."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import ColumnStats, Features
from ensemble_core.data.training import Training
from ensemble_core.methods.model import Committee, Model
from ensemble_core.methods.spec import Cost, Method, Setting, Sketch, Spec, members_setting
from ensemble_core.methods.trees.members import MAX_DEPTH, MIN_LEAF, member_fitter
from ensemble_core.methods.trees.nodes import Shape

_SAMPLE_SHARE = 0.75
"""Of the rows of the classes drawn, as in the paper."""
_MOST_SAMPLE_ROWS = 1_000
"""Plenty for the principal components of a few columns."""


@dataclass(frozen=True, eq=False)
class Rotation:
    """Groups of columns, each turned to its principal components."""

    groups: Array
    """[group, place]: the columns that are rotated together."""
    axes: Array
    """[group, place, axis]: all of each group's principal components."""

    @classmethod
    def learn(cls, training: Training, group_size: int, rng: np.random.Generator) -> Rotation:
        matrix = training.x.scaled
        groups = _group_columns(matrix.shape[1], group_size, rng)
        rows = rng.permutation(np.flatnonzero(training.row_weights))[:_MOST_SAMPLE_ROWS]
        covariances = [np.cov(matrix[np.ix_(_sample(training, rows, rng), group)].T, bias=True) for group in groups]
        return cls(groups, np.linalg.eigh(np.reshape(covariances, (*groups.shape, -1)))[1])

    def apply(self, x: Features) -> Features:
        rotated = np.einsum("rgp,gpa->rga", x.scaled[:, self.groups], self.axes).reshape(len(x), self.groups.size)
        return Features(rotated, ColumnStats.ready(self.groups.size))


@dataclass(frozen=True, eq=False)
class Rotated(Model):
    model: Model
    rotation: Rotation

    def predict(self, x: Features) -> Outputs:
        return self.model.predict(self.rotation.apply(x))


def _group_columns(width: int, group_size: int, rng: np.random.Generator) -> Array:
    """[group, place]. A short last group is filled up with columns of the first."""
    size = min(group_size, width)
    return np.resize(rng.permutation(width), (ceil(width / size), size))


def _sample(training: Training, rows: Array, rng: np.random.Generator) -> Array:
    """A resample of the rows of some classes, so that two trees with the same group still rotate it differently."""
    if training.classes:
        is_drawn = rng.random(training.classes) < 0.5
        is_drawn[training.y[rng.choice(rows)]] = True
        rows = rows[is_drawn[training.y[rows]]]
    return rng.choice(rows, max(round(_SAMPLE_SHARE * len(rows)), 1))


def _fit(method: Method, training: Training) -> Model:
    rng = training.rng()
    grow = member_fitter(Shape(method["max_depth"], method["min_leaf"]))
    members = []
    for _ in range(method["members"]):
        rotation = Rotation.learn(training, method["group_size"], rng)
        tree = grow(training.member(rng).with_features(rotation.apply(training.x)))
        members.append(Rotated(tree, rotation))
    return Committee(members)


ROTATION_FOREST = Spec(
    "rotation_forest",
    "Rotation forest",
    "Each tree sees all the rows, but through its own mixtures of the columns, so it can cut at a slant.",
    _fit,
    (
        members_setting(50, "How many trees are grown and averaged."),
        Setting("group_size", "Columns mixed", 3, "How many columns go into each mixture.", 2, 50, grid=(2, 3, 5, 10)),
        MAX_DEPTH,
        MIN_LEAF,
    ),
    role="ensemble",
    idea="parallel",
    sketch=Sketch("changed columns", "Trees on mixtures of the columns", "Averaged"),
    voters=True,
    built_on="tree",
    cost=Cost(0.002, 3e-7, per_class=0.02),
)
