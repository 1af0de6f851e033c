"""The user's file plus our columns, in which every cell keeps its spelling and its type. It needs no study."""

import re

import numpy as np
import pandas as pd

from ensemble_core.analysis.columns import side_by_side
from ensemble_core.data.reading.cells import spell
from ensemble_core.data.reading.number_formats import NumberFormat
from ensemble_core.data.table import Column
from ensemble_core.export.spreadsheets import guarded_cells, to_csv, to_excel
from ensemble_core.model.new_rows import NewRows
from ensemble_core.wording import count

Typed = tuple[pd.Series, NumberFormat | None]
"""A column's cells for a workbook, and how they are shown."""

_CODE = r"\+\d|0\d|\d{16}"
"""The start of a cell whose spelling no number in Excel would keep: +44, 007, a card's number."""
_WITH_ZONE = r":\d\d.*(?:[Zz]|UTC|GMT|[+-]\d\d:?\d\d)$"
_YEAR_LAST = re.compile(r"\d\d?([./-])\d\d?\1(\d\d(?:\d\d)?)\b")
_TRUTHS = {"TRUE": True, "FALSE": False}


def scored_csv(new: NewRows, answers: pd.DataFrame, separator: str = ",", decimal: str = ".") -> bytes:
    cells = [_as_shown(column, new.formats.get(place), decimal) for place, (_, column) in enumerate(new.cells.items())]
    return to_csv(side_by_side(answers, pd.concat(cells, axis=1)), separator, decimal)


def guard_note(new: NewRows, answers: pd.DataFrame) -> str:
    """What the CSV's guard against formulas touches; empty if nothing."""
    if not (cells := guarded_cells(new.cells) + guarded_cells(answers)):
        return ""
    return (
        f"In the CSV, an apostrophe was put before {count(cells, 'cell')} that a spreadsheet would run as a formula. "
        "An Excel file needs none."
    )


def scored_workbook(new: NewRows, answers: pd.DataFrame) -> bytes:
    table = new.table
    theirs: list[Typed] = [
        _typed(cells, table.frame.iloc[:, place], table.columns[place], table.reading.decimal)
        if table.format in ("text", "arff")
        else (cells, new.formats.get(place))
        for place, (_, cells) in enumerate(new.cells.items())
    ]
    ours: list[Typed] = [
        _labels(cells, table.reading.decimal) if name == "prediction" and cells.dtype.kind != "f" else (cells, None)
        for name, cells in answers.items()
    ]
    frames = (pd.concat([cells for cells, _ in part], axis=1) for part in (ours, theirs))
    formats = [shown for _, shown in (*theirs, *ours)]
    return to_excel({"predictions": side_by_side(*frames)}, {"predictions": formats})


def _as_shown(cells: pd.Series, shown: NumberFormat | None, decimal: str) -> pd.Series:
    """Stored values as their owner sees them: 5 and not 5.0, TRUE, and a postcode with its zero."""
    digits = len(shown) if isinstance(shown, str) and not shown.strip("0") else 0
    if not digits and cells.dtype != object and not (cells.dtype == np.float64 and (cells % 1 == 0).any()):
        return cells

    def spelled(value: object) -> str:
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, int | float):
            return spell(value).zfill(digits).replace(".", decimal)
        return spell(value)

    return cells.astype(object).map(spelled, na_action="ignore")


def _typed(cells: pd.Series, read: pd.Series, column: Column, decimal: str | None) -> Typed:
    """A text file's column, as a spreadsheet would take it."""
    if cells.dtype != "str":
        return cells, None
    if column.kind == "date":
        return _dates(cells, read, column.day_first)
    if column.kind == "number":
        return _numbers(cells, column.decimal or decimal)
    return _labels(cells, decimal)


def _labels(cells: pd.Series, decimal: str | None) -> Typed:
    """Numbers or truth values only if all are, and no two labels such as 1.1 and 1.10 would become one."""
    cells = cells.astype("str")
    labels = pd.Series(cells.dropna().unique())
    labels = labels[labels.str.strip() != ""]
    if labels.isin(list(_TRUTHS)).all():
        return cells.map(_TRUTHS), None
    numbers, _ = _numbers(labels, decimal)
    if numbers.map(type).eq(str).any() or not numbers.is_unique:
        return cells, None
    return _numbers(cells, decimal)


def _numbers(cells: pd.Series, decimal: str | None) -> Typed:
    """Amounts and percentages too, in a format that shows them as they were written. Other cells stay text."""
    texts = cells.str.strip()
    if texts.str.match(_CODE).any():
        return cells, None
    mark, group = (",", r"[. ]") if decimal == "," else (r"\.", "[, ]")
    digits = rf"(?:\d{{1,15}}|\d{{1,3}}(?:{group}\d{{3}}){{1,4}})(?:{mark}\d+)?(?:[eE][-+]?\d\d?)?"
    forms = {"{}": f"-?{digits}", "{}%": f"-?{digits} ?%"}
    for sign in "$€£":
        forms |= {f'"{sign}"{{}}': f"-?[{sign}] ?{digits}", f'{{}} "{sign}"': f"-?{digits} ?[{sign}]"}
    some = texts[texts != ""].head(1_000)
    form = max(forms, key=lambda form: some.str.fullmatch(forms[form]).sum())
    fits = texts.str.fullmatch(forms[form])
    written = texts[fits].str.replace(r"^[$€£] ?| ?[%$€£]$", "", regex=True).str.replace(r"^-[$€£] ?", "-", regex=True)
    plain = written.str.replace(group, "", regex=True).str.replace(",", ".")
    values = plain.astype(float) / (100 if form == "{}%" else 1)

    places = plain.str.replace(r"^[^.]*\.?", "", regex=True).str.len()
    grouped = written.str.contains(group).any()
    shown = None
    even = places.nunique() == 1 and places.max() > 0 and not plain.str.contains("[eE]").any()
    if fits.any() and (form != "{}" or grouped or even):
        shown = form.format(("#,##0" if grouped else "0") + f".{'0' * places.max()}".rstrip("."))
    return cells.astype(object).mask(fits, values), shown


def _dates(cells: pd.Series, read: pd.Series, day_first: bool | None) -> Typed:
    """Shown in the file's own order, so that 01/02 looks the same whichever way it was read."""
    fits = read.notna() & ~cells.str.strip().str.contains(_WITH_ZONE)
    if not fits.any():
        return cells, None
    shown = "yyyy-mm-dd"
    if found := _YEAR_LAST.match(cells[fits].iloc[0].strip()):
        order = ("mm", "dd") if day_first is False else ("dd", "mm")
        shown = f"\\{found[1]}".join((*order, "y" * len(found[2])))
    moments = read[fits].dt
    if (read[fits] != moments.normalize()).any():
        shown += " hh:mm:ss" if moments.second.any() else " hh:mm"
    return cells.astype(object).mask(fits, read.astype(object)), shown
