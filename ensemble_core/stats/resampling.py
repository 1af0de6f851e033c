"""How far a score moves with the luck of the rows: a bootstrap of whole units."""

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.metrics import Metric, score_by
from ensemble_core.stats.inference import LEVEL, Interval

_DRAWS = 300
_USUAL_DRAW_ROWS = 2_000
_MOST_DRAW_ROWS = 20_000
_RARE_CLASS_ROWS = 50
"""A larger sample is drawn at the size that holds this many of the rarest class, and its spread scaled down."""
_MOST_DRAW_CELLS = 40_000
_SUPPOSED_CONFIDENCE = 0.75


def score_range(
    metric: Metric, y: Array, outputs: Outputs, positive: int | None, units: Array, rows: float | None = None
) -> Interval:
    """The score of these rows, and where that of 95% of samples like them falls. A sample has so many `rows`."""
    whole = score_by(metric, y, outputs, positive)
    if np.isnan(whole):
        return Interval(whole, np.nan, np.nan)
    wanted_rows = rows or len(y)
    drawn_rows = min(wanted_rows, _most_rows(y, outputs))
    units = np.unique(units, return_inverse=True)[1]
    if outputs.shape[1] > 1:
        y, outputs, units = _with_supposed_rows(y, outputs, units)
    by_unit = np.argsort(units, kind="stable")
    sizes = np.bincount(units)
    starts = np.cumsum(sizes) - sizes
    rng = np.random.default_rng(0)
    scores = np.empty(_DRAWS)
    for draw in range(_DRAWS):
        picked = rng.integers(len(sizes), size=max(round(drawn_rows / sizes.mean()), 1))
        sample = by_unit[_runs(starts[picked], sizes[picked])[:_MOST_DRAW_ROWS]]
        scores[draw] = score_by(metric, y[sample], outputs[sample], positive)
    if np.isnan(scores).mean() > 1 / 2:
        return Interval(whole, np.nan, np.nan)
    ends = np.nanquantile(scores, [LEVEL / 2, 1 - LEVEL / 2])
    low, high = np.clip(whole + (ends - whole) * np.sqrt(drawn_rows / wanted_rows), *metric.bounds)
    return Interval(whole, min(float(low), whole), max(float(high), whole))


def _most_rows(y: Array, outputs: Outputs) -> float:
    if outputs.shape[1] == 1:
        return _USUAL_DRAW_ROWS
    counts = np.bincount(y)
    enough = _RARE_CLASS_ROWS * len(y) / counts[counts > 0].min()
    return float(max(min(enough, _MOST_DRAW_CELLS / outputs.shape[1]), _USUAL_DRAW_ROWS))


def _runs(starts: Array, lengths: Array) -> Array:
    """The whole numbers from each start, so many of each, end to end."""
    return np.asarray(np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths))


def _with_supposed_rows(y: Array, outputs: Outputs, units: Array) -> tuple[Array, Outputs, Array]:
    """A right and a wrong answer for each of the two commonest classes, as in Agresti and Coull's interval.

    Without them, rows that hold no mistake, or no hit, would seem to prove that there never is one.
    """
    classes = outputs.shape[1]
    counts = np.bincount(y, minlength=classes)
    first, second = np.argsort(-counts, kind="stable")[:2]
    truths = np.array([first, first, second, second] if counts[second] else [first, first])
    said = np.array([first, second, first, second])[: len(truths)]
    supposed = np.where(np.eye(classes)[said], _SUPPOSED_CONFIDENCE, (1 - _SUPPOSED_CONFIDENCE) / (classes - 1))
    own_units = units.max() + 1 + np.arange(len(truths))
    return np.append(y, truths), np.vstack([outputs, supposed.astype(outputs.dtype)]), np.append(units, own_units)
