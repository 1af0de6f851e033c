"""Open a file as the analyst has it, and say what was done to it."""

import csv
import io
from pathlib import Path

import chardet
import pandas as pd

from ensemble_core.data.table import Column, Kind, ReadOptions, Table


def read_table(
    source: bytes | str | Path | pd.DataFrame, options: ReadOptions = ReadOptions(), *, name: str = ""
) -> Table:
    if isinstance(source, pd.DataFrame):
        raw = source.astype("str").rename(columns=str).reset_index(drop=True)
    else:
        data = source if isinstance(source, bytes) else Path(source).read_bytes()
        text = data.decode(chardet.detect(data, prefer_superset=True, max_bytes=len(data))["encoding"] or "utf-8")
        separator = csv.Sniffer().sniff(text[:5000], ",;\t|").delimiter
        raw = pd.read_csv(io.StringIO(text), sep=separator, dtype="str", keep_default_na=False)
    typed, columns = {}, []
    for label, cells in raw.items():
        cells = cells.str.strip()
        cells = cells.mask(cells.isin(["", "?"]))
        numbers = pd.to_numeric(cells, errors="coerce").astype("float64")
        guess: Kind = "identifier" if cells.is_unique else "category"
        kind = options.kinds.get(label, "number" if numbers.count() == cells.count() else guess)
        typed[label] = numbers if kind == "number" else cells.astype("category") if kind == "category" else cells
        columns.append(Column(label, kind, int(typed[label].isna().sum())))
    return Table(name, pd.DataFrame(typed), tuple(columns), options)
