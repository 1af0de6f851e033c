"""Columns that say whose row each one is, told from ordinary categories by what their rows have in common.

There are four signs of a group: the column is an identifier, each value has few rows, those rows have the very same
target, and they are alike in other columns. Two signs make the folds. With fewer, it is measured both ways.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.checks import both_ways
from ensemble_core.data.checks.columns import is_named_as_id
from ensemble_core.data.checks.common import column_of, keeping, noting, without_columns
from ensemble_core.data.checks.likeness import BEYOND_LUCK, comparable, comparable_target, compared_features, difference
from ensemble_core.data.task import Task
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice, Remedy

FEWEST_GROUPS = 10  # two for each fold
FEWEST_TO_ASK = 20  # fewer values with no sign of a group are plainly a category
SMALL_GROUP = 12  # rows on average: a year of monthly rows
LONG_HISTORY = 36  # three years of them count as few too, given some other sign that they are a history
_MOSTLY = 0.8
_LARGE_GROUP = 50  # with more rows to each value, the table has met nearly all that there are
_LARGEST_SHARE = 1 / 4  # a value with more of the rows would fill a fold by itself
# How much rows of one value may differ, as a share of how much strangers do, to be called the same, or alike.
_SAME = 0.2
_ALIKE = 0.6
_SAME_TARGET = 0.1  # stricter, since a strong category nearly settles a class too
_SMOOTH = 0.4  # if rows of neighbouring values differ less than this, the number is a measurement at work
_EVEN = 0.15  # identifiers are spread evenly over their range, to within this share of it
_EDGE_COLUMNS = 60  # of a wide table, the first and last so many are searched, which is where identifiers stand
_MOST_QUESTIONS = 3


def group_units(column: pd.Series) -> Array:
    """Each row's group, numbered from 0. A row with no group is a group of its own."""
    units, groups = pd.factorize(column)
    blank = units < 0
    units[blank] = len(groups) + np.arange(blank.sum())
    if len(groups) < 2:
        raise InputError(
            f"{column.name!r} has fewer than two different values, so folds cannot be made by it. "
            "Choose a column that says whose row each one is, such as a customer number."
        )
    return np.asarray(units)


@dataclass(frozen=True, eq=False)
class Key:
    """A column with repeated values, and what the rows of one value share."""

    name: str
    column: pd.Series
    is_identifier: bool
    is_label: bool
    """Its values name things. Otherwise it is a measurement, which is learned from even if it marks a case."""
    target_difference: float
    """Between rows of one value, where that between strangers is 1."""
    same_target: bool
    same_columns: bool

    @cached_property
    def units(self) -> Array:
        return group_units(self.column)

    @property
    def count(self) -> int:
        return int(self.units.max()) + 1

    @cached_property
    def signs(self) -> int:
        sizes = np.bincount(self.units)
        equal_sizes = np.mean(sizes == np.median(sizes)) >= _MOSTLY
        small = bool(sizes.mean() <= (LONG_HISTORY if equal_sizes else SMALL_GROUP))
        return sum((self.is_identifier, small, self.same_target, self.same_columns))

    @property
    def is_group(self) -> bool:
        return self.signs >= 2


def outnumber_classes(count: int, task: Task) -> bool:
    """Whether so many sets of rows with one class each are more than the classes themselves, in a part or two."""
    return count > 2 * len(task.classes)


def find_keys(task: Task) -> list[Key]:
    """The identifiers that repeat and the columns whose rows have alike targets, the likeliest group first."""
    # A long table is judged by a sample, which holds about 16 repeats if one row in 100 is one.
    size = min(len(task.y), max(5000, int(40 * len(task.y) ** 0.5)))
    sample = _Sample(task, np.random.default_rng(0).choice(len(task.y), size, replace=False))
    columns = [column for column in task.table.columns if column.kind not in ("date", "text")]
    keys = [
        _key(sample, column.name, column.kind == "identifier")
        for place, column in enumerate(columns)
        if column.name != task.options.target
        and (min(place, len(columns) - place) < _EDGE_COLUMNS or column.kind == "identifier")
    ]
    return sorted(filter(None, keys), key=lambda key: (-key.signs, round(key.target_difference, 1), -key.count))


@dataclass(frozen=True, eq=False)
class _Sample:
    task: Task
    rows: Array
    """In random order."""

    @cached_property
    def target(self) -> Array:
        return comparable_target(self.task, self.rows)

    @cached_property
    def columns(self) -> dict[str, Array]:
        x = self.task.x
        features = self.task.features
        positions = compared_features(self.task)
        return {features[j].column: comparable(x[self.rows, j], not features[j].is_number) for j in positions}


