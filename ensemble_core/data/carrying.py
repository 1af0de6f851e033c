"""Carrying choices about columns and classes over to a table that was read in another way."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ensemble_core.data.prepare import possible_kinds, suggest_target
from ensemble_core.data.schema import coded
from ensemble_core.data.table import ReadOptions, Table
from ensemble_core.data.task import TaskOptions
from ensemble_core.wording import quote, quoted

Renames = dict[str, str]
Lost = list[str]
"""A sentence for each choice that could not be kept."""


def renames_between(old: Table, new: Table) -> Renames:
    """The new names of columns that have lost their old ones."""
    before, after = list(old.frame), list(new.frame)
    gone = set(before) - set(after)
    come = set(after) - set(before)
    if old.reading.sheet == new.reading.sheet and len(before) == len(after):  # the same columns under another header
        return {name: other for name, other in zip(before, after, strict=True) if name in gone and other in come}
    return respellings(old, new)


def respellings(old: Table, new: Table) -> Renames:
    """The new names of columns whose letter case has changed."""
    gone = set(old.frame) - set(new.frame)
    by_letters = {name.casefold(): name for name in set(new.frame) - set(old.frame)}
    return {name: by_letters[name.casefold()] for name in gone if name.casefold() in by_letters}


def renamed_options(options: TaskOptions, renames: Renames) -> TaskOptions:
    def rename(name: str) -> str:
        return renames.get(name, name)

    return replace(
        options,
        target=rename(options.target),
        drop=tuple(map(rename, options.drop)),
        keep=tuple(map(rename, options.keep)),
        group=options.group and rename(options.group),
        time=options.time and rename(options.time),
    )


def corrections_by_column(reading: ReadOptions) -> dict[str, dict[str, Any]]:
    """The fields of the options that hold something for each of some columns."""
    return {field: value for field, value in vars(reading).items() if isinstance(value, dict)}


def corrected_columns(reading: ReadOptions) -> list[str]:
    return list(dict.fromkeys(name for by_column in corrections_by_column(reading).values() for name in by_column))


def renamed_reading(reading: ReadOptions, renames: Renames) -> ReadOptions:
    renamed: dict[str, Any] = {
        field: {renames.get(name, name): value for name, value in by_column.items()}
        for field, by_column in corrections_by_column(reading).items()
    }
    return replace(reading, **renamed)


def reading_for(reading: ReadOptions, columns: Iterable[str]) -> ReadOptions:
    """Without the corrections to any other columns than these."""
    present = set(columns)
    remaining: dict[str, Any] = {
        field: {name: value for name, value in by_column.items() if name in present}
        for field, by_column in corrections_by_column(reading).items()
    }
    return replace(reading, **remaining)


def options_for(options: TaskOptions, table: Table) -> tuple[TaskOptions, Lost]:
    """As many of the choices as the table allows."""
    lost = []
    if options.target not in table.frame:
        target = suggest_target(table)
        lost.append(f"There is no column {quote(options.target)} here, so {quote(target)} is now the one to predict.")
        options = replace(options, target=target, kind=None, positive=None, keep=(), drop_classes=())
    if options.kind and options.kind not in possible_kinds(table, options.target):
        was = "a number" if options.kind == "regression" else "a category"
        lost.append(f"{quote(options.target)} can no longer be predicted as {was}.")
        options = replace(options, kind=None)

    others = set(table.frame) - {options.target}
    if absent := [name for name in options.drop if name not in table.frame]:
        lost.append(f"You left out {quoted(absent)}, not found here. Check that no other column holds the same.")
    if options.group and options.group not in others:
        lost.append(f"Rows are no longer kept together by {quote(options.group)}.")
    if options.time and options.time not in others:
        lost.append(f"The folds no longer follow the time in {quote(options.time)}.")
    options = replace(
        options,
        drop=tuple(name for name in options.drop if name in others),
        keep=tuple(name for name in options.keep if name in others),
        group=options.group if options.group in others else None,
        time=options.time if options.time in others else None,
    )
    options, lost_classes = with_existing_classes(options, table)
    return options, lost + lost_classes


def with_existing_classes(options: TaskOptions, table: Table) -> tuple[TaskOptions, Lost]:
    """Without the choices that name a class which the target lacks."""
    if options.positive is None and not options.drop_classes:
        return options, []
    lost = []
    labels = coded(table.frame[options.target])[1]
    if absent := [label for label in options.drop_classes if label not in labels]:
        lost.append(f"You left out the rows of {quoted(absent)}, not found here.")
        options = replace(options, drop_classes=tuple(label for label in options.drop_classes if label in labels))
    if options.positive is not None and (options.positive not in labels or options.positive in options.drop_classes):
        lost.append(f"Your class of interest, {quote(options.positive)}, is no longer among the classes.")
        options = replace(options, positive=None)
    return options, lost
