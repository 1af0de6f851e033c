"""Which columns a method relies on, and which way they push its answer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ensemble_core.analysis.calibration import calibration
from ensemble_core.analysis.scores import over_folds
from ensemble_core.arrays import Array, evenly_spaced
from ensemble_core.data.schema import label_of
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.stats.correction import Correction
from ensemble_core.stats.inference import Interval
from ensemble_core.wording import listed, number, percent

_LEADING = 10
"""The columns whose direction is worked out."""
_MOST_NAMED = 3
_TREND_ROWS = 10_000
"""Enough to tell a correlation of 0.03 from none."""
_STANDARD_ERRORS = 3
_WOBBLE = 0.2
"""A curve that goes back by less than this share of its range still counts as going one way."""
_CONTRARY = " In the table itself the trend is the reverse, since other columns change along with this one."


@dataclass(frozen=True, eq=False)
class Effect:
    """The average answer when every row is given each of a few values of one column."""

    column: str
    values: tuple[str, ...]
    ordered: bool
    answers: Array
    about: str | None
    """The name of the class whose probability is the answer: that of interest, or else the one that moves most."""
    trend: int = 0
    """Whether the truth clearly rises (1) or falls (-1) with the column, when no other is held still."""


@dataclass(frozen=True)
class Driver:
    """A column that a method relies on."""

    column: str
    loss: Interval
    """How much worse the score gets when the column is shuffled."""
    effect: Effect | None


def importance_fits(study: Study, method: Method) -> list[Fit]:
    """The fits that `drivers` needs."""
    return [Fit(method, part, "importance") for part in study.splits.outer()]


def drivers(study: Study, method: Method, metric: Metric) -> list[Driver]:
    """The greatest loss first; empty until the fits are done. A fold that screened a column out counts as 0."""
    fits = importance_fits(study, method)
    used = study.task.used
    if not study.has(fits):
        return []
    facts = [study.results[fit].facts for fit in fits]
    losses = np.zeros((len(used), len(facts)))
    for fold, found in enumerate(facts):
        losses[found["columns"], fold] = 0.0 - metric.sign * found["changes"][:, study.metrics.index(metric)]
    measured = np.unique(np.concatenate([found["columns"] for found in facts])).tolist()
    intervals = {column: over_folds(study, losses[column]) for column in measured}
    measured.sort(key=lambda column: -np.nan_to_num(intervals[column].mean))
    correction = calibration(study, method).correction
    return [
        Driver(used[column], intervals[column], _effect(study, facts, column, correction) if place < _LEADING else None)
        for place, column in enumerate(measured)
    ]


def worth_naming(found: list[Driver]) -> list[Driver]:
    """Those whose loss is clearly above zero, after the largest of all even if that is not. Empty if none is clear."""
    if not any(driver.loss.low > 0 for driver in found):
        return []
    return [found[0], *(driver for driver in found[1:] if driver.loss.low > 0)]


def reliance(method: Method, found: list[Driver]) -> str:
    """Names the columns whose loss is clearly above zero, and the largest loss. Empty if none is clear."""
    clear = [f"“{driver.column}”" for driver in found if driver.loss.low > 0]
    if not clear:
        return ""
    sentence = f"{method.label} relies most clearly on {listed(clear[:_MOST_NAMED])}."
    if found[0].loss.low > 0:
        return sentence
    return f"{sentence} “{found[0].column}” seems to matter most of all, but that is less sure."


def drivers_table(found: list[Driver]) -> pd.DataFrame:
    rows = [(d.column, d.loss.mean, d.loss.low, d.loss.high, direction(d.effect) if d.effect else "") for d in found]
    return pd.DataFrame(rows, columns=["column", "importance", "low", "high", "direction"])


def direction(effect: Effect) -> str:
    """In plain words."""
    shown = number if effect.about is None else percent
    what = "The prediction" if effect.about is None else f"The chance of “{effect.about}”"
    column = f"“{effect.column}”"
    answers = effect.answers
    values = effect.values
    low = int(answers.argmin())
    high = int(answers.argmax())
    if shown(answers[low]) == shown(answers[high]):
        return f"{what} hardly changes."
    steps = np.diff(answers)
    allowed = _WOBBLE * np.ptp(answers)
    for verb, sign in (("rises", 1), ("falls", -1)):
        if effect.ordered and np.maximum(-sign * steps, 0).sum() <= allowed:
            return (
                f"{what} {verb} from {shown(answers[0])} to {shown(answers[-1])} as {column} goes from "
                f"{values[0]} to {values[-1]}.{_CONTRARY if effect.trend == -sign else ''}"
            )
    highest, lowest = (values[place] if effect.ordered else f"“{values[place]}”" for place in (high, low))
    return (
        f"{what} is highest ({shown(answers[high])}) when {column} is {highest}, "
        f"and lowest ({shown(answers[low])}) when it is {lowest}."
    )


def _effect(study: Study, facts: list[dict[str, Array]], column: int, correction: Correction) -> Effect | None:
    task = study.task
    traced = [(found, place) for found in facts for place in np.flatnonzero(found["traced"] == column)]
    if not traced:
        return None
    first_fold, first_place = traced[0]
    grid_rows = first_fold["grid_rows"][first_place]
    points = grid_rows >= 0
    means = np.mean([correction(found["effects"][place, points]).mean(axis=1) for found, place in traced], axis=0)
    output = int(np.ptp(means, axis=0).argmax()) if task.positive is None else task.positive
    cells = task.table.frame[task.used[column]].iloc[task.rows[grid_rows[points]]]
    about = task.class_name(task.classes[output]) if task.classes else None
    ordered = cells.dtype.kind in "fM" and not cells.isna().any()
    values = task.x[:, [feature.column for feature in task.features].index(task.used[column])]
    trend = _trend(values, task.y == output if task.classes else task.y) if ordered else 0
    return Effect(task.used[column], tuple(map(_written, cells)), ordered, means[:, output].astype(float), about, trend)


def _trend(values: Array, truth: Array) -> int:
    """The sign of their correlation, if that is beyond luck."""
    rows = evenly_spaced(len(values), _TREND_ROWS)
    pairs = pd.DataFrame({"value": values[rows], "truth": truth[rows]}).dropna()
    correlation = pairs.corr().iloc[0, 1]
    return int(np.sign(correlation)) if abs(correlation) * np.sqrt(len(pairs)) > _STANDARD_ERRORS else 0


def _written(cell: object) -> str:
    if pd.isna(cell):
        return "(blank)"
    if isinstance(cell, pd.Timestamp):
        return str(cell).removesuffix(" 00:00:00")
    return number(cell) if isinstance(cell, float) and len(label_of(cell)) > 8 else label_of(cell)
