"""One case at a time: change its values, and see the answer move."""

from functools import partial

import streamlit as st

from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.model.fitted import FittedModel
from ensemble_core.server.explaining import explainer_of, what_if_of
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import charts, state, widgets
from ensemble_core.ui.case_form import Form, draw_controls, pick_start
from ensemble_core.ui.new_file import coverage, pick_coverage
from ensemble_core.ui.text import callout, heading, key_figures, note
from ensemble_core.ui.waiting import awaited, fitted_model
from ensemble_core.views.predict.case import curves_chart, reasons_chart
from ensemble_core.views.view import Chart

_SHOWN_COLUMNS = 8
_MOST_COLUMNS = 64
"""More controls than this would make every click slow."""
_ITS_OWN = "Its predicted class"
_MEANWHILE = "The answer will appear here."


def what_if_view(space: Workspace, study: Study, method: Method) -> None:
    heading("What if one case were different?")
    model = fitted_model(study, method, "Try a case", "try_case")
    explainer = model and awaited(partial(explainer_of, space, study, model), _MEANWHILE)
    if not (model and explainer):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        form = pick_start(space, study)
        about = _pick_output(study)
    controls, answer = st.columns([2, 3], gap="medium")
    with controls, st.container(border=True):
        draw_controls(form, model.schema, explainer.leading[:_SHOWN_COLUMNS], across=2)
        if others := explainer.leading[_SHOWN_COLUMNS:_MOST_COLUMNS]:
            widgets.panel("The other columns", "case_others", partial(_other_columns, form, model, others))
    with answer:
        answering = partial(what_if_of, space, study, model, explainer, form.start, form.changes, coverage(), about)
        if not (found := awaited(answering, _MEANWHILE)):
            return
        key_figures(*found.figures())
        if found.caution:
            callout(found.caution, tone="warning")
        _show(reasons_chart(found), "case_reasons")
    if found.curves:
        _show(curves_chart(found), "case_curves")


def _show(chart: Chart, id: str) -> None:
    charts.show_finding(chart)
    charts.draw(chart, id)


def _pick_output(study: Study) -> int | None:
    """With many classes, the one that the charts speak of. A number gets the choice of a range instead."""
    classes = study.task.classes
    if not classes:
        pick_coverage()
    if len(classes) <= 2:
        return None
    choices = range(-1, len(classes))
    names = [*classes, _ITS_OWN]
    keywords = state.kept("case_class", -1, choices)
    about = st.selectbox("Show the chance of", choices, format_func=names.__getitem__, width=240, **keywords)
    return None if about < 0 else about


def _other_columns(form: Form, model: FittedModel, names: tuple[str, ...]) -> None:
    draw_controls(form, model.schema, names, across=2)
    if len(model.schema.used) > _MOST_COLUMNS:
        note(
            f"These are the {_MOST_COLUMNS} columns that matter most. The rest keep the values that they started with."
        )
