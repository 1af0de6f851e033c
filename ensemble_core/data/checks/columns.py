"""Columns that no method should learn from: identifiers and constants. And those that are summarised first."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from ensemble_core.data.checks.common import dropping, keeping, named, words
from ensemble_core.data.schema import varies
from ensemble_core.data.table import Kind
from ensemble_core.data.task import Feature, TaskOptions
from ensemble_core.notices import Notice

MANY_LEVELS = 100
FEWEST_FILLED = 3
ID_WORDS = {"id", "uid", "uuid", "guid", "identifier"}
_ROW_WORDS = {"row", "index", "idx", "serial", "record", "no", "nr", "number", "num", "#", "unnamed", "s"}
_FIRST_ROWS = 200  # enough to rule out most columns without reading the rest
# The share of the values that must differ. The less the name suggests an identifier, the more it takes.
_DISTINCT_IF_NAMED = 0.8
_DISTINCT_IN_FIRST_ROWS = 0.9
_DISTINCT_IF_SHUFFLED = 0.95
_STEPS_OF_ONE = 0.9  # the rest may be where the count starts again
_LONGEST_MONTH = 31  # a count that goes no further could be the day
_ROOM_FOR_GAPS = 1.5  # the range of shuffled numbers, for each row: some rows may have been deleted
_ROWS_FOR_GAPS = 50  # in a shorter table, measurements too can fill such a range without colliding

_REASONS = {
    "identifier": ("identifier", "An identifier names a row and says nothing about new ones."),
    "constant": ("constant", "Nothing can be learned from a column that is the same in every row."),
    "empty": ("constant", "Nothing can be learned from a column that is empty, or nearly so."),
}


def is_named_as_id(name: str) -> bool:
    parts = words(name)
    return bool(parts) and (parts[0] in ID_WORDS or parts[-1] in ID_WORDS)


def is_running_number(column: pd.Series) -> bool:
    """Whole numbers that label the rows. Being all different is not enough: so are many measurements."""
    if column.dtype.kind != "f":
        return False
    values = column.to_numpy()
    name = str(column.name)
    first = values[:_FIRST_ROWS]
    if (first > np.floor(first)).any():
        return False
    parts = words(name)
    named = is_named_as_id(name) or (bool(parts) and _ROW_WORDS.issuperset(parts))
    if not named and len(set(first.tolist())) < _DISTINCT_IN_FIRST_ROWS * len(first):
        return False
    values = values[~np.isnan(values)]
    if len(values) < len(column) / 2 or (values != np.floor(values)).any():
        return False
    steps = np.diff(values)
    in_order = bool((steps > 0).all() or (steps < 0).all())
    span = np.ptp(values) + 1
    if named:
        counts_up = np.mean(steps == 1) > _STEPS_OF_ONE and span > _LONGEST_MONTH
        return bool(in_order or counts_up or len(pd.unique(values)) > _DISTINCT_IF_NAMED * len(values))
    if in_order:
        return bool(span <= 2 * len(values))
    # Measurements that were packed this closely would collide.
    room = _ROOM_FOR_GAPS if len(values) >= _ROWS_FOR_GAPS else 1
    return bool(span <= room * len(values) and len(pd.unique(values)) >= _DISTINCT_IF_SHUFFLED * len(values))


def unusable(columns: Mapping[str, pd.Series], kinds: Mapping[str, Kind]) -> dict[str, str]:
    """The reason, by column, not to learn from it."""
    reasons = {name: _reason(column, kinds[name]) for name, column in columns.items()}
    return {name: reason for name, reason in reasons.items() if reason}


def _reason(column: pd.Series, kind: Kind) -> str | None:
    if kind == "identifier":
        return kind
    if kind == "text":
        return "empty" if column.count() < FEWEST_FILLED else None
    if kind == "category":
        values = column.array.codes
        blank = values < 0
    else:
        values = column.to_numpy()
        blank = np.isnan(values)
    filled = len(values) - np.count_nonzero(blank)
    if filled < FEWEST_FILLED:
        return "empty"
    if filled == len(values) and not varies(values):
        return "constant"
    return "identifier" if is_running_number(column) else None


def left_out_notices(reasons: Mapping[str, str], options: TaskOptions) -> Iterator[Notice]:
    by_reason = defaultdict(list)
    for name, reason in reasons.items():
        by_reason[reason].append(name)
    for reason, names in by_reason.items():
        kind, why = _REASONS[reason]
        verb, pronoun = ("is", "it") if len(names) == 1 else ("are", "them")
        remedy = keeping(f"Use {pronoun} anyway", names, options)
        yield Notice(kind, f"{named(names)} {verb} left out. {why}", tuple(names), (remedy,))


def summary_notices(features: Sequence[Feature], options: TaskOptions) -> Iterator[Notice]:
    """For the columns that the methods see only a summary of: texts, and categories with many labels."""
    for feature in features:
        name = feature.column
        if feature.text:
            yield Notice(
                "text",
                f"The methods learn from the words in {name!r}. Leave it out if it is written after the outcome.",
                (name,),
                (dropping("Leave it out", [name], options),),
            )
        elif len(feature.levels) > MANY_LEVELS:
            yield Notice(
                "many_levels",
                f"{name!r} has {len(feature.levels):,} different labels. In place of one column per label, "
                "the methods see a summary of each label, worked out from the training rows alone.",
                (name,),
                (dropping("Leave it out", [name], options),),
            )
