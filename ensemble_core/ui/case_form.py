"""The form for one case: where its values come from, and a control for each."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ensemble_core.data.reading.cells import spell
from ensemble_core.data.schema import label_of
from ensemble_core.data.table import Column
from ensemble_core.data.task import Feature
from ensemble_core.engine.study import Study
from ensemble_core.model.cases import Values, first_features, read_case, row_values, typical_values
from ensemble_core.model.new_rows import Schema
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import state
from ensemble_core.ui.text import literal

_TYPICAL = "A typical row"
_STEPS = 20
"""A number's buttons cross its span in at least this many clicks."""
_MOST_LETTERS = 10_000


@dataclass(frozen=True, eq=False)
class Form:
    """The values that a case started from, and what the user has made of them."""

    origin: Hashable
    start: Values
    changes: dict[str, Any]

    def change(self, schema: Schema, column: str, value: Any) -> None:
        read_case(schema, self.start, {column: value})  # refuses what cannot be read
        self.changes[column] = value


def pick_start(space: Workspace, study: Study) -> Form:
    """Another start gives a fresh form."""
    frames = {"A row of your table": study.task.table.frame}
    if file := space.kept.get("new_file"):
        file.follow(study)
        frames |= {"A row of the new file": file.rows.table.frame} if file.rows else {}
    sources = [_TYPICAL, *frames]
    source = st.selectbox("Start from", sources, width=210, **state.kept("case_source", _TYPICAL, sources))
    if source == _TYPICAL:
        start = state.computed(_typical_values, study)
    else:
        rows = range(1, len(frames[source]) + 1)
        explained = "Counted from 1, without the header."
        row = st.number_input("Row", 1, rows[-1], help=explained, width=150, **state.kept("case_row", 1, rows))
        start = row_values(frames[source], study.task.used, row)
    origin = (study.task.digest, *start.items())
    form: Form | None = space.kept.get("case")
    if form is None or form.origin != origin:
        form = space.kept["case"] = Form(origin, start, {})
    st.button("Undo changes", "undo_case", on_click=state.action(form.changes.clear), disabled=not form.changes)
    return form


def _typical_values(study: Study) -> Values:
    return typical_values(study.task)


def draw_controls(form: Form, schema: Schema, names: Sequence[str], across: int) -> None:
    """For these columns, so many side by side."""
    features = first_features(schema.features)
    columns = {column.name: (place, column) for place, column in enumerate(schema.table.columns)}
    for first in range(0, len(names), across):
        for name, cell in zip(names[first:], st.columns(across, vertical_alignment="bottom"), strict=False):
            place, column = columns[name]
            value = form.changes.get(name, form.start[name])
            with cell:
                _control(f"case_{place}", column, features[name], value, partial(form.change, schema, name))


def _control(key: str, column: Column, feature: Feature, value: Any, change: partial[None]) -> None:
    label = literal(column.name)
    if feature.levels:
        shown = None if value is None else label_of(value)
        labels = list(dict.fromkeys(filter(None, [*feature.levels, shown])))
        st.selectbox(label, labels, None, placeholder="(blank)", **state.bound(key, shown, change))
    elif feature.text or feature.part:
        written = "" if pd.isna(value) else spell(value)[:_MOST_LETTERS]
        st.text_input(label, max_chars=_MOST_LETTERS, placeholder="(blank)", **state.bound(key, written, change))
    else:
        keywords = state.bound(key, None if value is None else float(value), change)
        st.number_input(label, value=None, step=_step(column), format="%.10g", placeholder="(blank)", **keywords)


def _step(column: Column) -> float:
    """A power of ten, and a whole number if the column's extremes are."""
    low, high = column.span or (0.0, 0.0)
    step = 10.0 ** math.floor(math.log10((high - low) / _STEPS)) if high > low else 1.0
    return max(step, 1.0) if high - low > 1 and float(low).is_integer() and float(high).is_integer() else step
