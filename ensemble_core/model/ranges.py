"""A range around each predicted number: normalised conformal prediction, from held-out misses.

A small forest learns where the method misses by more. Each held-out miss is divided by the size that a forest of
the other folds expects there, and a range is the quantiles of those ratios, times the size expected for the new row.
"""

from dataclasses import dataclass, replace

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.features import Encoder
from ensemble_core.data.task import Task
from ensemble_core.data.training import Rows
from ensemble_core.errors import InputError
from ensemble_core.methods.trees import exact
from ensemble_core.methods.trees.nodes import Shape, Tree

USUAL_COVERAGE = 0.9

_MOST_CELLS = 400_000
_MOST_ROWS = 20_000
_FEWEST_ROWS = 2_000
"""Of a sample of the held-out rows. Even the fewest fix a coverage of 90% to about a point."""
_ROWS_FOR_A_FOREST = 100
"""Fewer misses cannot show where they are larger, so every range gets the same width."""
_TREES = 20
_ROWS_FOR_A_TREE = 4_000
_FEWEST_IN_A_LEAF = 10
_MOST_COLUMNS_TRIED = 40
_MOST_FOLDS = 5
_SMALL_MISS = 0.1
"""A share of the usual miss. It is added before logarithms are taken, so that exact hits do not dominate."""
_POWERS = np.linspace(0, 1.5, 16)
"""Of the expected size. 0 gives every row one width, and more than 1 undoes a forest's pull towards the mean."""
_QUANTILES_KEPT = 2_000


def check_coverage(coverage: float) -> None:
    """Refuse a coverage that is no share."""
    if not 0 < coverage < 1:
        raise InputError(f"The coverage is a share between 0 and 1, such as 0.9, not {coverage:g}.")


@dataclass(frozen=True, eq=False)
class Misses:
    """Held-out rows to learn ranges from."""

    rows: Rows
    """The prediction is the last column, and the target is the true number less the prediction."""
    columns: Array
    """Which of the task's the others are: all but free text."""
    folds: Array
    never_negative: bool

    @classmethod
    def of(cls, task: Task, places: Array, folds: Array, predictions: Array) -> Misses:
        """For these held-out `places` in the task, or a sample of them."""
        columns = np.flatnonzero([not feature.text for feature in task.features])
        most = int(np.clip(_MOST_CELLS // (len(columns) + 1), _FEWEST_ROWS, _MOST_ROWS))
        sample = np.random.default_rng(0).permutation(len(places))[:most]
        places = places[sample]
        rows = Rows(
            raw=np.column_stack([task.x[np.ix_(places, columns)], predictions[sample]]),
            levels=np.array([*(len(task.features[column].levels) for column in columns), 0]),
            y=task.y[places] - predictions[sample],
            classes=0,
            units=task.units[places],
            ordered=False,
            balance=False,
        )
        return cls(rows, columns, folds[sample] % _MOST_FOLDS, bool(task.y.min() >= 0))


@dataclass(frozen=True, eq=False)
class _Forest:
    encoder: Encoder
    trees: tuple[Tree, ...]

    @classmethod
    def learn(cls, rows: Rows) -> _Forest:
        training = rows.prepare(seed=0)
        rng = training.rng()
        drawn = min(len(training), _ROWS_FOR_A_TREE)
        width = training.x.for_trees.shape[1]
        shape = Shape(
            min_leaf=max(round(np.sqrt(drawn)), _FEWEST_IN_A_LEAF),
            columns=min(width // 2 + 1, _MOST_COLUMNS_TRIED),
        )
        samples = (np.bincount(rng.integers(len(training), size=drawn), minlength=len(training)) for _ in range(_TREES))
        trees = (exact.grow(shape, training.member(rng, counts.astype(float))) for counts in samples)
        return cls(training.encoder, tuple(trees))

    def predict(self, raw: Array) -> Array:
        x = self.encoder.encode(raw)
        return np.asarray(sum(tree.predict(x)[:, 0] for tree in self.trees) / len(self.trees))


@dataclass(frozen=True, eq=False)
class Ranges:
    """It holds no rows, and needs only NumPy to answer."""

    ratios: Array
    """Held-out misses over their expected sizes, in order. Of very many, evenly spaced quantiles."""
    never_negative: bool
    columns: Array
    forest: _Forest | None = None
    """Gives the logarithm of a miss's size, less the mean of those."""
    power: float = 0.0

    @property
    def nbytes(self) -> int:
        """Nearly: the trees are small."""
        return int(self.ratios.nbytes)

    @property
    def most_coverage(self) -> float:
        """So few misses cannot vouch for more: a new one falls outside them all in 2 of n + 1 cases."""
        return 1 - 2 / (len(self.ratios) + 1)

    def around(self, x: Array, predictions: Array, coverage: float) -> tuple[Array, Array]:
        """The lows and highs for rows like those of `Task.x`. A range always holds its prediction."""
        check_coverage(coverage)
        sizes = np.ones(len(x))
        if self.forest:
            sizes = np.exp(self.power * self.forest.predict(np.column_stack([x[:, self.columns], predictions])))
        tail = (1 - coverage) / 2
        below, above = np.quantile(self.ratios, [tail, 1 - tail], method="weibull")  # at the rank p(n + 1)
        low = predictions + below * sizes
        if self.never_negative:
            low = np.maximum(low, 0)
        return np.minimum(low, predictions), np.maximum(predictions + above * sizes, predictions)


def learn_ranges(misses: Misses) -> Ranges:
    """Each miss is judged by a forest that has seen no row of its fold, and so none of its group."""
    signed = misses.rows.y
    sizes = np.abs(signed)
    folds = np.unique(misses.folds)
    even = Ranges(_thinned(signed), misses.never_negative, misses.columns)
    if len(signed) < _ROWS_FOR_A_FOREST or len(folds) < 2 or not sizes.any():
        return even
    logs = np.log(sizes + _SMALL_MISS * np.median(sizes[sizes > 0]))
    rows = replace(misses.rows, y=logs - logs.mean())
    expected = np.empty(len(signed))
    for inside in (misses.folds == fold for fold in folds):
        expected[inside] = _Forest.learn(rows.take(np.flatnonzero(~inside))).predict(rows.raw[inside])
    power = float(min(_POWERS, key=lambda power: _pinball_loss(rows.y - power * expected)))
    if not power:
        return even
    return replace(even, ratios=_thinned(signed / np.exp(power * expected)), forest=_Forest.learn(rows), power=power)


def _pinball_loss(values: Array) -> float:
    """How badly one limit serves as the upper end of all these values."""
    over = values - np.quantile(values, USUAL_COVERAGE)
    return float(np.mean(over * (USUAL_COVERAGE - (over < 0))))


def _thinned(values: Array) -> Array:
    kept = min(len(values), _QUANTILES_KEPT)
    return np.asarray(np.quantile(values, np.arange(1, kept + 1) / (kept + 1), method="weibull"))
