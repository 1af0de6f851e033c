"""Reasons for the rows of a scored file or of a list."""

from functools import partial

import streamlit as st

from ensemble_core.arrays import Array, Outputs
from ensemble_core.engine.study import Study
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.new_rows import NewRows
from ensemble_core.model.reasons import Reasons, explained_outputs
from ensemble_core.server.explaining import reasons_of
from ensemble_core.ui import state
from ensemble_core.ui.waiting import awaited

_COUNTS = (0, 1, 2, 3, 5, 10)


def pick_reasons(key: str, usual: int) -> int:
    """How many to give for each row."""
    st.segmented_control(
        "Reasons for each row",
        _COUNTS,
        format_func=lambda count: str(count or "None"),
        required=True,
        help="The columns that moved each row's answer most. On many rows this takes a while.",
        **state.kept(key, usual, _COUNTS),
    )
    return int(state.recall(key, usual, _COUNTS))


def reasons_for(
    study: Study, model: FittedModel, new: NewRows, outputs: Outputs, rows: Array, most: int, about: int | None = None
) -> Reasons | None:
    """None if none are wanted, or until they are found."""
    if not most or not len(rows):
        return None
    outputs_explained = explained_outputs(model.schema, model.answers(outputs), about)
    finding = partial(reasons_of, state.workspace(), study, model, new, rows, outputs_explained, most)
    return awaited(finding, "The reasons are on their way. A download made now has none.")
