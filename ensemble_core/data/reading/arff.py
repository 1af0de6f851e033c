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
_START = re.compile(rb"(?:\s++|%[^\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|,)\s*+((?:\d+\s+)?(?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")


def is_arff(text: bytes) -> bool:
    return bool(_START.match(text))


def read_arff(text: bytes, options: ReadOptions) -> Sheet:
    stripped = enumerate((line.strip() for line in text.decode().split("\n")), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    names: list[str] = []
    zeros: list[str] = []
    for number, line in lines:
        if line.lower().startswith("@data") and names:
            break
        if attribute := _ATTRIBUTE.fullmatch(line):
            if attribute[2].lower().startswith("relational"):
                raise InputError(f"Line {number} declares a table within a table. Export the data as CSV.")
            names.append(_unquote(attribute[1]))
            zeros.append(_values(attribute[2].strip("{}"))[0] if attribute[2].startswith("{") else "0")
    else:
        raise InputError("The ARFF file lacks its @attribute lines or its @data line. Export it again.")

    check_shape(text.count(b"\n"), len(names))
    numbers, rows = [number], [names]
    for number, line in lines:
        values = _WEIGHT.sub("", line) if line.endswith("}") else line
        numbers.append(number)
        rows.append(_sparse(values, zeros, number) if values.startswith("{") else _values(values))
    grid = grid_of("arff", rows, numbers, len(names))
    sheet, _ = lay_out(grid, replace(options, header_row=numbers[0], keep_notes=True), None)
    return replace(sheet, reading=replace(options, header_row=None))


def _unquote(value: str) -> str:
    value = value.strip()
    if not re.fullmatch(_QUOTED, value):
        return value
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t", "r": "\r"}.get(escape[1], escape[1]), value[1:-1])


def _values(line: str) -> list[str]:
    if "'" in line or '"' in line:
        return [_unquote(value) for value in _VALUE.findall(" " + line)]
    return line.split("," if "," in line else "\t")


def _sparse(line: str, zeros: list[str], number: int) -> list[str]:
    """{1 x, 3 y} names the values that are not zero, or not their attribute's first label."""
    row = zeros.copy()
    for entry in filter(None, _VALUE.findall(line.strip("{} "))):
        try:
            position, value = entry.split(maxsplit=1)
            row[int(position)] = _unquote(value)
        except (ValueError, IndexError):
            raise InputError(f"Line {number} names a column that the ARFF file lacks. Correct it.") from None
    return row
