"""Decide what one column holds, and read it as that."""

import re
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
from ensemble_core.data.reading import clock, dates, labels, lookalikes, numbers
from ensemble_core.data.reading.cells import Cells
from ensemble_core.data.reading.extremes import Extremes, find_extremes
from ensemble_core.data.reading.letter_case import settle_case
from ensemble_core.data.reading.prose import FEWEST_LABELS, kind_of_labels
from ensemble_core.data.reading.sheet import Sheet
from ensemble_core.data.reading.stored import as_dates, as_numbers, as_text
from ensemble_core.data.table import Column, Kind, Notation, line_noun
from ensemble_core.notices import Notice, Remedy
from ensemble_core.wording import count, listed, places, quote

INFINITE = frozenset({"inf", "-inf", "+inf", "infinity", "-infinity", "+infinity", "∞", "-∞"})
_DOUBTFUL_SHARE = 0.02
"""More unreadable cells than this suggest a wrong kind of column, and not slips."""
_SIGN_OF_VALUE = re.compile(r"[\d–-]")
"""Every number and date has a digit, but for the dash that is an accountant's zero."""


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
    label_sets: labels.LabelSets
    changes: Counter[str] = field(default_factory=Counter)
    notices: list[Notice] = field(default_factory=list)
    decimal: str | None = None
    day_first: bool | None = None
    open_number: str | None = None
    """A cell like 1,234, if nothing in the column shows how to read it."""
    open_date: str | None = None
    unit: str = ""
    notation: Notation = "plain"
    looks_back: bool = False
    keeps_case: bool = False
    extremes: Extremes = field(default_factory=Extremes)
    spellings: tuple[tuple[float, str], ...] = ()

    def read(self, cells: Cells) -> tuple[Column, Any]:
        """The column's description, and its values for the frame."""
        kind, values = self._read(cells)
        column = Column(
            self.name,
            kind,
            missing=int(pd.isna(values).sum()),
            decimal=self.decimal,
            day_first=self.day_first,
            unit=self.unit,
            keeps_case=self.keeps_case,
            notation=self.notation,
            looks_back=self.looks_back,
            missing_codes=self.extremes.codes,
            span=self.extremes.span,
            spellings=self.spellings,
        )
        return column, values

    def _read(self, cells: Cells) -> tuple[Kind, Any]:
        known = self.hints.known
        kind = known.kind if known else self.sheet.reading.kinds.get(self.name)
        if pa.types.is_dictionary(cells.type):
            kind = kind or "category"
        if kind in (None, "date") and (moments := as_dates(cells)) is not None:
            self.changes["Moved times to UTC"] = len(cells) - cells.null_count if getattr(cells.type, "tz", None) else 0
            return "date", moments
        if kind in (None, "number") and pa.types.is_duration(cells.type):
            return "number", self._finish_numbers(self._durations(cells))
        if kind in (None, "number") and (values := as_numbers(cells, exact=kind is None)) is not None:
            return "number", self._finish_numbers(values)

        untrimmed = as_text(cells)
        text = self._clean(untrimmed)
        if kind is None and text.null_count == len(text):
            return "number", np.full(len(text), np.nan)
        if kind in (None, "number") and text is not untrimmed and (zeros := numbers.find_dash_zeros(untrimmed)).any():
            amounts = pc.if_else(pa.array(zeros), "0", text)
            if (values := self._numbers(amounts, cell.sample(amounts.unique()), forced=bool(kind))) is not None:
                self.changes["Read an accounting dash as 0"] = int(zeros.sum())
                return "number", self._finish_numbers(values)
        if kind in (None, "number", "date") and (found := self._values(text, cell.sample(text), kind)):
            return found
        return self._labels(text, kind)

    def _labels(self, text: Cells, kind: Kind | None) -> tuple[Kind, Any]:
        if kind is None and (some := labels.sample_if_unique(text)) is not None:
            return kind_of_labels(some, np.ones(len(some))), labels.to_strings(text)
        different, codes = labels.find_labels(text)
        if kind == "category" or (kind is None and len(different) < FEWEST_LABELS):
            return "category", self._categories(different, codes)
        counts = np.bincount(codes + 1, minlength=len(different) + 1)[1:]
        # One placeholder may have crowded all else out of the sample.
        crowded = kind is None and len(different) > lookalikes.FEW_VALUES and counts.max() > counts.sum() / 3
        if crowded and (found := self._values(text, cell.sample(different), kind)):
            return found
        kind = kind or kind_of_labels(different, counts)
        if kind == "category":
            return kind, self._categories(different, codes)
        return kind, labels.to_strings(different.take(pa.array(codes, mask=codes < 0)))

    def _values(self, text: Cells, some: list[str], kind: Kind | None) -> tuple[Kind, Array] | None:
        """The cells as numbers or dates, if the sample `some` suggests it and the rest agree, or if `kind` says so."""
        some = [value for value in some if not cell.is_marker(value)]
        if kind is None and some and not _SIGN_OF_VALUE.search("".join(some)):
            return None
        if kind != "date":
            read = self._clocks if self._are_clocks(some) else self._numbers
            if (values := read(text, some, forced=bool(kind))) is not None:
                self.spellings = () if self.hints.known else labels.spellings(text, some, values)
                return "number", self._finish_numbers(values)
        moments = self._dates(text, some, forced=bool(kind))
        return None if moments is None else ("date", moments)

    def _clean(self, raw: Cells) -> Cells:
        """Trim the cells, and make missing those that are missing in any kind of column."""
        text = cell.trim(raw)
        sizes = cell.lengths(text)
        missing = sizes == 0
        if text is not raw:
            trimmed = sizes != cell.lengths(raw)
            self.changes["Removed the spaces around values"] = int((trimmed & ~missing).sum())
            self.changes["Read spaces with no value as missing"] = int((trimmed & missing).sum())
        content = cell.content(text)
        extra = self.sheet.reading.missing
        if extra or b"?" in content or b"#" in content:
            marked = cell.among(text, [*cell.NO_VALUE, *(marker.strip() for marker in extra)]) & ~missing
            self._count_markers(text.filter(pa.array(marked)))
            missing |= marked
        return cell.without(text, missing)

    def _count_markers(self, markers: Cells) -> None:
        for marker, times in Counter(markers.to_pylist()).items():
            self.changes[f"Read {quote(marker)} as missing"] += times

    def _durations(self, cells: Cells) -> Array:
        in_minutes = self.hints.known is not None and self.hints.known.notation == "minutes"
        self.notation = "minutes" if in_minutes else "hours"
        self.changes[f"Read a duration as a number of {self.notation}"] = len(cells) - cells.null_count
        return np.asarray(cells.to_numpy(zero_copy_only=False) / np.timedelta64(60 if in_minutes else 3600, "s"))

    def _are_clocks(self, some: list[str]) -> bool:
        if known := self.hints.known:
            return known.notation in ("hours", "minutes") and any(map(clock.is_clock, some))
        return ":" in "".join(some) and sum(map(clock.is_clock, some)) > len(some) / 2

    def _clocks(self, text: Cells, some: list[str], forced: bool) -> Array | None:
        known = self.hints.known
        unit = known.notation if known else clock.find_clock_unit(text)
        values = clock.parse_clocks(text, in_minutes=unit == "minutes")
        read = int(np.isfinite(values).sum())
        if (not forced and lookalikes.are_levels(values)) or not self._accept(text, values, "number", forced):
            return None
        self.notation = unit
        self.changes[f"Read a time as a number of {unit} (1:30 is 1.5)"] = read
        return values

    def _numbers(self, text: Cells, some: list[str], forced: bool) -> Array | None:
        if known := self.hints.known:
            unit = known.unit
            may_abbreviate = not unit or numbers.is_number(f"1{unit}")  # a currency, and not the m of metres
            scaled = known.notation == "scaled" or (may_abbreviate and numbers.has_scales(text))
        elif notation := numbers.find_notation(text, some, forced):
            unit, scaled = notation
        else:
            return None
        short = numbers.to_plain(text, unit)
        plain = numbers.expand_scales(short) if scaled else short
        decimal, example = numbers.find_decimal(plain, some)
        if example:
            decimal = self.hints.decimal or numbers.guess_decimal(plain, example, self.sheet.reading.separator)
        found = numbers.parse_numbers(plain, decimal or ".", percent=unit == "%")
        if not forced and lookalikes.are_codes(text, some, found.values):
            return None
        if not forced and scaled and lookalikes.are_levels(found.values):
            return None
        if not self._accept(text, found.values, "number", forced):
            return None

        self.decimal = decimal
        self.open_number = example
        self.changes.update(found.changes)
        if scaled:
            self.notation = "scaled"
            self.changes["Wrote out an abbreviation (1.2K is 1,200)"] = int(
                cell.flags(pc.not_equal(short, plain)).sum()
            )
        if short is not text and unit and unit not in found.units:
            self.changes[f"Removed the unit {quote(unit)}"] = int(cell.flags(pc.match_substring(text, unit)).sum())
        self.unit = unit or (found.units[0] if found.units else "")
        if self.unit == "%" and not known and cell.matches(text, "%").sum() <= np.isfinite(found.values).sum() / 2:
            self.unit = ""
        if len(units := list(dict.fromkeys([self.unit, *found.units]))) > 1 and (not known or known.unit):
            shown = listed([quote(unit) if unit else "plain numbers" for unit in units])
            message = f"{quote(self.name)} mixes {shown}. The amounts were not converted; check that they compare."
            self.notices.append(Notice("mixed_units", message, (self.name,), doubt=True))
        return found.values

    def _finish_numbers(self, values: Array) -> Array:
        gone = np.isinf(values)
        self.changes["Read an infinite number as missing"] += int(gone.sum())
        for marker in self.sheet.reading.missing:
            with suppress(ValueError):  # -999 also stands for -999.0
                marked = values == float(marker)
                self.changes[f"Read {quote(marker)} as missing"] += int(marked.sum())
                gone |= marked
        values = np.where(gone, np.nan, values) if gone.any() else values
        self.extremes = find_extremes(values, self.sheet.reading.missing_codes.get(self.name), self.hints.known)
        if self.extremes.missing:
            values = values.copy()
            values[self.extremes.missing.rows] = np.nan
        chosen = self.hints.known or self.name in self.sheet.reading.kinds
        if not chosen and dates.could_be_dates(self.name, values, self.extremes.span):
            message = f"{quote(self.name)} was read as numbers, but these could stand for dates."
            self.notices.append(Notice("dates", message, (self.name,), (self._remedy("date"),)))
        return values

    def _dates(self, text: Cells, some: list[str], forced: bool) -> Array | None:
        if not forced and not any(map(dates.is_date, some[:6])):
            return None
        known = self.hints.known
        found, looks_back = dates.settle_century(text, dates.parse_dates(text), known.looks_back if known else None)
        proof = found.proof
        open_rows = found.open_rows
        day_first = example = None
        if any(proof):
            day_first = proof[0] >= proof[1]
        elif len(open_rows):
            example = text[open_rows[0]].as_py()
            day_first = self.hints.day_first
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

        self.day_first = day_first
        self.open_date = example
        self.looks_back = looks_back
        self.changes["Read a two-digit year as 19.., since 20.. would lie in the future,"] = found.moved_back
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
        if not forced and not lookalikes.are_slips(values[~unread], len(stray), int((~marker).sum())):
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
            is_placeholder = len(examples) == 1 and not cell.matches(examples, "[0-9]").any()
            doubt = len(stray) > _DOUBTFUL_SHARE * len(values) and (forced or not is_placeholder)
            self.notices.append(Notice("unreadable", message, (self.name,), remedies, doubt))
        return True

    def _categories(self, found: Cells, codes: Array) -> pd.Categorical:
        if self.hints.known and self.hints.known_labels is not None:
            self.keeps_case = self.hints.known.keeps_case
            old = found.to_pylist()
            new = labels.match_labels(old, self.hints.known_labels.tolist(), not self.keeps_case)
            changed = np.array([*map(str.__ne__, old, new, strict=True), False])
            self.changes["Matched another spelling to a known label"] = int(changed[codes].sum())
            return self.label_sets.categorical(*labels.relabel(new, codes))
        found, codes, self.keeps_case, notices = settle_case(self.name, found, codes, self.sheet.reading.merge_case)
        self.notices += notices
        return self.label_sets.categorical(found, codes)

    def _remedy(self, kind: Kind) -> Remedy:
        return Remedy(f"Read it as a {kind}", {"kinds": {**self.sheet.reading.kinds, self.name: kind}})


def other_order(day_first: bool | None) -> Remedy:
    """The remedy that reads day and month the other way round."""
    return Remedy(f"Read the {'month' if day_first else 'day'} first", {"day_first": not day_first})
