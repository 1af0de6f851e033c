"""Decide what one column holds, and read it as that."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ensemble_core.arrays import Array
from ensemble_core.data.reading import cells as cell
from ensemble_core.data.reading import dates, labels, numbers
from ensemble_core.data.reading.cells import Cells
from ensemble_core.data.reading.sheet import Sheet, line_noun
from ensemble_core.data.reading.stored import as_dates, as_numbers, as_text
from ensemble_core.data.table import Column, Kind
from ensemble_core.notices import Notice, Remedy
from ensemble_core.wording import count, listed, places, quote, quoted

INFINITE = frozenset({"inf", "-inf", "+inf", "infinity", "-infinity", "+infinity", "∞", "-∞"})
_FEW_VALUES = 10


@dataclass(frozen=True)
class Hints:
    """How to read what the column itself leaves open, and how it was read before, if it was."""

    decimal: str | None = None
    day_first: bool | None = None
    known: Column | None = None
    known_labels: pd.Index | None = None


@dataclass(eq=False)
class ColumnReader:
    """Reads one column, and keeps an account of what that took."""

    name: str
    sheet: Sheet
    hints: Hints
    changes: Counter[str] = field(default_factory=Counter)
    notices: list[Notice] = field(default_factory=list)
    decimal: str | None = None
    day_first: bool | None = None
    open_number: str | None = None
    """A cell like 1,234, if nothing in the column shows how to read it."""
    open_date: str | None = None
    unit: str = ""
    keeps_case: bool = False

    def read(self, cells: Cells) -> tuple[Column, Any]:
        kind, values = self._read(cells)
        missing = int(pd.isna(values).sum())
        return Column(self.name, kind, missing, self.decimal, self.day_first, self.unit, self.keeps_case), values

    def _read(self, cells: Cells) -> tuple[Kind, Any]:
        known = self.hints.known
        kind = known.kind if known else self.sheet.reading.kinds.get(self.name)
        if pa.types.is_dictionary(cells.type):
            kind = kind or "category"
        if kind in (None, "date") and (moments := as_dates(cells)) is not None:
            self.changes["Moved times to UTC"] = len(cells) - cells.null_count if getattr(cells.type, "tz", None) else 0
            return "date", moments
        if kind in (None, "number") and (values := as_numbers(cells, exact=kind is None)) is not None:
            return "number", self._finish_numbers(values)

        text = self._clean(as_text(cells))
        if kind in (None, "number", "date"):
            some = cell.sample(text)
            if kind is None and not some:
                return "number", np.full(len(text), np.nan)
            if kind != "date" and (values := self._numbers(text, some, forced=bool(kind))) is not None:
                return "number", values
            if (moments := self._dates(text, some, forced=bool(kind))) is not None:
                return "date", moments
        return self._labels(text, kind)

    def _clean(self, raw: Cells) -> Cells:
        """Trim the cells, and make missing those that are missing in any kind of column."""
        text = cell.trim(raw)
        sizes = cell.lengths(text)
        if text is not raw:
            self.changes["Removed the spaces around values"] = int((sizes != cell.lengths(raw)).sum())
        missing = sizes == 0
        content, extra = cell.content(text), self.sheet.reading.missing
        if extra or b"?" in content or b"#" in content:
            marked = cell.among(text, [*cell.NO_VALUE, *(marker.strip() for marker in extra)]) & ~missing
            self._count_markers(text.filter(pa.array(marked)))
            missing |= marked
        return cell.without(text, missing)

    def _count_markers(self, markers: Cells) -> None:
        for marker, times in Counter(markers.to_pylist()).items():
            self.changes[f"Read {quote(marker)} as missing"] += times

    def _numbers(self, text: Cells, some: list[str], forced: bool) -> Array | None:
        known = self.hints.known
        some = [value for value in some if not cell.is_marker(value)]
        unit = known.unit if known else ""
        if not known and sum(map(numbers.is_number, some[:8])) < len(some[:8]) / 2:
            unit = numbers.find_unit(some) if forced or len(some) >= 5 else ""
            if not (unit or forced) and sum(map(numbers.is_number, some)) < len(some) / 3:
                return None
        plain = numbers.to_plain(text, unit)
        decimal, example = numbers.find_decimal(plain, some)
        if example:
            decimal = self.hints.decimal or numbers.guess_decimal(plain, example, self.sheet.reading.separator)
        found = numbers.parse_numbers(plain, decimal or ".", percent=unit == "%")
        if not forced and _are_codes(text, found.values):
            return None
        if not self._accept(text, found.values, "number", forced):
            return None

        self.decimal, self.open_number = decimal, example
        self.changes.update(found.changes)
        if plain is not text and unit and unit not in found.units:
            self.changes[f"Removed the unit {quote(unit)}"] = int(cell.flags(pc.ends_with(text, unit)).sum())
        self.unit = unit or (found.units[0] if found.units else "")
        if self.unit == "%" and not known and cell.matches(text, "%").sum() <= np.isfinite(found.values).sum() / 2:
            self.unit = ""
        if len(units := list(dict.fromkeys([self.unit, *found.units]))) > 1 and (not known or known.unit):
            shown = listed([quote(unit) if unit else "plain numbers" for unit in units])
            message = f"{quote(self.name)} mixes {shown}. The amounts were not converted; check that they compare."
            self.notices.append(Notice("mixed_units", message, (self.name,), doubt=True))
        return self._finish_numbers(found.values)

    def _finish_numbers(self, values: Array) -> Array:
        gone = np.isinf(values)
        self.changes["Read an infinite number as missing"] += int(gone.sum())
        for marker in self.sheet.reading.missing:
            with suppress(ValueError):  # -999 also stands for -999.0
                marked = values == float(marker)
                self.changes[f"Read {quote(marker)} as missing"] += int(marked.sum())
                gone |= marked
        values = np.where(gone, np.nan, values) if gone.any() else values
        chosen = self.hints.known or self.name in self.sheet.reading.kinds
        if not chosen and dates.could_be_dates(self.name, values):
            message = f"{quote(self.name)} was read as numbers, but these could stand for dates."
            self.notices.append(Notice("dates", message, (self.name,), (self._remedy("date"),)))
        return values

    def _dates(self, text: Cells, some: list[str], forced: bool) -> Array | None:
        some = [value for value in some if not cell.is_marker(value)]
        if not forced and not any(map(dates.is_date, some[:6])):
            return None
        found = dates.parse_dates(text)
        proof, open_rows = found.proof, found.open_rows
        day_first = example = None
        if any(proof):
            day_first = proof[0] >= proof[1]
        elif len(open_rows):
            example, day_first = text[open_rows[0]].as_py(), self.hints.day_first
            if day_first is None:
                day_first = dates.guess_day_first(text, found, european=self.sheet.reading.separator == ";")
        if all(proof) and self.sheet.reading.day_first is not None:
            day_first = self.sheet.reading.day_first
        values = found.read(bool(day_first))
        if forced and (rest := np.isnat(values)).any():
            counted = dates.dates_from_numbers(numbers.parse_numbers(cell.without(text, ~rest), ".").values)
            self.changes["Read a number as a date"] = int((~np.isnat(counted)).sum())
            values = np.where(rest, counted, values)
        if not self._accept(text, values, "date", forced):
            return None

        self.day_first, self.open_date = day_first, example
        order = {None: "", True: " with the day first", False: " with the month first"}[day_first]
        self.changes[f"Read dates{order}"] = int((~np.isnat(values)).sum())
        self.changes["Moved times to UTC"] = found.zoned
        if all(proof) and len(open_rows):
            message = (
                f"{quote(self.name)} has {count(proof[0], 'date')} with the day first and {proof[1]:,} with the "
                f"month first. Read the {len(open_rows):,} that could be either{order}."
            )
            self.notices.append(Notice("dates", message, (self.name,), (other_order(day_first),), doubt=True))
        return values

    def _accept(self, text: Cells, values: Array, kind: Kind, forced: bool) -> bool:
        """Whether the cells that could not be read are few enough to be slips. If so, report them."""
        unread = pd.isna(values)
        if unread.sum() == text.null_count:
            return True
        rows = np.flatnonzero(unread & cell.flags(text.is_valid()))
        words, codes = cell.distinct(text.take(rows))
        lowered = pc.utf8_lower(words)
        marker = cell.among(lowered, cell.NO_NUMBER | INFINITE)
        stray = rows[~marker[codes]]
        if not forced and not _are_slips(values[~unread], len(stray), int((~marker).sum())):
            return False
        self._count_markers(text.take(rows[marker[codes]]))
        if len(stray):
            examples = words.filter(pa.array(~marker))
            message = (
                f"Read {count(len(stray), 'value')} of {quote(self.name)} as missing, for not being a {kind}: "
                f"{listed([quote(word) for word in examples[:5].to_pylist()], total=len(examples))} "
                f"({places(self.sheet.lines[stray], line_noun(self.sheet.format))})."
            )
            remedies = () if self.hints.known else (self._remedy("category"),)
            doubt = len(stray) > 0.02 * len(values)
            self.notices.append(Notice("unreadable", message, (self.name,), remedies, doubt))
        return True

    def _labels(self, text: Cells, kind: Kind | None) -> tuple[Kind, Any]:
        if kind is None and (some := labels.sample_if_unique(text)) is not None:
            return labels.kind_of_labels(some, len(some)), labels.to_strings(text)
        found, codes = labels.find_labels(text)
        kind = kind or labels.kind_of_labels(found, len(text) - text.null_count)
        if kind != "category":
            return kind, labels.to_strings(found.take(pa.array(codes, mask=codes < 0)))
        if self.hints.known and self.hints.known_labels is not None:
            self.keeps_case = self.hints.known.keeps_case
            old = found.to_pylist()
            new = labels.match_labels(old, self.hints.known_labels.tolist(), not self.keeps_case)
            changed = np.array([*map(str.__ne__, old, new), False])
            self.changes["Matched another spelling to a known label"] = int(changed[codes].sum())
            return kind, labels.to_categorical(*labels.relabel(new, codes))

        choice = self.sheet.reading.merge_case.get(self.name)
        self.keeps_case = choice is False
        if groups := labels.case_groups(found, codes):
            self.keeps_case = not (labels.are_slips(groups) if choice is None else choice)
            self.notices.append(self._describe_case(groups, asked=choice is not None))
            if not self.keeps_case:
                usual = {spelling: next(iter(group)) for group in groups for spelling in group}
                found, codes = labels.relabel([usual.get(label, label) for label in found.to_pylist()], codes)
        return kind, labels.to_categorical(found, codes)

    def _describe_case(self, groups: list[dict[str, int]], asked: bool) -> Notice:
        if self.keeps_case:
            shown = [" / ".join(f"{quote(label)} ({n:,})" for label, n in group.items()) for group in groups[:5]]
            message = f"Kept apart labels of {quote(self.name)} that differ only in letter case: "
        else:
            shown = [f"{quoted(list(group)[1:])} as {quote(next(iter(group)))}" for group in groups[:5]]
            changed = sum(sum(list(group.values())[1:]) for group in groups)
            message = f"Respelled {count(changed, 'value')} of {quote(self.name)} that differed only in letter case: "
        choices = {**self.sheet.reading.merge_case, self.name: self.keeps_case}
        remedy = Remedy("Merge them" if self.keeps_case else "Keep them apart", {"merge_case": choices})
        message += listed(shown, total=len(groups)) + "."
        return Notice("letter_case", message, (self.name,), (remedy,), doubt=self.keeps_case and not asked)

    def _remedy(self, kind: Kind) -> Remedy:
        return Remedy(f"Read it as a {kind}", {"kinds": {**self.sheet.reading.kinds, self.name: kind}})


def other_order(day_first: bool | None) -> Remedy:
    return Remedy(f"Read the {'month' if day_first else 'day'} first", {"day_first": not day_first})


def _are_codes(text: Cells, values: Array) -> bool:
    """Whole numbers are codes if a number would lose some of their digits: 007, or a card number."""
    if _has_fractions(values[:100]):
        return False
    suspects = cell.flags(pc.starts_with(text, "0")) & (cell.lengths(text) > 1)
    suspects |= np.abs(values) >= 2**53
    if not suspects.any() or _has_fractions(values):
        return False
    return bool(cell.matches(text.filter(pa.array(suspects)), "^[0-9]+(?:[eE][0-9]+)?$").any())


def _has_fractions(values: Array) -> bool:
    return bool((values > np.floor(values)).any())


def _are_slips(values: Array, words: int, different: int) -> bool:
    """Whether some words among these values are slips, and not levels like the "3+" of 0, 1, 2, 3+."""
    if not words or not len(values):
        return len(values) > 0
    if words == 1 and len(values) >= 4:
        return True
    share = words / (words + len(values))
    if len(pd.unique(values[:: len(values) // 10_000 + 1])) <= _FEW_VALUES:
        return share <= 0.01
    return share <= (0.5 if different <= 5 else 0.1)
