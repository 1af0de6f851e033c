"""Numbers far outside the rest of their column: codes for a missing value, such as -999, and wild cells."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.checks.columns import is_named_as_id
from ensemble_core.data.reading.cells import spell
from ensemble_core.data.reading.sheet import Sheet
from ensemble_core.data.table import Column, line_noun
from ensemble_core.notices import Notice, Remedy
from ensemble_core.wording import count, listed, places, quote

_WHOLE_NINES = [10.0**digits - 1 for digits in range(2, 13)]
_NINES = [float(f"{nines:.0f}{end}") for nines in _WHOLE_NINES for end in ("", ".9", ".99", ".999")]
_CODES = frozenset({*_NINES, *(-nines for nines in _NINES), -9.0, -999.25})
_COMPANIONS = frozenset(sign * (nines - less) for nines in _WHOLE_NINES for less in (1, 2) for sign in (1, -1))
"""Surveys use 98 and 97 beside 99, for other reasons why there is no answer."""

_NEVER_AN_AMOUNT = -99
"""In a column without other negative numbers, a code this low needs no further proof."""
_FAR = 3
"""A far value lies this many times as far from the middle as the next one: a whole range away, if symmetric."""
_TAIL = 20
"""The outermost values, whose spacing shows how long a step the column's own tail may take."""
_WILD_STEPS = 7
"""An honest tail, however heavy, takes a step this many times its usual one in about 1% of columns or fewer."""
_CODE_STEPS = 2.5
"""Less proof is needed of a value that is all nines."""
_WILD_SHARE = 0.02
"""More cells than this are a part of the population, not slips."""
_SAMPLE_ROWS = 500


@dataclass(frozen=True, eq=False)
class Cited:
    """Some cells of a column, for a notice."""

    rows: Array
    values: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Extremes:
    """What lies at the ends of a column of numbers."""

    codes: tuple[float, ...] = ()
    """The numbers that stand for a missing value."""
    span: tuple[float, float] | None = None
    """The least and the greatest of the other numbers."""
    missing: Cited | None = None
    kept_code: Cited | None = None
    wild: Cited | None = None


def find_extremes(values: Array, chosen: tuple[float, ...] | None, known: Column | None) -> Extremes:
    """`chosen` are the user's codes, if they named any. New rows are judged by the `known` column, each by itself."""
    span = _span(values)
    if span is None or not (known or chosen or _may_have_extremes(values, span)):
        return Extremes(chosen or (), span)
    levels = np.unique(values[~np.isnan(values)])
    kept_code = None
    if chosen is not None:
        codes = chosen
    elif known:
        codes = tuple({*known.missing_codes, *_new_codes(levels, known.span)})
    else:
        codes = _find_codes(values, levels)
        # In most of a column, 999 means "never" or "no limit", which is a value and is rightly the largest.
        if codes and codes[-1] > 0 and np.mean(values[~np.isnan(values)] == codes[-1]) > 0.5:
            codes, kept_code = codes[:-1], _cite(values, codes[-1:])
    levels = _without(levels, codes)
    if known:
        wild = _cite(values, tuple(levels[_beyond(levels, known.span)].tolist()))
    else:
        wild = _cite(values, _far(levels, _WILD_STEPS))
        if wild and len(wild.rows) > max(1, _WILD_SHARE * len(values)):
            wild = None
    return Extremes(codes, _span(levels), _cite(values, codes), kept_code, wild)


def _span(values: Array) -> tuple[float, float] | None:
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    return (float(low), float(high)) if low <= high else None


def _present(levels: Array, wanted: Collection[float]) -> Array:
    """Those of the `wanted` numbers that are among the sorted `levels`."""
    ranked = np.sort(np.fromiter(wanted, float))
    return ranked[np.searchsorted(levels, ranked, "right") > np.searchsorted(levels, ranked)]


def _without(levels: Array, unwanted: Collection[float]) -> Array:
    return np.delete(levels, np.searchsorted(levels, _present(levels, unwanted))) if unwanted else levels


def _cite(values: Array, wanted: tuple[float, ...]) -> Cited | None:
    rows = np.flatnonzero(np.isin(values, wanted)) if wanted else np.empty(0, int)
    return Cited(rows, tuple(np.unique(values[rows]).tolist())) if len(rows) else None