def _key(sample: _Sample, name: str, is_identifier: bool) -> Key | None:
    values = sample.task.table.frame[name].iloc[sample.task.rows[sample.rows]]
    is_number = values.dtype.kind == "f"
    codes, distinct = pd.factorize(values, sort=is_number)
    sizes = np.bincount(codes[codes >= 0], minlength=1)
    if len(distinct) < FEWEST_GROUPS or not 1 < sizes.max() <= _LARGEST_SHARE * len(codes):
        return None
    is_whole = is_number and not (distinct.to_numpy() % 1).any()
    is_identifier = is_identifier or (is_named_as_id(name) and (is_whole or not is_number))

    # Each row is paired with another of its value, and with one of the next value.
    order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
    places = np.flatnonzero(np.diff(codes[order]) == 0)
    rows = order[places]
    mates = order[places + 1]
    nexts = order[(places + sizes[codes[rows]]) % len(order)]
    target_difference = float(difference(sample.target, rows, mates).mean())
    if not is_identifier and (target_difference > _ALIKE or len(rows) < 2 * BEYOND_LUCK):
        return None

    def is_shared(values: Array, bar: float) -> bool:
        """Rows of one value agree, and not merely because a measurement is at work."""
        strangers = difference(values, rows, nexts).mean() if is_number and not is_identifier else 1
        expected = np.count_nonzero(values[rows] != values[np.arange(len(rows))])
        beyond_luck = expected >= BEYOND_LUCK
        return bool(beyond_luck and strangers >= _SMOOTH and difference(values, rows, mates).mean() <= bar * strangers)

    others = [column for other, column in sample.columns.items() if other != name]
    alike = sum(is_shared(column, _ALIKE) for column in others)
    same = sum(is_shared(column, _SAME) for column in others)
    same_columns = same >= 2 or alike >= max(2, len(others) / 2)
    same_target = outnumber_classes(len(distinct), sample.task) and is_shared(
        pd.factorize(sample.target)[0], _SAME_TARGET
    )
    if not is_identifier and not same_columns and not is_shared(sample.target, _ALIKE):
        return None
    is_label = is_identifier or not is_number
    if is_whole and not is_label:
        copies = others and np.all([column[rows] == column[mates] for column in others], axis=0).mean() > 0.5
        is_label = not copies and _is_code(distinct.to_numpy(), codes, sample.target)
    column = column_of(sample.task, name)
    return Key(name, column, is_identifier, is_label, target_difference, same_target, same_columns)


def _is_code(distinct: Array, codes: Array, target: Array) -> bool:
    """Whole numbers that were handed out: they count up, or are spread evenly and have no bearing on the target."""
    span = distinct[-1] - distinct[0]
    if span < len(distinct):
        return True
    evenly = np.abs((distinct - distinct[0]) / span - np.linspace(0, 1, len(distinct))).max() <= _EVEN
    _, rows = np.unique(codes, return_index=True)
    # Three standard errors of a correlation.
    return bool(evenly and abs(np.corrcoef(codes[rows], target[rows])[0, 1]) < 3 / np.sqrt(len(rows)))


def by_found_group(task: Task, keys: list[Key]) -> Task:
    """The task with folds by the likeliest group, if it has one."""
    key = next((key for key in _open_labels(task, keys) if key.is_group and task.used != (key.name,)), None)
    if key is None or not task.options.find_group:
        return task
    message = (
        f"Several rows share the same {key.name!r}, so they seem to describe the same case. They are kept "
        "together and the column is left out: the scores are for cases that a method has never seen."
    )
    notice = Notice(
        "suggest_group", message, (key.name,), (Remedy("Treat the rows as unrelated", {"find_group": False}),)
    )
    could_be_category = key.target_difference <= _ALIKE and not (
        key.same_target and (key.same_columns or key.is_identifier)
    )
    if could_be_category and (figures := both_ways.on_new_groups(task, key.units, key.name)):
        message += f" {figures.sentence(f'a new {key.name!r}')} Which will you predict?"
        notice = replace(notice, message=message, remedies=_answers(task, key.name), doubt=True)
    return noting(replace(without_columns(task, [key.name]), units=key.units, group=key.name), notice)


def group_questions(task: Task, keys: list[Key]) -> Iterator[Notice]:
    """For other columns that could be groups: both figures if they differ, or a suggestion for an identifier."""
    for key in list(filter(_could_be_group, _open_labels(task, keys)))[:_MOST_QUESTIONS]:
        shared = f"Several rows share the same {key.name!r}"
        if figures := both_ways.on_new_groups(task, key.units, key.name):
            message = (
                f"{shared}, and these scores are for values of it that are already in the table. "
                f"{figures.sentence(f'a new {key.name!r}')} Which will you predict?"
            )
            yield Notice("suggest_group", message, (key.name,), _answers(task, key.name), doubt=True)
        elif key.is_identifier and not task.group:
            message = f"{shared}. If you will predict for new values of it, keep its rows together."
            yield Notice("suggest_group", message, (key.name,), _answers(task, key.name)[:1])


def _open_labels(task: Task, keys: list[Key]) -> list[Key]:
    return [key for key in keys if key.is_label and key.name not in (task.group, *task.options.keep)]


def _could_be_group(key: Key) -> bool:
    return key.signs > 0 or (key.count >= FEWEST_TO_ASK and len(key.units) <= _LARGE_GROUP * key.count)


def _answers(task: Task, name: str) -> tuple[Remedy, Remedy]:
    return (
        Remedy("New ones: keep its rows together", {"group": name}),
        keeping("The same ones: learn from it", [name], task.options),
    )
