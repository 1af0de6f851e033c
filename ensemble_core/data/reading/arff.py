"""Weka's ARFF files, dense or sparse. SciPy's reader fails on stray spaces and on text attributes."""

import re
from dataclasses import replace

from ensemble_core.data.reading.grid import grid_of
from ensemble_core.data.reading.layout import lay_out
from ensemble_core.data.reading.limits import check_shape
from ensemble_core.data.reading.sheet import Sheet
from ensemble_core.data.table import ReadOptions
from ensemble_core.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_START = re.compile(rb"^[ \t]*+@(?:relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
_COMMENTS = re.compile(rb"(?:\s++|%[^\n]*+)*+")
_PREAMBLE_BYTES = 2**13
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|,)\s*+((?:\d+\s+)?(?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)")
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%]|(?<=\w)%(?=\s*+(?:[,}}]|$)|\S))*+")
"""A percent sign starts a comment, unless it is quoted or ends a value, as in 5%."""
_SPACED_VALUE = re.compile(rf"{_QUOTED}|[^\s,]+")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")


def is_arff(text: bytes) -> bool:
    """A line among the opening comments may lack its mark, so the declarations need not come first."""
    comments = _COMMENTS.match(text)
    start = comments.end() if comments else 0
    return bool(_START.search(text[start : start + _PREAMBLE_BYTES]))


def read_arff(text: bytes, options: ReadOptions) -> Sheet:
    stripped = enumerate(map(_uncommented, text.decode().split("\n")), 1)
    lines = ((number, line) for number, line in stripped if line)
    names: list[str] = []
    declared: list[list[str]] = []
    for number, line in lines:
        if line.lower().startswith("@data") and names:
            break
        if attribute := _ATTRIBUTE.fullmatch(line):
            if attribute[2].lower().startswith("relational"):
                raise InputError(f"Line {number} declares a table within a table. Export the data as CSV.")
            names.append(_unquote(attribute[1]))
            declared.append(_labels(attribute[2]))
    else:
        raise InputError("The ARFF file lacks its @attribute lines or its @data line. Export it again.")

    check_shape(text.count(b"\n"), len(names))
    zeros = [labels[0] if labels else "0" for labels in declared]
    numbers = [number]
    rows = [names]
    for number, line in lines:
        values = _WEIGHT.sub("", line) if line.endswith("}") else line
        numbers.append(number)
        rows.append(_sparse(values, zeros, number) if values.startswith("{") else _values(values, len(names)))
    grid = grid_of("arff", rows, numbers, len(names))
    sheet, kept = lay_out(grid, replace(options, header_row=numbers[0], keep_notes=True), None)
    columns = [
        cells.dictionary_encode() if declared[place] else cells
        for place, cells in zip(kept, sheet.columns, strict=True)
    ]
    return replace(sheet, columns=tuple(columns), reading=replace(options, header_row=None))


def _uncommented(line: str) -> str:
    if "%" in line and (before := _BEFORE_COMMENT.match(line)):
        line = before[0]
    return line.strip()


def _labels(declaration: str) -> list[str]:
    """Those of a nominal attribute, such as {red, green}. Others have none."""
    return _values(declaration.strip("{} "), 2) if declaration.startswith("{") else []


def _unquote(value: str) -> str:
    value = value.strip()
    if not re.fullmatch(_QUOTED, value):
        return value
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t", "r": "\r"}.get(escape[1], escape[1]), value[1:-1])


def _values(line: str, fewest: int) -> list[str]:
    """Commas part the values. If that gives too few, spaces do too."""
    quoted = "'" in line or '"' in line
    values = _VALUE.findall(" " + line) if quoted else line.split(",")
    if len(values) < fewest <= len(spaced := _SPACED_VALUE.findall(line)):
        values = spaced
    return list(map(_unquote, values)) if quoted else values


def _sparse(line: str, zeros: list[str], number: int) -> list[str]:
    """{1 x, 3 y} names the values that are not zero, or not their attribute's first label."""
    row = zeros.copy()
    for entry in filter(None, _VALUE.findall(line.strip("{} "))):
        try:
            position, value = entry.split(maxsplit=1)
            row[int(position)] = _unquote(value)
        except ValueError, IndexError:
            raise InputError(f"Line {number} names a column that the ARFF file lacks. Correct it.") from None
    return row
