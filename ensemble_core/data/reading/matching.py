"""Find a known table's columns in a new file."""

from collections import Counter

from ensemble_core.data.reading.cells import is_marker, sample, trim
from ensemble_core.data.reading.clock import is_clock
from ensemble_core.data.reading.dates import is_date
from ensemble_core.data.reading.header import Expected
from ensemble_core.data.reading.numbers import is_amount, is_number
from ensemble_core.data.reading.sheet import Sheet, name_key
from ensemble_core.data.reading.stored import as_text
from ensemble_core.errors import InputError
from ensemble_core.wording import count, quoted


def known_names(sheet: Sheet, expected: Expected) -> tuple[str, ...]:
    """The sheet's column names, spelled as in the known table."""
    if sheet.reading.header_row == 0:
        if expected.table.reading.header_row != 0:
            raise InputError(
                f"The file has no header with the column names {quoted(expected.needed)}. "
                "Put the names above the rows, and try again."
            )
        return _by_position(sheet, expected)
    known = [column.name for column in expected.table.columns]
    exact = set(known) & set(sheet.names)
    spellings = {name_key(name): name for name in known if name not in exact}
    ours = Counter(name_key(name) for name in known if name not in exact)
    theirs = Counter(name_key(name) for name in sheet.names if name not in exact)
    names = tuple(
        spellings[key] if name not in exact and ours[key := name_key(name)] == theirs[key] == 1 else name
        for name in sheet.names
    )
    present = set(names)
    if absent := [name for name in expected.needed if name not in present]:
        raise InputError(
            f"The file lacks {count(len(absent), 'column')} that the model needs: {quoted(absent, 20)}. "
            f"Its columns are {quoted(sheet.names, 20)}. Add or rename columns, and try again."
        )
    return names


def _by_position(sheet: Sheet, expected: Expected) -> tuple[str, ...]:
    """Without a header, a file has all the known columns, all but one, or just the needed ones."""
    known = [column.name for column in expected.table.columns]
    needed = set(expected.needed)
    layouts = [known, [name for name in known if name in needed]]
    if len(sheet.names) == len(known) - 1:
        layouts += [[*known[:place], *known[place + 1 :]] for place, name in enumerate(known) if name not in needed]
    # Layouts that put the needed columns in the same places are one.
    choices = {
        tuple(place for place, name in enumerate(layout) if name in needed): layout
        for layout in layouts
        if len(layout) == len(sheet.names)
    }
    layouts = list(choices.values())
    if len(layouts) > 1:
        samples = [sample(trim(as_text(cells))) for cells in sheet.columns]
        misfits = [sum(_misfits(expected, *pair) for pair in zip(layout, samples, strict=True)) for layout in layouts]
        layouts = [layout for layout, n in zip(layouts, misfits, strict=True) if n == min(misfits)]
    if len(layouts) != 1:
        raise InputError(
            f"The file has no header and {count(len(sheet.names), 'column')}, where the first had {len(known):,}, "
            f"so it is not clear which is which. Add a header with the names {quoted(expected.needed, 20)}."
        )
    return tuple(layouts[0])


def _misfits(expected: Expected, name: str, cells: list[str]) -> int:
    """How many of these cells would be out of place in the known column."""
    known = expected.table.frame[name]
    cells = [cell for cell in cells if cell and not is_marker(cell)]
    if known.dtype == "category":
        return sum(cell not in known.cat.categories for cell in cells)
    if known.dtype == "float64":
        return sum(not (is_amount(cell) or is_clock(cell)) for cell in cells)
    return sum(not is_date(cell) if known.dtype.kind == "M" else is_number(cell) for cell in cells)
