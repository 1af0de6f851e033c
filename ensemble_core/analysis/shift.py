"""Columns whose values in a later file are not spread as in the study.

A column is asked a few questions of the form "what share of the rows is blank, has this label, lies below this
value?". It has shifted if an answer differs by more than luck explains, allowing for all the questions asked.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ensemble_core.analysis.bands import BLANK, OTHER, Bands
from ensemble_core.arrays import Array
from ensemble_core.data.task import Task
from ensemble_core.metrics import ratio
from ensemble_core.stats.inference import LEVEL
from ensemble_core.stats.shares import design_effect, p_of_gap
from ensemble_core.wording import in_full, percent

_CUTS = np.array([0.025, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.975])
_MOST_LABELS = 30
_MOST_ROWS = 50_000
"""Of each side. So many show any shift that is large enough to matter."""
_DRAWN_RANGES = 6
_DRAWN_LABELS = 8
_TYPICAL_DIGITS = 3
_MIDDLE_MOVED = 0.1
"""If this share of the rows has crossed the study's median, the medians tell the story."""


@dataclass(frozen=True, eq=False)
class Shift:
    column: str
    size: float
    """The largest gap between a share of the study's rows and the same share of the file's."""
    message: str
    shares: pd.DataFrame
    """By band of values: the share of the rows in the `study` and in the `file`."""


@dataclass(frozen=True, eq=False)
class _Questions:
    """Of one column. Each array has an item for each question."""

    texts: list[str]
    """Words that complete “The column is…”."""
    opposites: list[str]
    """For the questions about a number, the words for the other rows."""
    study_hits: Array
    study_rows: Array
    file_hits: Array
    file_rows: Array
    effect: float

    @property
    def shares(self) -> tuple[Array, Array]:
        return ratio(self.study_hits, self.study_rows), ratio(self.file_hits, self.file_rows)


def shifts(task: Task, file: pd.DataFrame, columns: Iterable[str]) -> tuple[Shift, ...]:
    """Those of the columns that have shifted, most first. Dates are passed over: later rows have later ones."""
    places = _sample(len(task.rows))
    studied = task.table.frame.iloc[task.rows[places]]
    later = file.iloc[_sample(len(file))]
    units = task.units[places]
    texts = {column.name for column in task.table.columns if column.kind == "text"}
    pairs = {
        name: (_measured(studied[name], name in texts), _measured(later[name], name in texts))
        for name in columns
        if studied[name].dtype.kind != "M" and name != task.time
    }
    questions = {name: _ask(before, after, units) for name, (before, after) in pairs.items()}
    found = []
    for name, asked in questions.items():
        p = p_of_gap(asked.file_hits, asked.file_rows, asked.study_hits, asked.study_rows, asked.effect)
        clear = 2 * p * len(p) * len(questions) < LEVEL  # Bonferroni, for both directions
        if clear.any():
            found.append(_describe(name, *pairs[name], asked, clear, name in texts))
    return tuple(sorted(found, key=lambda shift: -shift.size))


def _sample(rows: int) -> Array:
    return np.random.default_rng(0).permutation(rows)[:_MOST_ROWS]


def _measured(column: pd.Series, is_text: bool) -> pd.Series:
    """Free text is compared by its length."""
    return column.str.len().astype(float) if is_text else column


def _ask(before: pd.Series, after: pd.Series, units: Array) -> _Questions:
    """The last question is about blanks. The others are asked of the rows that have a value."""
    if before.dtype.kind == "f" and before.notna().any():
        bands = Bands.of_ranges(before.dropna(), _CUTS)
        assert bands.edges is not None
        inner = bands.edges[(before.min() < bands.edges) & (bands.edges <= before.max())]
        edges = np.array([before.min(), *inner, np.nextafter(before.max(), np.inf)])
        texts = [*(f"under {in_full(edge)}" for edge in edges[:-1]), f"{in_full(before.max())} or less"]
        opposites = [*(f"{in_full(edge)} or more" for edge in edges[:-1]), f"over {in_full(before.max())}"]
        bands = Bands((*texts, "above", BLANK), edges=edges)
        includes = np.tri(len(texts), len(bands.names), dtype=bool)
    else:
        # The labels that are commonest on one side alone would seem, by that very choice, rarer on the other.
        bands = Bands.of(pd.concat([before, after]), _DRAWN_RANGES, _MOST_LABELS)
        texts = ["a new or rare value" if name == OTHER else f"“{name}”" for name in bands.names[:-1]]
        opposites = []
        includes = np.eye(len(texts), len(bands.names), dtype=bool)
    includes = np.vstack([includes, np.arange(len(bands.names)) == len(bands.names) - 1])
    codes = bands.codes(before)
    repeated = len(np.unique(units)) < len(units)
    effect = max(design_effect(included[codes], units) for included in includes) if repeated else 1.0

    def tally(counts: Array) -> tuple[Array, Array]:
        return includes @ counts, np.append(np.full(len(texts), counts[:-1].sum()), counts.sum())

    study_counts = np.bincount(codes, minlength=len(bands.names))
    return _Questions([*texts, "blank"], opposites, *tally(study_counts), *tally(bands.counts(after)), effect)


def _describe(name: str, before: pd.Series, after: pd.Series, asked: _Questions, clear: Array, is_text: bool) -> Shift:
    was, now = asked.shares
    gaps = np.where(clear, np.abs(now - was), 0)
    ties_go_to_a_rise = np.where(now > was, np.finfo(np.float32).eps, 0.0)
    widest = int(np.argmax(gaps + ties_go_to_a_rise))
    of_number = widest < len(asked.opposites)
    unit = " characters long" if is_text and of_number else ""
    words = asked.texts[widest]
    shares = np.array([now[widest], was[widest]])
    if of_number and now[widest] < was[widest]:
        words = asked.opposites[widest]
        shares = 1 - shares
    message = (
        f"“{name}” is {words}{unit} in {percent(shares[0])} of the rows, against {percent(shares[1])} in the study."
    )
    if of_number and before.nunique() > _DRAWN_LABELS:
        middle = before.median()
        moved = abs((after.dropna() < middle).mean() - (before.dropna() < middle).mean())
        old, new = (in_full(column.median(), _TYPICAL_DIGITS) for column in (before, after))
        if old != new and moved >= _MIDDLE_MOVED:
            direction = "up" if after.median() > middle else "down"
            message = f"“{name}” is {direction}: typically {new}{unit}, against {old} in the study."
    return Shift(name, float(gaps[widest]), message, _shares(before, after))


def _shares(before: pd.Series, after: pd.Series) -> pd.DataFrame:
    """The bands are cut on both sides alike, so that values which only the file has are seen too."""
    rows = min(len(before), len(after))
    bands = Bands.of(pd.concat([before.iloc[:rows], after.iloc[:rows]]), _DRAWN_RANGES, _DRAWN_LABELS)
    shares = {"study": bands.counts(before) / len(before), "file": bands.counts(after) / len(after)}
    table = pd.DataFrame(shares, index=list(bands.names))
    return table[table.any(axis=1)]
