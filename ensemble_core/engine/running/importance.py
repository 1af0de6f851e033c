"""How much a fitted model relies on each column, and which way each pushes, measured on held-out rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.training import Training
from ensemble_core.engine.fits import Problem
from ensemble_core.methods.model import Model
from ensemble_core.metrics import score

MOST_COLUMNS = 64
"""A wider table is first narrowed to this many columns."""
_TRACED_COLUMNS = 16
_POINTS = 8
"""The leading columns each get a curve, through this many values."""
_MOST_PREDICTIONS = 150_000
_MOST_CELLS = 60_000_000
"""With the above, this holds the measuring to a few fits' time, by sampling the rows of a large table."""
_ENOUGH_PREDICTIONS = 20_000
_MOST_SHUFFLES = 5
"""A small table is shuffled several times, to average out the luck of one shuffle."""
_CELLS_AT_ONCE = 2_000_000
_FEW_ROWS = 200
"""Enough for a steady mean of the outputs."""
_MOST_TRACED_OUTPUTS = 800
_FEWEST_TRACED_ROWS = 20
"""Each point of a curve keeps every row's outputs, so many classes get fewer rows."""

_Change = tuple[Array, Array]
"""Which features to overwrite, and with what."""


@dataclass(frozen=True, eq=False)
class ModelOnRows:
    """A model and some rows to try changes on."""

    predict: Callable[[Array], Outputs]
    raw: Array
    sources: Array

    def first(self, rows: int) -> ModelOnRows:
        return ModelOnRows(self.predict, self.raw[:rows], self.sources)

    def unchanged(self) -> Outputs:
        return self.predict(self.raw)

    def shuffled(self, groups: Iterable[Array], order: Array) -> Iterator[Outputs]:
        """The outputs when each group of columns in turn is taken from other rows. A date's parts move together."""
        masks = (np.isin(self.sources, group) for group in groups)
        return self.changed((mask, self.raw[:, mask][order]) for mask in masks)

    def changed(self, changes: Iterator[_Change]) -> Iterator[Outputs]:
        """Several changes go into one prediction, since an ensemble pays for each call once a member."""
        while batch := list(islice(changes, max(_CELLS_AT_ONCE // self.raw.size, 1))):
            copies = np.tile(self.raw, (len(batch), 1, 1))
            for copy, (mask, values) in zip(copies, batch, strict=True):
                copy[:, mask] = values
            outputs = self.predict(copies.reshape(-1, self.raw.shape[1]))
            yield from np.split(outputs, len(batch))


def measure_importance(model: Model, training: Training, problem: Problem, test: Array) -> dict[str, Array]:
    """Columns are numbered as in `problem.sources`.

    "columns" were measured, and "changes" [column, metric] is what shuffling each did to the scores.
    "traced" columns were set to the values of "grid_rows" [column, point], which are rows of the task or -1,
    and gave "effects" [column, point, row, output].
    """
    rng = training.rng()
    count = min(int(problem.sources.max()) + 1, MOST_COLUMNS)
    affordable = min(_MOST_PREDICTIONS, _MOST_CELLS // len(problem.sources)) // count
    rows = rng.permutation(test)[: max(affordable, _FEW_ROWS)]
    sample = ModelOnRows(lambda raw: model.predict(training.encode(raw)), problem.rows.raw[rows], problem.sources)
    y = problem.rows.y[rows]
    columns = promising_columns(sample.first(_FEW_ROWS // 2), rng)
    unchanged = sample.unchanged()
    shuffles = int(np.clip(_ENOUGH_PREDICTIONS // (len(rows) * count), 1, _MOST_SHUFFLES))
    scores = []
    moved = []
    for outputs in chain(*(sample.shuffled(columns[:, None], rng.permutation(len(rows))) for _ in range(shuffles))):
        scores.append(score(y, outputs, problem.rows.positive))
        moved.append(np.abs(outputs - unchanged).mean())
    changes = np.reshape(scores, (shuffles, len(columns), -1)).mean(axis=0) - score(y, unchanged, problem.rows.positive)
    leading = columns[np.argsort(-np.reshape(moved, (shuffles, -1)).mean(axis=0), kind="stable")]
    texts = problem.sources[list(problem.rows.texts)]  # a text has no values to draw a curve through
    traced = leading[~np.isin(leading, texts)][:_TRACED_COLUMNS]
    few = sample.first(int(np.clip(_MOST_TRACED_OUTPUTS // unchanged.shape[1], _FEWEST_TRACED_ROWS, _FEW_ROWS)))
    return {"columns": columns, "changes": changes, "traced": traced} | _effects(few, problem, traced)


def promising_columns(sample: ModelOnRows, rng: np.random.Generator) -> Array:
    """Columns are shuffled in groups, and the groups that move the outputs most are halved, until all are single.

    The target plays no part, so the choice cannot flatter the columns that are chosen.
    """
    columns = np.unique(sample.sources)
    if len(columns) <= MOST_COLUMNS:
        return columns
    unchanged = sample.unchanged()
    while len(columns) > MOST_COLUMNS:
        groups = np.array_split(rng.permutation(columns), min(len(columns), 2 * MOST_COLUMNS))
        moved = [
            np.abs(outputs - unchanged).mean() for outputs in sample.shuffled(groups, rng.permutation(len(unchanged)))
        ]
        columns = np.concatenate([groups[place] for place in np.argsort(moved)[-MOST_COLUMNS:]])
    return np.sort(columns)


def _effects(sample: ModelOnRows, problem: Problem, traced: Array) -> dict[str, Array]:
    """Partial dependence: every row is given the same value of one column, and keeps the rest."""
    if not len(traced):
        return {}
    raw = problem.rows.raw
    masks = problem.sources == traced[:, None]
    grid_rows = np.full((len(traced), _POINTS), -1)
    for place, feature in enumerate(masks.argmax(axis=1)):
        found = _grid_rows(raw[:, feature], problem.rows.levels[feature] > 0)
        grid_rows[place, : len(found)] = found
    places = np.argwhere(grid_rows >= 0)
    changes = ((masks[place], raw[grid_rows[place, point], masks[place]]) for place, point in places)
    outputs = list(sample.changed(changes))
    effects = np.zeros((*grid_rows.shape, *outputs[0].shape), np.float32 if problem.rows.classes else float)
    effects[grid_rows >= 0] = outputs
    return {"grid_rows": grid_rows, "effects": effects}


def _grid_rows(values: Array, is_category: bool) -> Array:
    """Rows with the commonest labels, or with numbers from low to high: the same rows in every fold."""
    distinct, rows, counts = np.unique(values, return_index=True, return_counts=True)
    if is_category:
        return np.sort(rows[np.argsort(-counts, kind="stable")[:_POINTS]])
    rows = rows[~np.isnan(distinct)]
    counts = counts[~np.isnan(distinct)]
    if len(rows) > _POINTS:
        places = np.unique(np.searchsorted(np.cumsum(counts), np.linspace(0.05, 0.95, _POINTS) * counts.sum()))
        rows = rows[places if len(places) > 1 else [0, len(rows) // 2, -1]]
    return np.asarray(rows)
