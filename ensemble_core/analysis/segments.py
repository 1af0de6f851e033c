"""A method's held-out results for each group of rows, and the groups where it does worst."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ensemble_core.analysis.bands import Bands
from ensemble_core.analysis.calibration import calibration
from ensemble_core.analysis.held_out import HeldOut, held_out
from ensemble_core.arrays import Array
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric, answers, ratio
from ensemble_core.stats.correction import decide
from ensemble_core.stats.inference import LEVEL
from ensemble_core.stats.resampling import score_range
from ensemble_core.stats.shares import design_effect, p_of_gap

Fault = Literal["misses", "false_alarms", "wrong", "large_misses"]

_RANGES = 5
_MOST_LABELS = 24
_LARGE_MISS = 0.75
"""For a number, a miss counts as large beyond this quantile of all the misses."""
_MOST_COLUMNS = 500
_MOST_CELLS = 30_000_000
"""Of the search for weak segments. The columns that the study used are searched first."""
_NEARLY_AS_WEAK = 0.75
"""A column's other weak groups are told with its weakest if their gap is at least this share of that one's."""
_SAME_ROWS = 0.8
"""Two segments that share this much of their rows tell one story."""
_STANDARD_ERRORS = 2
_FEWEST_UNITS = 3
"""A segment that is one or two of the folds' groups, such as a single shop, has only the luck of its rows."""


class _Faults(NamedTuple):
    """Masks over the held-out rows."""

    possible: Array
    made: Array


@dataclass(frozen=True, eq=False)
class Segment:
    """One or more groups of a column, and how often one kind of mistake is made there and elsewhere."""

    column: str
    groups: tuple[str, ...]
    fault: Fault
    made: int
    possible: int
    made_elsewhere: int
    possible_elsewhere: int
    clear: bool = False
    """Whether it is worse than luck explains, allowing for all the segments that were looked at."""
    average_miss: float = np.nan
    average_miss_elsewhere: float = np.nan

    @property
    def rate(self) -> float:
        return self.made / self.possible

    @property
    def rate_elsewhere(self) -> float:
        return self.made_elsewhere / self.possible_elsewhere

    @property
    def sure_gap(self) -> float:
        """The gap in rates, less what luck could have added. It ranks a few rows below many that are as bad."""
        rate = (self.made + 1) / (self.possible + 2)
        return float(rate - _STANDARD_ERRORS * np.sqrt(rate * (1 - rate) / (self.possible + 2)) - self.rate_elsewhere)


class Search(NamedTuple):
    weakest: tuple[Segment, ...]
    """The clear ones or, if there are none, those that came nearest."""
    segments: int
    columns: int


def by_segment(study: Study, method: Method, column: str, metric: Metric, cutoff: float | None) -> pd.DataFrame:
    """A row for each group of the column: its size, its score with a 95% interval, and its mistakes."""
    task = study.task
    held, said = _answered(study, method, cutoff)
    bands, codes = _groups(study, held, column)
    outputs = held.outputs
    if cutoff is not None and metric.name not in ("roc_auc", "log_loss"):  # the others score answers
        outputs = np.eye(2)[said]
    faults = _faults(study, held, said)
    groups = []
    for code in np.unique(codes):
        inside = codes == code
        y = held.y[inside]
        units = task.units[held.rows[inside]]
        if len(np.unique(units)) < _FEWEST_UNITS:
            units = np.arange(len(y))
        score = score_range(metric, y, outputs[inside], task.positive, units)
        group = {
            "group": bands.names[code],
            "rows": len(y),
            metric.name: score.mean,
            "low": score.low,
            "high": score.high,
        }
        if task.positive is not None:
            group["of_interest"] = np.count_nonzero(y == task.positive)
        if task.classes:
            group |= {name: np.count_nonzero(fault.made[inside]) for name, fault in faults.items()}
        else:
            too_high = said[inside] - y
            group |= {"average_miss": np.abs(too_high).mean(), "too_high_by": too_high.mean()}
        groups.append(group)
    return pd.DataFrame(groups)


