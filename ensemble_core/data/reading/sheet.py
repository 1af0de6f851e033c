"""What every format is turned into before its columns get their kinds."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import PADDING, Cells
from ensemble_core.data.reading.number_formats import NumberFormat
from ensemble_core.data.table import Format, ReadOptions
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice, Remedy
from ensemble_core.wording import count, listed, quote

SHOWN_ROWS = 50
"""Of the rows that are left out for one reason, so many are kept to be shown."""
_MOST_TYPED_LINES = 100_000


@dataclass(frozen=True, eq=False)
class Sheet:
    """Named columns of data rows: text as it was typed, or values as the file stored them."""

    format: Format
    names: tuple[str, ...]
    columns: tuple[Cells, ...]
    lines: Array
    """Where each row is in the file, counted from 1."""
    reading: ReadOptions
    notices: tuple[Notice, ...] = ()
    sheets: tuple[str, ...] = ()
    left_out: dict[int, tuple[str, ...]] = field(default_factory=dict)
    """The cells of rows that are not data, by line."""
    header: tuple[str, ...] = ()
    """The names as the file has them, where some may be blank or the same."""
    values: dict[int, Array] = field(default_factory=dict)
    """Of a workbook to score, by column: the cells that `columns` has as text, in their own types."""
    formats: dict[int, NumberFormat] = field(default_factory=dict)
    """Of a workbook to score, by column."""


def keep_remedy(options: ReadOptions, lines: Array) -> Remedy:
    """The remedy that brings back the rows on these lines."""
    label = "Keep this row" if len(lines) == 1 else "Keep these rows"
    return Remedy(label, {"keep_rows": (*options.keep_rows, *lines.tolist())})


def parse_lines(typed: str) -> tuple[int, ...]:
    """Line numbers as people list them: 12, 40-45."""
    lines: set[int] = set()
    for part in re.sub(r"\s*[-–]\s*", "-", typed).replace(",", " ").replace(";", " ").split():
        span = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
        if not span or not (numbers := range(int(span[1]), int(span[2] or span[1]) + 1)):
            raise InputError(f"{quote(part)} is not a line number. Write them as in 12, 40-45.")
        if len(lines) + len(numbers) > _MOST_TYPED_LINES:
            raise InputError(f"That is more than {_MOST_TYPED_LINES:,} lines. Remove them from the file itself.")
        lines.update(numbers)
    return tuple(sorted(lines))


def tidy_name(name: str) -> str:
    """A column's name on one line, without padding."""
    return unicodedata.normalize("NFC", " ".join(name.strip(PADDING).splitlines()))


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, spacing, and the apostrophe that keeps =x from being run."""
    return " ".join(tidy_name(name).removeprefix("'").casefold().replace("_", " ").split())


def name_columns(header: Sequence[str]) -> tuple[tuple[str, ...], list[Notice]]:
    """Give every column a name of its own. A name that is already unique is never changed."""
    tidied = [tidy_name(name) for name in header]
    taken = set(tidied)
    copies: dict[str, int] = {}
    names = []
    renamed = {}
    for position, name in enumerate(tidied, 1):
        if name and name not in copies:
            copies[name] = 1
            names.append(name)
            continue
        stem = new = name or f"column_{position}"
        while new in taken:
            copies[stem] = copies.get(stem, 1) + 1
            new = f"{stem}_{copies[stem]}"
        taken.add(new)
        names.append(new)
        renamed[new] = f"{quote(new)} ({f'another {quote(name)}' if name else 'no name'})"

    notices = []
    if trimmed := tuple(new for new, old in zip(names, header, strict=True) if old != old.strip(PADDING)):
        message = f"Removed the spaces around {count(len(trimmed), 'column name')}."
        notices.append(Notice("spaces", message, trimmed))
    if renamed:
        message = f"Gave {count(len(renamed), 'column')} a new name: {listed(list(renamed.values()))}."
        notices.append(Notice("renamed", message, tuple(renamed)))
    return tuple(names), notices
