"""What a model expects of a table, and new rows read that way."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.reading import Source, read_like
from ensemble_core.data.reading.cells import is_marker
from ensemble_core.data.reading.column import INFINITE
from ensemble_core.data.reading.number_formats import NumberFormat
from ensemble_core.data.schema import label_of, matrix
from ensemble_core.data.table import ReadOptions, Table
from ensemble_core.data.task import Feature, Task, texts_of
from ensemble_core.data.text import Texts
from ensemble_core.errors import InputError
from ensemble_core.wording import listed, quoted

_WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d{0,14}")


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns that a model reads and the answers that it gives. It holds no rows."""

    table: Table
    """The study's, emptied: what is left is each column's kind and labels, and how it was written."""
    features: tuple[Feature, ...]
    target: str
    classes: tuple[str, ...]
    spellings: tuple[str, ...]
    """The classes as the file wrote them: +1 or 1.0, where the class is 1."""
    labels: Array
    """The classes in the user's own types, which need not be text."""
    positive: int | None

    @classmethod
    def of(cls, task: Task, labels: tuple[Any, ...] = ()) -> Schema:
        """`labels` are the classes as a data frame had them."""
        no_rows = task.table.frame.iloc[:0].copy()
        columns = tuple(replace(column, spellings=()) for column in task.table.columns)
        table = replace(task.table, frame=no_rows, columns=columns, notices=(), lines=np.empty(0, int), left_out={})
        return cls(
            table,
            task.features,
            task.options.target,
            task.classes,
            _spellings(task),
            _labels(task, labels),
            task.positive,
        )

    @property
    def used(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(feature.column for feature in self.features))

    @property
    def layouts(self) -> tuple[tuple[str, ...], ...]:
        """The columns that rows without names may have: the table's without the target, those used, or all."""
        names = tuple(column.name for column in self.table.columns)
        return tuple(name for name in names if name != self.target), self.used, names


@dataclass(frozen=True, eq=False)
class NewRows:
    table: Table
    cells: pd.DataFrame
    """As the file has them."""
    formats: dict[int, NumberFormat]
    """By column, how a workbook shows them."""
    x: Array
    texts: dict[int, Texts]
    """For each text feature, what its codes in `x` stand for. The codes mean nothing in any other matrix."""
    notes: tuple[str, ...]

    @cached_property
    def blank(self) -> Array:
        """Whether each row has no value in any column that the model reads."""
        return np.asarray(np.isnan(self.x).all(axis=1))

    @cached_property
    def nbytes(self) -> int:
        return int(self.x.nbytes + sum(frame.memory_usage(deep=True).sum() for frame in (self.table.frame, self.cells)))

    def take(self, rows: Array) -> NewRows:
        """Only these rows, in this order."""
        table = replace(self.table, frame=self.table.frame.iloc[rows].reset_index(drop=True))
        return replace(self, table=table, cells=self.cells.iloc[rows].reset_index(drop=True), x=self.x[rows])


def read_new(schema: Schema, source: Source, options: ReadOptions = ReadOptions(), name: str = "") -> NewRows:
    """Rows to score, read as the study's table was, with notes on whatever could not be."""
    table, (cells, formats) = read_like(source, schema.table, schema.used, options, name=name)
    x, unseen = matrix(table.frame, schema.features)
    notes = []
    if unseen:
        counts = listed(f"{count:,} in “{column}”" for column, count in unseen.items())
        notes.append(f"Values that the study never saw are treated as blanks: {counts}.")
    used = set(schema.used)
    if empty := [column.name for column in table.columns if column.name in used and column.missing == len(x)]:
        for column in empty:
            _refuse_words(column, cells.iloc[:, table.frame.columns.get_loc(column)], table.reading.missing)
        named = listed(f"“{column}”" for column in empty)
        notes.append(f"No row has a value for {named}, so the predictions may be worse than the study's.")
    return NewRows(
        table,
        cells,
        formats,
        x,
        texts_of(table.frame, schema.features, x),
        (*notes, *(notice.message for notice in table.notices)),
    )


def _refuse_words(column: str, written: pd.Series, missing: tuple[str, ...]) -> None:
    """For a column in which nothing could be read. One word may stand for "unknown"; several are other data."""
    texts = written.dropna().astype("str").str.strip().unique()
    blanks = {"", *missing}
    words = [text for text in texts if not (text in blanks or is_marker(text) or text.lower() in INFINITE)]
    if len(words) > 1:
        raise InputError(
            f"No cell of “{column}” can be read as it was in the study: it holds {quoted(words, 3)}. "
            "Check that the names stand over the right columns, or empty this one."
        )


def _spellings(task: Task) -> tuple[str, ...]:
    """The classes as the file wrote them."""
    target = next(column for column in task.table.columns if column.name == task.options.target)
    written = {label_of(value): text for value, text in target.spellings}
    return tuple(written.get(label, label) for label in task.classes)


def _labels(task: Task, given: tuple[Any, ...]) -> Array:
    """As the user's data frame had them or, for a file, as pandas would read them."""
    labels: Any = np.array(task.classes, object)
    if given:
        labels = pd.Series(given, dtype=object).infer_objects()
    elif {label.lower() for label in task.classes} == {"true", "false"}:
        labels = [label.lower() == "true" for label in task.classes]
    elif task.table.frame[task.options.target].dtype.kind == "f" or (
        task.table.format != "frame" and all(map(_WHOLE_NUMBER.fullmatch, task.classes))
    ):
        labels = pd.to_numeric(labels)
    return np.asarray(labels)