def _may_have_extremes(values: Array, span: tuple[float, float]) -> bool:
    """A look at a sample, which spares sorting most columns."""
    some = np.sort(values[:: len(values) // _SAMPLE_ROWS + 1])
    filled = int(np.searchsorted(some, np.nan))
    if not filled or span[0] in _CODES or (span[1] in _CODES and not _leads_up_to(some, span[1])):
        return True
    margin = filled // 20 + 1 if filled > 2 else 0
    low, high = float(some[margin]), float(some[filled - 1 - margin])
    return span[0] < low - (high - low) or span[1] > high + (high - low)


def _leads_up_to(some: Array, code: float) -> bool:
    """Whether these values lie close below a number, as those of a count that happens to end at 999 do."""
    below = np.unique(some[some < code - 2])  # without its companions
    return len(below) > 2 * _TAIL and bool(code - below[-1] < below[-1] - below[-_TAIL])


def _find_codes(values: Array, levels: Array) -> tuple[float, ...]:
    suspects = _present(levels, _CODES).tolist()
    if not suspects:
        return ()
    rest = _without(levels, _CODES | _COMPANIONS)
    if len(rest) < 2:
        return ()
    codes = []
    for code in suspects:
        if code > 0:
            is_lone = np.count_nonzero(values == code) == 1  # which could well be chance
            is_code = _is_far(code, rest, _CODE_STEPS, 2 * _FAR if is_lone else _FAR)
        else:
            is_code = (code <= _NEVER_AN_AMOUNT and rest[0] >= 0) or _is_far(-code, -rest[::-1], _CODE_STEPS, _FAR)
        if is_code:
            companions = _COMPANIONS & {code - 2, code - 1, code + 1, code + 2}
            codes += [code, *_present(levels, companions).tolist()]
    return tuple(sorted(codes)) if codes and not _look_like_prices(rest) else ()


def _look_like_prices(levels: Array) -> bool:
    """Among 49, 199 and 24.99, there is nothing odd about 999."""
    cents = np.round(np.abs(levels[:_SAMPLE_ROWS]) % 10 * 100)
    return bool(np.mean((cents == 900) | (cents % 100 == 99)) >= 0.5)


def _far(levels: Array, steps: float) -> tuple[float, ...]:
    """The different values, at either end, that a wide gap parts from the rest."""
    far: list[float] = []
    if len(levels) >= _TAIL / 2:
        for side, ranked in ((-1, -levels[::-1]), (1, levels)):
            end = ranked[-min(_TAIL, len(ranked) // 8) - 1 :]
            wide_gaps = np.flatnonzero(np.diff(end) > end[:-1] - ranked[len(ranked) // 2])  # no others can be far
            sizes = (len(end) - 1 - wide_gaps).tolist()
            size = next((size for size in sizes if _is_far(ranked[-size], ranked[:-size], steps, _FAR)), 0)
            far += (side * ranked[len(ranked) - size :]).tolist()
    return tuple(far)


def _is_far(value: float, rest: Array, steps: float, ratio: float) -> bool:
    """Whether a value lies far above the `rest`, which are different and ascending.

    On a log scale, every tail from the normal to Pareto's thins out at least exponentially. Hill's estimator
    gives the usual length of its last step there.
    """
    middle = float(rest[(len(rest) - 1) // 2]) / 2 + float(rest[len(rest) // 2]) / 2
    low, high = float(rest[len(rest) // 10]), float(rest[-1])
    if high <= middle or float(value) - middle <= ratio * max(high - middle, middle - low):
        return False
    tail = np.log(rest[-min(_TAIL, len(rest) // 5) - 1 :] - low)
    usual_step = np.mean(tail[1:] - tail[0]) if len(tail) > 1 else 0
    return bool(np.log(value - low) - tail[-1] > steps * usual_step)


def _beyond(levels: Array, span: tuple[float, float] | None) -> Array:
    """Which values lie several ranges away from the known rows."""
    if span is None or span[0] == span[1]:
        return np.zeros(len(levels), bool)
    low, high = span
    return (levels < low - _FAR * (high - low)) | (levels > high + _FAR * (high - low))


def _new_codes(levels: Array, span: tuple[float, float] | None) -> list[float]:
    """Codes that the known rows happened to lack."""
    codes = _present(levels, _CODES)
    only_negative = (codes <= _NEVER_AN_AMOUNT) & (span is not None and span[0] >= 0)
    return list(codes[only_negative | _beyond(codes, span)].tolist())


def extreme_notices(found: Mapping[str, Extremes], sheet: Sheet, can_change: bool) -> list[Notice]:
    """At most three notices, however many columns there are."""

    def notice(kind: str, cited: dict[str, Cited], message: str, action: str, as_missing: bool) -> Notice:
        def remedy(label: str, names: list[str]) -> Remedy:
            codes = {name: (*found[name].codes, *cited[name].values) if as_missing else () for name in names}
            return Remedy(label, {"missing_codes": {**sheet.reading.missing_codes, **codes}})

        remedies = [remedy(action, list(cited))]
        if 1 < len(cited) <= 3:
            remedies += [remedy(f"Only in {quote(name)}", [name]) for name in cited]
        shown = [_describe(name, cells, sheet) for name, cells in list(cited.items())[:5]]
        if len(cited) > len(shown):
            shown.append(f"and others in {count(len(cited) - len(shown), 'more column')}")
        return Notice(kind, f"{message}: {'; '.join(shown)}.", tuple(cited), tuple(remedies) if can_change else ())

    notices = []
    if cited := {name: ends.missing for name, ends in found.items() if ends.missing}:
        cells = count(sum(len(cells.rows) for cells in cited.values()), "cell")
        message = f"Read {cells} as missing, for holding a number that stands for “no value”"
        notices.append(notice("missing_code", cited, message, "Keep them as numbers", as_missing=False))
    if cited := {name: ends.kept_code for name, ends in found.items() if ends.kept_code}:
        message = "Kept a number that looks like a code but fills most of its column, so it may mean “never”"
        notices.append(notice("kept_code", cited, message, "Read it as missing", as_missing=True))
    if cited := {name: ends.wild for name, ends in found.items() if ends.wild and not is_named_as_id(name)}:
        message = "Check for slips. These numbers were kept, but lie far outside their column's usual range"
        notices.append(notice("far_cells", cited, message, "Read them as missing", as_missing=True))
    return notices


def _describe(name: str, cells: Cited, sheet: Sheet) -> str:
    lines = places(sheet.lines[cells.rows], line_noun(sheet.format))
    return f"{listed(map(spell, cells.values), 3)} in {quote(name)} ({lines})"
