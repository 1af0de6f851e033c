"""Quotation marks that open a value and would swallow the rows below it."""

import csv
import io
import re
from functools import cached_property
from itertools import islice

from ensemble_core.data.reading.header import HEAD_ROWS, holds_labels, holds_values, is_word

_LINES_JUDGED = 20


def drop_stray_quotes(text: bytes, separator: str) -> tuple[bytes, list[int]]:
    """The text without its stray opening marks, and the lines that had one.

    A quoted value may run over several lines. Its mark is stray if no other closes it at the end of a value,
    or if the lines that it would take in are themselves rows of the table.
    """
    mark = re.escape(separator).encode()
    # The csv module and Arrow both end a quotation at its second mark, and read on to the separator.
    on_one_line = rb'(?: *+"(?:[^"\n]++|"")*+"|(?! *+"))[^%b\n]*+[%b\n]' % (mark, mark)
    up_to_opening = re.compile(rb'(?:%b)*+ *+"' % on_one_line)
    up_to_closing = re.compile(rb'(?:[^"]++|"")*+" *?(?:[%b\n]|\Z)' % mark)
    text += b"" if text.endswith(b"\n") else b"\n"
    usual = _UsualRows(text, separator)
    pieces = []
    lines = []
    position = copied = 0
    line = 1
    while opening := up_to_opening.match(text, position):
        position = opening.end()
        closing = up_to_closing.match(text, position)
        if closing and not usual.are_swallowed(position, closing.end()):
            position = closing.end()
            continue
        pieces.append(text[copied : position - 1])
        line += pieces[-1].count(b"\n")
        lines.append(line)
        copied = position
    return b"".join([*pieces, text[copied:]]), list(dict.fromkeys(lines))


class _UsualRows:
    """What the first rows look like, to compare doubtful lines with."""

    def __init__(self, text: bytes, separator: str) -> None:
        self.text = text
        self.separator = separator

    def split(self, line: bytes) -> list[str]:
        decoded = line.decode(errors="replace")
        if '"' not in decoded and self.separator != " ":
            return decoded.split(self.separator)
        try:
            return next(csv.reader([decoded], delimiter=self.separator, skipinitialspace=True))
        except csv.Error:  # a value too long to compare
            return []

    @cached_property
    def head(self) -> list[list[str]]:
        return [self.split(line.rstrip(b"\n")) for line in islice(io.BytesIO(self.text), HEAD_ROWS)]

    def are_swallowed(self, start: int, stop: int) -> bool:
        """Whether the lines of a quoted value are whole rows, with numbers and labels where other rows have them."""
        text = self.text
        before = text[text.rfind(b"\n", 0, start) + 1 : start - 1]
        closing = text.rfind(b'"', start, stop)
        unquoted = text[start:closing] + text[closing + 1 : text.find(b"\n", closing)]
        first, *others = unquoted.split(b"\n", _LINES_JUDGED + 1)[: _LINES_JUDGED + 1]
        opening = self.split(before + first)
        rows = [self.split(line) for line in others if line.strip()]
        whole = [row for row in rows if len(row) == len(opening) > 1]
        if len(whole) <= len(rows) / 2:
            return False
        known = [row for row in self.head if len(row) == len(opening) and row not in whole]
        columns = list(zip(opening, *known, strict=True))
        fitting = [row for row in whole if sum(map(_misfits, row, columns, strict=True)) < len(row) / 3]
        return bool(known) and len(fitting) > len(rows) / 2


def _misfits(cell: str, column: tuple[str, ...]) -> bool:
    """A word among numbers, or a new label where a few labels recur."""
    if holds_values(column[:_LINES_JUDGED]):
        return is_word(cell.strip())
    return cell.strip() not in map(str.strip, column) and holds_labels(column)
