"""A part's rows, encoded and ready for any method. A worker keeps the last few, since methods share them."""

import threading
from collections import OrderedDict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ensemble_core.arrays import Array, evenly_spaced
from ensemble_core.data.features import Features
from ensemble_core.data.splits import Part
from ensemble_core.data.training import Training
from ensemble_core.engine.fits import MOST_TRAINING_ROWS, Problem

_MOST_KEPT_CELLS = 4_000_000
"""About 32 MB, before the forms that methods derive from them."""
_MOST_KEPT_PARTS = 64
"""More than the parts of a standard study."""


class PreparedRows(NamedTuple):
    training: Training
    train: Array
    """This and `test` are positions in the task."""
    test: Array
    checked: Array
    """The training rows that the training score is measured on, as positions in `training`."""
    x: Features
    """The held-out rows, then the checked ones, so that a model predicts once."""

    @property
    def cells(self) -> int:
        return int(self.training.x.values.size + self.x.values.size)


class _Recent(threading.local):
    def __init__(self) -> None:
        self.parts: OrderedDict[tuple[str, Part], PreparedRows] = OrderedDict()

    def make_room(self, cells: int) -> None:
        while self.parts and (self._cells() + cells > _MOST_KEPT_CELLS or len(self.parts) > _MOST_KEPT_PARTS):
            self.parts.popitem(last=False)

    def _cells(self) -> int:
        return sum(rows.cells for rows in self.parts.values())


_recent = _Recent()


def prepared_rows(problem: Problem, part: Part) -> PreparedRows:
    """The part's training and held-out rows, under an encoding learned from the training rows alone."""
    key = (problem.key, part)
    if key not in _recent.parts:
        _recent.make_room(problem.rows.raw.size)
        _recent.parts[key] = _prepare(problem, part)
    return _recent.parts[key]


def _prepare(problem: Problem, part: Part) -> PreparedRows:
    splits = problem.splits
    train = splits.train(part)
    test = splits.test(part)
    rows = problem.rows.take(train)
    if part.noise:
        rng = np.random.default_rng((splits.seed, part.repeat, part.fold))
        rows = replace(rows, y=add_label_noise(rows.y, rows.classes, part.noise / 100, rng))
    training = rows.prepare(splits.seed)
    checked = evenly_spaced(len(train), MOST_TRAINING_ROWS if part.inner < 0 else 0)
    x = training.encode(problem.rows.raw[np.concatenate([test, train[checked]])])
    if training.encoder.is_cross_fitted:  # a training row is shown as it was learned
        x.values[len(test) :] = training.x.values[checked]
    return PreparedRows(training, train, test, checked, x)


def add_label_noise(y: Array, classes: int, share: float, rng: np.random.Generator) -> Array:
    """A share of the targets changed to another class, or to another row's number."""
    wrong = (y + rng.integers(1, classes, len(y))) % classes if classes else rng.permutation(y)
    return np.where(rng.random(len(y)) < share, wrong, y)
