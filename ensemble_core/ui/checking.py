"""Checking a later file in the dashboard."""

import streamlit as st

from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method
from ensemble_core.model.check import Check
from ensemble_core.server import checking
from ensemble_core.server.predicting import NewFile
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import charts, decision, state, widgets
from ensemble_core.ui.new_file import pick_file, scored
from ensemble_core.ui.text import callout, grid, heading, key_figures, note, say
from ensemble_core.views.predict import later_file
from ensemble_core.wording import count

_SHIFTS_DRAWN = 4
_SHIFTS_LISTED = 50


def checking_view(space: Workspace, study: Study, method: Method) -> None:
    target = study.task.options.target
    heading("Does it still work?", f"Bring a later file, or a test file. With “{target}” in it, it is scored too.")
    if (file := pick_file(space, study)) is None:
        return
    if len(checking.later(file, study).y):
        scored(file, study, method, "Score the file")
    check = checking.checked(file, study, method)
    if check.own:
        _verdict(check)
    key_figures(*later_file.key_figures(check))
    if check.notes:
        callout(*check.notes)
    if check.own:
        _scores(space, file, study, check)
    _shifts(check)


def _verdict(check: Check) -> None:
    label = check.method.label
    if check.held_up:
        callout(f"{label} does no worse here than in the study, allowing for luck.", tone="good", title="It held up")
    else:
        advice = f"{label} does worse here than luck explains. Run a new study that includes recent rows."
        callout(advice, tone="warning", title="It did not hold up")


def _scores(space: Workspace, file: NewFile, study: Study, check: Check) -> None:
    with st.container(border=True):
        try:
            every = checking.every_method_checked(space, file, study, check.method)
        except InputError as error:
            callout(str(error), tone="error")
            every = None
        shown = every if every and every.own else check
        heading("Is the score where it should be?", later_file.ranking(shown, study.baseline) if shown is every else "")
        charts.plot(later_file.score_figure(shown), "check")
        if failures := [each for each in shown.notes if each not in check.notes]:
            callout(*failures, tone="warning")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            decision.pick_metric(study)
            if every is None:
                ask = state.action(checking.ask_for_every_method, space, file, study)
                st.button("Try every method", "check_every", on_click=ask, disabled=space.busy)
            widgets.download(shown.table().reset_index(), "check")


def _shifts(check: Check) -> None:
    if not check.shifted:
        return
    heading("What has shifted?", "The largest shift comes first.")
    drawn = check.shifted[:_SHIFTS_DRAWN]
    for place, shift in enumerate(drawn):
        if place % 2 == 0:
            sides = st.columns(min(len(drawn), 2))
        with sides[place % 2], st.container(border=True):
            say(shift.message)
            charts.plot(later_file.shift_figure(shift), f"shift_{place}")
    if others := check.shifted[_SHIFTS_DRAWN:]:
        grid(["Also shifted"], [[shift.message] for shift in others[:_SHIFTS_LISTED]])
    if len(others) > _SHIFTS_LISTED:
        note(f"And {count(len(others) - _SHIFTS_LISTED, 'more column')}.")
