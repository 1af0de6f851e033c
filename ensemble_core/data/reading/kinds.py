"""From a sheet to a table: read each column, and let the columns settle each other's open questions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import pandas as pd

from ensemble_core.data.reading.column import ColumnReader, Hints, other_order
from ensemble_core.data.reading.extremes import extreme_notices
from ensemble_core.data.reading.labels import LabelSets
from ensemble_core.data.reading.sheet import Sheet
from ensemble_core.data.table import Column, Kind, ReadOptions, Table
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice, Remedy
from ensemble_core.wording import count, listed, quote, quoted

_MARK_NAMES = {".": "point", ",": "comma"}
_BLANK_LIKE = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null")


def to_table(sheet: Sheet, name: str, known: Table | None = None) -> Table:
    """Columns that `known` has too are read as they were there."""
    options = sheet.reading
    _check(options, sheet.names)
    label_sets = LabelSets()
    readers = [ColumnReader(column, sheet, hints, label_sets) for column, hints in _first_hints(sheet, known).items()]
    results = [reader.read(cells) for reader, cells in zip(readers, sheet.columns, strict=True)]

    decimal = options.decimal or _proven([(r.decimal, r.hints.decimal) for r in readers if not r.open_number])
    day_first = options.day_first
    if day_first is None:
        day_first = _proven([(r.day_first, r.hints.day_first) for r in readers if not r.open_date])
    for place, reader in enumerate(readers):
        hints = reader.hints
        if reader.open_number and decimal not in (None, reader.decimal):
            hints = replace(hints, decimal=decimal)
        if reader.open_date and day_first not in (None, reader.day_first):
            hints = replace(hints, day_first=day_first)
        if hints is not reader.hints:
            readers[place] = ColumnReader(reader.name, sheet, hints, label_sets)
            results[place] = readers[place].read(sheet.columns[place])

    frame = pd.DataFrame({column.name: values for column, values in results}, copy=False)
    notices = [*sheet.notices, *_changes(readers), *(n for reader in readers for n in reader.notices)]
    columns = tuple(column for column, _ in results)
    notices += extreme_notices({reader.name: reader.extremes for reader in readers}, sheet, known is None)
    if decimal is None and not (known and known.reading.separator == options.separator):
        notices += _open_numbers(readers, options.separator, known is not None)
    if known is None:
        notices += _open_dates(readers) if day_first is None else []
        notices += _blank_like_labels(results, options)
        notices += _gaps(columns)
    reading = replace(
        options,
        decimal=decimal or _commonest([reader.decimal for reader in readers]) or ".",
        day_first=_commonest([reader.day_first for reader in readers]) if day_first is None else day_first,
    )
    return Table(name, frame, columns, reading, tuple(notices), sheet.sheets, sheet.format)


def _check(options: ReadOptions, names: Sequence[str]) -> None:
    if unknown := sorted({*options.kinds, *options.merge_case, *options.missing_codes} - set(names)):
        raise InputError(f"The table has no column {quoted(unknown)}. Its columns are {quoted(names, 30)}.")
    if unknown := sorted(set(options.kinds.values()) - set(get_args(Kind))):
        raise InputError(f"{quoted(unknown)} is not a kind of column. Use {', '.join(get_args(Kind))}.")


def _first_hints(sheet: Sheet, known: Table | None) -> dict[str, Hints]:
    options = sheet.reading
    decimal = options.decimal or ("." if sheet.format in ("excel", "arff") else None)
    hints = dict.fromkeys(sheet.names, Hints(decimal, options.day_first))
    for column in known.columns if known else ():
        if known and column.name in hints:
            orders = (options.day_first, column.day_first, known.reading.day_first)
            hints[column.name] = Hints(
                decimal or column.decimal or known.reading.decimal,
                next((order for order in orders if order is not None), None),
                column,
                known.frame[column.name].cat.categories if column.kind == "category" else None,
            )
    return hints


def _commonest(values: list[Any]) -> Any:
    counts = Counter(value for value in values if value is not None)
    return max(counts, key=counts.__getitem__, default=None)


def _proven(found_and_hinted: list[tuple[Any, Any]]) -> Any:
    """The convention that columns prove. One that only confirms its hint says nothing about the others."""
    return _commonest([found for found, hinted in found_and_hinted if found != hinted])


def _changes(readers: list[ColumnReader]) -> list[Notice]:
    """One notice for each kind of change, however many columns needed it."""
    changes: dict[str, dict[str, int]] = defaultdict(dict)
    for reader in readers:
        for change, times in reader.changes.items():
            if times:
                changes[change][reader.name] = times
    notices = []
    for change, counts in changes.items():
        notices.append(Notice("reading", f"{change} in {_cells_of(counts)}.", tuple(counts)))
    return notices


def _gaps(columns: Sequence[Column]) -> list[Notice]:
    counts = {column.name: column.missing for column in columns if column.missing}
    return [Notice("gaps", f"In all, a value is missing in {_cells_of(counts)}.", tuple(counts))] if counts else []


def _cells_of(counts: dict[str, int]) -> str:
    """As in: 7 cells of 'a' (5) and 'b' (2)."""
    shown = [f"{quote(name)} ({times:,})" for name, times in counts.items()]
    where = listed(shown) if len(counts) > 1 else quote(next(iter(counts)))
    return f"{count(sum(counts.values()), 'cell')} of {where}"


def _open_numbers(readers: list[ColumnReader], separator: str | None, was_known: bool) -> list[Notice]:
    notices = []
    for decimal, other in (".,", ",."):
        # Nobody means a thousand by 1.234 in a file of another kind than those with decimal commas.
        unsure = [
            reader
            for reader in readers
            if reader.open_number
            and reader.decimal == decimal
            and (other in reader.open_number or (not was_known and separator not in (",", None)))
        ]
        if unsure:
            example = unsure[0].open_number or ""
            role = "the decimal mark" if decimal in example else "a thousands separator"
            names = tuple(reader.name for reader in unsure)
            message = (
                f"Numbers like {quote(example)} in {quoted(names)} can be read in two ways. "
                f"Took the {_MARK_NAMES[decimal if decimal in example else other]} for {role}."
            )
            remedy = Remedy(f"The decimal mark is a {_MARK_NAMES[other]}", {"decimal": other})
            keep = Remedy("That is right", {"decimal": decimal})
            notices.append(Notice("decimal", message, names, (remedy, keep), doubt=True))
    return notices


def _open_dates(readers: list[ColumnReader]) -> list[Notice]:
    notices = []
    for day_first in (True, False):
        if unsure := [reader for reader in readers if reader.open_date and reader.day_first == day_first]:
            names = tuple(reader.name for reader in unsure)
            message = (
                f"Dates like {quote(unsure[0].open_date or '')} in {quoted(names)} can be read in two ways. "
                f"Took the {'day' if day_first else 'month'} to come first."
            )
            keep = Remedy("That is right", {"day_first": day_first})
            notices.append(Notice("dates", message, names, (other_order(day_first), keep), doubt=True))
    return notices


def _blank_like_labels(results: list[tuple[Any, Any]], options: ReadOptions) -> list[Notice]:
    found: dict[str, list[str]] = defaultdict(list)
    for column, values in results:
        if column.kind == "category" and len(values.categories) <= 10_000:
            for label in sorted(set(_BLANK_LIKE).intersection(values.categories.tolist())):
                found[label].append(column.name)
    return [
        Notice(
            "kept_label",
            f"Kept {quote(label)} as a label in {quoted(names)}, where it may have a meaning of its own.",
            tuple(names),
            (Remedy("Read it as missing", {"missing": (*options.missing, label)}),),
        )
        for label, names in found.items()
    ]
