"""Folds by group and by time: the units that they make, and the columns that call for them."""

from collections.abc import Iterator, Mapping
from typing import Literal

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.checks.columns import ID_WORDS, is_named_as_id
from ensemble_core.data.checks.common import words
from ensemble_core.data.task import TaskOptions
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice, Remedy

FEWEST_GROUPS = 10
SMALL_GROUP = 20

_INDIVIDUALS = {
    *("customer", "cust", "client", "patient", "subject", "participant", "person", "user", "member"),
    *("student", "employee", "account", "household", "respondent", "speaker", "player", "animal"),
}
_CATEGORIES = {
    *("shop", "store", "branch", "product", "item", "sku", "brand", "category", "type", "department"),
    *("zip", "zipcode", "postcode", "postal", "city", "town", "district", "region", "state", "country"),
}
_LABEL_WORDS = ID_WORDS | {"no", "nr", "num", "number", "name", "code", "key", "ref", "#"}
_TIME_WORDS = {"year", "date", "timestamp", "period"}

Call = Literal["apply", "suggest"]


def group_units(column: pd.Series) -> Array:
    """A row with no group is a group of its own."""
    units, groups = pd.factorize(column)
    blank = units < 0
    units[blank] = len(groups) + np.arange(blank.sum())
    if len(groups) < 2:
        raise InputError(
            f"{column.name!r} has fewer than two different values, so folds cannot be made by it. "
            "Choose a column that says whose row each one is, such as a customer number."
        )
    return np.asarray(units)


def time_units(column: pd.Series) -> Array:
    if column.dtype.kind not in "fM":
        raise InputError(
            f"{column.name!r} holds labels, which have no order in time. Choose a date or a number, "
            "or change this column's kind to date."
        )
    units, moments = pd.factorize(column, sort=True)
    if len(moments) < 3:
        raise InputError(
            f"{column.name!r} has fewer than three different times, too few to learn from the past and test "
            "on the future. Choose a finer time column, or none."
        )
    return np.asarray(units)


def group_calls(
    columns: Mapping[str, pd.Series], left_out: Mapping[str, str], y: Array, options: TaskOptions
) -> dict[str, Call]:
    """The columns that look like groups, the one with the largest groups first."""
    calls = []
    for name, column in columns.items():
        is_id = left_out.get(name) == "identifier" or column.dtype == "str"
        if name not in options.keep and left_out.get(name) != "text" and (found := _call(column, is_id, y)):
            calls.append((*found, name))
    return {name: call for _, call, name in sorted(calls)}


def _call(column: pd.Series, is_id: bool, y: Array) -> tuple[int, Call] | None:
    name = str(column.name)
    subject = set(words(name)) - _LABEL_WORDS
    individual = len(subject) == 1 and subject <= _INDIVIDUALS
    is_label = isinstance(column.dtype, pd.CategoricalDtype)
    many_labels = is_label and len(column.dtype.categories) >= max(30, len(column) / SMALL_GROUP)
    if not (is_id or individual or is_named_as_id(name) or many_labels) or column.dtype.kind == "M":
        return None
    if column.dtype.kind == "f" and (column.iloc[:1000] % 1 > 0).any():
        return None
    if is_id and not _shows_repeats(column):
        return None
    codes = column.array.codes.astype(np.intp) if is_label else pd.factorize(column)[0]
    known = codes >= 0
    sizes = np.bincount(codes[known])
    sizes = sizes[sizes > 0]
    repeats = known.sum() - len(sizes)
    if len(sizes) < FEWEST_GROUPS or not repeats or sizes.max() > len(column) / 4:
        return None
    small = known.sum() <= SMALL_GROUP * len(sizes)
    if subject & _CATEGORIES and not is_id:  # new rows usually come from the same shops and products
        return (len(sizes), "suggest") if is_named_as_id(name) else None
    if is_id or individual or (is_named_as_id(name) and (small or not subject)):
        return len(sizes), "apply"
    # Whatever its name, a label whose few rows nearly always share their target stands for one case.
    if small and repeats >= 30 and _target_is_shared(codes[known], y[known]):
        return len(sizes), "apply"
    return (len(sizes), "suggest") if is_named_as_id(name) or repeats >= len(sizes) else None


def _shows_repeats(column: pd.Series) -> bool:
    """A long column is judged by a sample, which holds about 16 repeats if one row in 100 is one."""
    size = max(20_000, int(40 * len(column) ** 0.5))
    if size < len(column):
        column = column.iloc[np.sort(np.random.default_rng(0).choice(len(column), size, replace=False))]
    return not column.dropna().is_unique


def _target_is_shared(codes: Array, y: Array) -> bool:
    def differences(first: Array, second: Array) -> float:
        return float(np.sum((first - second) ** 2 if y.dtype.kind == "f" else first != second))

    last = np.empty(codes.max() + 1, np.intp)
    last[codes] = np.arange(len(codes))
    rows = np.flatnonzero(last[codes] != np.arange(len(codes)))
    strangers = np.random.default_rng(0).integers(len(y), size=len(rows))
    by_chance = differences(y[rows], y[strangers])
    beyond_luck = np.count_nonzero(y[rows] != y[strangers]) >= 15
    return bool(beyond_luck and differences(y[rows], y[last[codes[rows]]]) < 0.2 * by_chance)


def group_notices(calls: Mapping[str, Call], group: str | None, options: TaskOptions) -> Iterator[Notice]:
    if group and not options.group:
        yield Notice(
            "suggest_group",
            f"Several rows share the same {group!r}, so they seem to describe the same case. They are kept "
            "in one fold and the column is left out: the scores are for cases that a method has never seen.",
            (group,),
            (Remedy("Treat the rows as unrelated", {"find_group": False}),),
        )
    if options.group or options.time:
        return
    for name in [name for name in calls if name != group][:3]:
        yield Notice(
            "suggest_group",
            f"Several rows share the same {name!r}. If you will predict for new values of it, make the folds "
            "by it; otherwise the scores may be too good.",
            (name,),
            (Remedy("Make folds by this column", {"group": name}),),
            doubt=calls[name] == "apply" and not group,
        )


def time_notices(columns: Mapping[str, pd.Series], options: TaskOptions) -> Iterator[Notice]:
    if options.time:
        yield Notice(
            "time_order",
            f"Each fold is predicted from rows with an earlier {options.time!r}, so the earliest rows are never "
            "scored. Rows are not kept together by customer or other group: its past may inform its future.",
            (options.time,),
            (Remedy("Ignore the time order", {"time": None}),),
        )
    if options.time or options.group:
        return
    names = [name for name, column in columns.items() if _tells_time(column)]
    for name in sorted(names, key=lambda name: columns[name].dtype.kind != "M")[:2]:
        yield Notice(
            "suggest_time",
            f"{name!r} looks like a time. If you will predict the future, test in time order: shuffled folds "
            "let a method learn from rows that came later, which can flatter it.",
            (name,),
            (Remedy("Train on the past only", {"time": name}),),
        )


def _tells_time(column: pd.Series) -> bool:
    parts = set(words(str(column.name)))
    if parts & {"birth", "born", "dob", "birthdate", "birthday", "built"}:
        return False
    if column.dtype.kind != "M" and not (column.dtype.kind == "f" and parts and parts <= _TIME_WORDS):
        return False
    return bool(column.iloc[:: 1 + len(column) // 5000].nunique() > 5)
