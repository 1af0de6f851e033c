"""How a workbook shows its numbers and dates. Calamine gives only values, and a postcode's zero is in its format."""

import io
import re
import zipfile
from collections import Counter, defaultdict
from xml.etree import ElementTree

NumberFormat = str | int
"""A code such as 00000, or the number of one that is built into Excel."""

_MOST_PART_BYTES = 2_000_000
"""Of a sheet, this is some 50,000 cells from the top. A column has one format as a rule."""
_FIRST_OWN_FORMAT = 164


def column_formats(data: bytes, sheet: str) -> dict[int, NumberFormat]:
    """By column, counted from 0: the commonest format of its numbers. Empty unless the file is a sound .xlsx."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            formats = _style_formats(archive)
            styles = _column_styles(archive, _sheet_path(archive, sheet))
            return {column: formats[style] for column, style in styles.items() if formats[style]}
    except zipfile.BadZipFile, LookupError, ValueError, ElementTree.ParseError:
        return {}


def _part(archive: zipfile.ZipFile, name: str) -> ElementTree.Element:
    with archive.open(name) as part:
        return ElementTree.fromstring(part.read(_MOST_PART_BYTES))


def _sheet_path(archive: zipfile.ZipFile, name: str) -> str:
    sheets = {sheet.get("name"): sheet for sheet in _part(archive, "xl/workbook.xml").iterfind(".//{*}sheet")}
    links = [value for key, value in sheets[name].items() if key.endswith("}id")]
    targets = {link.get("Id"): link.attrib["Target"] for link in _part(archive, "xl/_rels/workbook.xml.rels")}
    target = targets[links[0]]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _style_formats(archive: zipfile.ZipFile) -> list[NumberFormat]:
    """For each style; 0 is the general format."""
    styles = _part(archive, "xl/styles.xml")
    own = {int(each.attrib["numFmtId"]): each.attrib["formatCode"] for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    ids = (int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return [own.get(id, id if id < _FIRST_OWN_FORMAT else 0) for id in ids]


def _column_styles(archive: zipfile.ZipFile, path: str) -> dict[int, int]:
    styles: dict[int, Counter[int]] = defaultdict(Counter)
    with archive.open(path) as part:
        head = part.read(_MOST_PART_BYTES)
    parser: ElementTree.XMLPullParser[ElementTree.Element] = ElementTree.XMLPullParser()
    parser.feed(head)
    elements = (event[-1] for event in parser.read_events())
    cells = (each for each in elements if isinstance(each, ElementTree.Element) and each.tag.endswith("}c"))
    for cell in cells:
        letters = re.match("[A-Z]{1,3}", cell.get("r", ""))
        if letters and len(cell) and cell.get("t", "n") in ("n", "d"):
            styles[column_number(letters[0].encode()) - 1][int(cell.get("s", 0))] += 1
    return {column: counts.most_common(1)[0][0] for column, counts in styles.items()}


def column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
