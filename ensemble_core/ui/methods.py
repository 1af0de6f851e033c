"""The Methods page's presets, base learners and folds, all drawn from the methods' declarations."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from ensemble_core.engine.selection import preset_of
from ensemble_core.engine.study import new_study
from ensemble_core.engine.widening import USUAL_BUDGET, widening_blend
from ensemble_core.errors import InputError
from ensemble_core.methods.catalog import PRESETS, SPECS, expand
from ensemble_core.methods.ids import as_base
from ensemble_core.server.setup import Setup
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import state, widgets
from ensemble_core.ui.choosing import is_regression, suited_specs, swap
from ensemble_core.ui.text import callout, note
from ensemble_core.wording import count, duration, listed

_SAMPLE_ROWS = 10_000
_BUDGETS = (15, 30, 60, 120, 300, 600, 1800, 3600, 4 * 3600)


def _take_preset(space: Workspace, name: str | None) -> None:
    if name:
        space.redesign(methods=expand(name, is_regression(space)))


def run_bar(space: Workspace) -> None:
    """The presets, Run, and how long that will take. It stays in sight while the page scrolls."""
    task, design, wanted = space.setup.task, space.setup.design, space.setup.wanted
    assert task
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", border=True, key="run_bar"):
        shown = state.bound("preset", preset_of(design.methods, task), partial(_take_preset, space))
        st.segmented_control("Preset", list(PRESETS), label_visibility="collapsed", **shown)
        if wanted and widening_blend(wanted):
            _budget(space)
        run = state.action(space.start, then="results")
        idle = space.busy or not design.methods or wanted is None
        st.button("Run", "run", on_click=run, disabled=idle, type="primary", icon=":material/play_arrow:", width=140)
        if wanted is None:
            callout(_problem(space.setup), tone="error")
        elif not design.methods:
            note("Choose a method below.")
        else:
            seconds, _ = space.outlook()
            left = f"roughly {duration(max(round(seconds), 1))} to run" if seconds else "all run already"
            note(f"{count(len(design.methods), 'method')}, compared with guessing; {left}.")


def _budget(space: Workspace) -> None:
    chosen = space.setup.design.budget or USUAL_BUDGET
    longest = space.server.hosting.budget.run_seconds / len(space.server.pool.workers)
    choices = sorted({chosen, *(seconds for seconds in _BUDGETS if seconds <= longest)})
    st.selectbox(
        "Time budget",
        choices,
        format_func=lambda seconds: f"Up to {duration(seconds)}",
        label_visibility="collapsed",
        width=150,
        **state.bound("budget", chosen, lambda seconds: space.redesign(budget=seconds)),
    )


def warnings(space: Workspace) -> None:
    """What was set aside, what a budget is for, what will be slow, and what failed."""
    task = space.setup.task
    assert task
    if preset_of(space.setup.design.methods, task) is None and (unsuited := space.setup.unsuited):
        names = listed(SPECS[id].label if id in SPECS else id for id in unsuited)
        note(f"Set aside until the target suits them again: {names}.")
    if space.setup.wanted and widening_blend(space.setup.wanted):
        note("Best runs Standard, then adds members to the blend until the time is up. Stop keeps the blend so far.")
    _, warning = space.outlook()
    if warning:
        callout(warning, tone="warning")
        if len(task.y) > _SAMPLE_ROWS:
            st.button(
                f"Use a random sample of {_SAMPLE_ROWS:,} rows",
                "sample",
                on_click=state.action(space.choose, sample_rows=_SAMPLE_ROWS),
            )
    widgets.show_failures(space.study)


def _problem(setup: Setup) -> str:
    """Why these choices make no study; empty if they do."""
    assert setup.task
    try:
        new_study(setup.task, setup.design)
    except InputError as error:
        return str(error)
    return ""


def _take_ids(space: Workspace, ids: Iterable[str]) -> None:
    """A faulty id is refused where it was typed. Removing one is always allowed."""
    methods = tuple(dict.fromkeys(id.strip().lower() for id in ids))
    adds = not set(methods) <= set(space.setup.design.methods)
    if adds and (problem := _problem(space.setup.with_design(methods=methods))):
        raise InputError(problem)
    space.redesign(methods=methods)


def learners(space: Workspace) -> None:
    specs, chosen = suited_specs(space, "learner"), space.setup.design.methods
    names = [spec.name for spec in specs]
    shown = state.bound("learners", [name for name in names if name in chosen], partial(swap, space, names))
    explained = "\n\n".join(f"**{spec.label}.** {spec.summary}" for spec in specs)
    st.pills(
        "Click to add or remove",
        names,
        selection_mode="multi",
        format_func=lambda n: SPECS[n].label,
        help=explained,
        **shown,
    )


def design_form(space: Workspace) -> None:
    design, hosting, task = space.setup.design, space.server.hosting, space.setup.task
    fields = (
        (
            "folds",
            "Folds",
            2,
            hosting.folds,
            "The rows are split into this many parts. Each is predicted from the others.",
        ),
        (
            "repeats",
            "Repeats",
            1,
            1 if task and task.time else hosting.repeats,
            "How many times the rows are shuffled and the test is run.",
        ),
        ("seed", "Seed", 0, 2**31, "The same seed gives the same folds and the same numbers."),
        (
            "members",
            "Members of every ensemble",
            1,
            min(hosting.members, 2000),
            "Leave it empty for each method's own default.",
        ),
    )
    for column, (name, label, low, high, help) in zip(st.columns(4), fields, strict=True):
        value = getattr(design, name)
        shown = state.bound(name, value, lambda new, name=name: space.redesign(**{name: new}))  # type: ignore[misc]
        if name == "members":
            shown |= {"value": None, "placeholder": "Automatic"}
        column.number_input(label, low, max(high, value or 0), help=help, **shown)
    if space.setup.wanted and (methods := space.setup.wanted.methods[1:]):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            families = [spec.name for spec in suited_specs(space, "family") if spec.idea != "single"]
            keywords = state.kept("nest_family", families[0], families)
            family = st.selectbox(
                "Build a family", families, format_func=lambda n: SPECS[n].label, width=220, **keywords
            )
            base = widgets.pick_method("nest_base", methods, label="over a method of the study")
            nested = (*design.methods, f"{family}:{as_base(base.id)}")
            st.button("Add", "nest", on_click=state.action(_take_ids, space, nested))
    shown = state.bound("ids", list(design.methods), partial(_take_ids, space))
    explained = "Remove any, or type an id such as `stacking:knn+random_forest` or `knn@neighbours=15`."
    st.multiselect("Every method in the study", design.methods, accept_new_options=True, help=explained, **shown)