def weak_segments(study: Study, method: Method, cutoff: float | None, most: int = 5) -> Search:
    """Every group of every column is held against the other rows, for each kind of mistake."""
    task = study.task
    held, said = _answered(study, method, cutoff)
    faults = _faults(study, held, said)
    units = task.units[held.rows]
    effects = {name: design_effect(made[possible], units[possible]) for name, (possible, made) in faults.items()}
    others = (column.name for column in task.table.columns if column.kind != "identifier")
    columns = [name for name in dict.fromkeys((*task.used, *others)) if name != task.options.target]
    columns = columns[: min(_MOST_COLUMNS, _MOST_CELLS // len(said) + 1)]

    tested: list[Segment] = []
    segments = 0
    for column in columns:
        bands, codes = _groups(study, held, column)
        segments += int(np.count_nonzero(np.bincount(codes)))
        for name, fault in faults.items():
            tested += _segments(column, bands.names, codes, name, fault)
    if not tested:
        return Search((), segments, len(columns))
    counts = np.array([(s.made, s.possible, s.made_elsewhere, s.possible_elsewhere) for s in tested]).T
    p = p_of_gap(counts[0], counts[1], counts[2], counts[3], np.array([effects[s.fault] for s in tested]))
    beyond_luck = p * len(p) < LEVEL  # Bonferroni
    clear = [replace(s, clear=True) for s, sure in zip(tested, beyond_luck, strict=True) if sure]
    clear = [segment for segment in clear if segment.rate > segment.rate_elsewhere]
    ranked = _worst_first(list(_merged(clear))) if clear else sorted(tested, key=lambda segment: -segment.sure_gap)
    return Search(_distinct(study, held, said, ranked, most), segments, len(columns))


def _answered(study: Study, method: Method, cutoff: float | None) -> tuple[HeldOut, Array]:
    """The held-out rows, and what predictions would say of each."""
    held = held_out(study, method)
    if cutoff is None:
        return held, answers(held.outputs)
    return held, decide(held.outputs, calibration(study, method).correction, study.task.positive, cutoff)


def _groups(study: Study, held: HeldOut, column: str) -> tuple[Bands, Array]:
    """The column's groups, and each held-out row's position among them."""
    cells = study.task.table.frame[column].iloc[study.task.rows[held.rows]]
    bands = Bands.of(cells, _RANGES, _MOST_LABELS)
    return bands, bands.codes(cells)


def _faults(study: Study, held: HeldOut, said: Array) -> dict[Fault, _Faults]:
    everywhere = np.ones(len(said), bool)
    if not study.task.classes:
        misses = np.abs(said - held.y)
        return {"large_misses": _Faults(everywhere, misses > np.quantile(misses, _LARGE_MISS))}
    wrong = said != held.y
    if study.task.positive is None:
        return {"wrong": _Faults(everywhere, wrong)}
    wanted = held.y == study.task.positive
    return {"misses": _Faults(wanted, wanted & wrong), "false_alarms": _Faults(~wanted, ~wanted & wrong)}


def _segments(column: str, names: tuple[str, ...], codes: Array, name: Fault, fault: _Faults) -> Iterator[Segment]:
    possible = np.bincount(codes[fault.possible], minlength=len(names))
    made = np.bincount(codes[fault.made], minlength=len(names))
    for code in np.flatnonzero((possible > 0) & (possible < possible.sum())):
        yield Segment(
            column,
            (names[code],),
            name,
            made=int(made[code]),
            possible=int(possible[code]),
            made_elsewhere=int(made.sum() - made[code]),
            possible_elsewhere=int(possible.sum() - possible[code]),
        )


def _merged(clear: list[Segment]) -> Iterator[Segment]:
    """One segment for each column and kind of mistake."""
    kinds: dict[tuple[str, Fault], list[Segment]] = {}
    for segment in clear:
        kinds.setdefault((segment.column, segment.fault), []).append(segment)
    for segments in kinds.values():
        weakest = max(segments, key=lambda segment: segment.sure_gap)
        all_made = weakest.made + weakest.made_elsewhere
        all_possible = weakest.possible + weakest.possible_elsewhere
        overall = all_made / all_possible
        alike = [each for each in segments if each.rate - overall >= _NEARLY_AS_WEAK * (weakest.rate - overall)]
        made = sum(each.made for each in alike)
        possible = sum(each.possible for each in alike)
        yield replace(
            weakest,
            groups=tuple(each.groups[0] for each in alike),
            made=made,
            possible=possible,
            made_elsewhere=all_made - made,
            possible_elsewhere=all_possible - possible,
        )


def _worst_first(clear: list[Segment]) -> list[Segment]:
    """The gaps of a segment that fails both ways add up. Any method misses more where the class is rarer."""
    gaps: Counter[tuple[str, str]] = Counter()
    for segment in clear:
        gaps.update({(segment.column, group): segment.sure_gap for group in segment.groups})
    return sorted(clear, key=lambda each: (-max(gaps[each.column, group] for group in each.groups), -each.sure_gap))


def _distinct(study: Study, held: HeldOut, said: Array, ranked: list[Segment], most: int) -> tuple[Segment, ...]:
    """The first few that are not mostly the same rows as an earlier one, with their average misses."""
    kept: dict[Segment, Array] = {}
    misses = np.abs(said - held.y)
    for segment in ranked[: most * most]:
        bands, codes = _groups(study, held, segment.column)
        included = np.isin(bands.names, segment.groups)
        inside = included[codes]
        overlaps = (ratio((inside & rows).sum(), (inside | rows).sum()) for rows in kept.values())
        if len(kept) < most and all(overlap < _SAME_ROWS for overlap in overlaps):
            if not study.task.classes:
                segment = replace(
                    segment, average_miss=misses[inside].mean(), average_miss_elsewhere=misses[~inside].mean()
                )
            kept[replace(segment, groups=bands.joined(included))] = inside
    return tuple(kept)
