"""Choosing the tables, their targets and one design."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from ensemble_core.data.samples import SAMPLES
from ensemble_core.data.task import Task
from ensemble_core.errors import InputError
from ensemble_core.methods.catalog import PRESETS, expand
from ensemble_core.methods.ids import resolve
from ensemble_core.metrics import CLASS_METRICS
from ensemble_core.server.many_tables import CLASSIC, ManyTables
from ensemble_core.server.setup import Setup
from ensemble_core.server.workspace import Workspace
from ensemble_core.stats.ranks import fewest_tables
from ensemble_core.ui import state, widgets
from ensemble_core.ui.text import callout, heading, literal, note, say
from ensemble_core.wording import count, duration, listed

_CHOICES = {"Trees and their ensembles": CLASSIC, **{name: PRESETS[name] for name in ("Quick", "Standard")}}
_FROM_METHODS_PAGE = "As on the Methods page"


def choose_tables(space: Workspace) -> None:
    many = space.many
    heading("Which tables?", "Upload several files, or a saved comparison. Then check what each one predicts.")
    uploading = state.uploading_all("many", many.add_files)
    st.file_uploader("Your own files", accept_multiple_files=True, label_visibility="collapsed", **uploading)
    titles = {sample.name: sample.title for sample in SAMPLES}
    ticked = state.bound("many_samples", [name for name in titles if name in many.setups], partial(_tick, many))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.pills(
            "Or tick samples", list(titles), selection_mode="multi", format_func=titles.__getitem__, wrap=True, **ticked
        )
        st.button("All samples", "many_all_samples", on_click=state.action(_tick, many, list(titles)), type="tertiary")
    if many.setups:
        with st.container(border=True, gap="small"):
            for place, (name, setup) in enumerate(many.setups.items()):
                _table_row(many, place, name, setup)
            with st.popover("Start afresh…", type="tertiary", icon=":material/delete:", key="many_clear"):
                say("Remove all the tables, and this comparison's results?")
                st.button("Remove them", "many_clear_confirmed", on_click=state.action(many.clear), type="primary")


def choose_design(space: Workspace) -> None:
    many = space.many
    hosting = space.server.hosting
    heading("Which methods?")
    choices = [*_CHOICES, *([_FROM_METHODS_PAGE] if space.setup.task else [])]
    current = next((name for name, ids in _CHOICES.items() if set(ids) == set(many.design.methods)), None)
    if current is None and space.setup.task and many.design == space.setup.chosen_design:
        current = _FROM_METHODS_PAGE
    preset = state.bound("many_preset", current, partial(_take_choice, space))
    st.segmented_control("Preset", choices, label_visibility="collapsed", wrap=True, **preset)
    with st.container(horizontal=True, vertical_alignment="top"):
        labels = _labels(many)
        chosen = state.bound("many_methods", list(many.design.methods), partial(_choose_methods, many))
        st.multiselect(
            "Methods",
            list(labels),
            format_func=lambda id: labels.get(id, id),
            wrap=True,
            accept_new_options=True,
            help="Pick more, or type an id such as `bagging:knn`.",
            **chosen,
        )
        for name, least, most in (("folds", 2, hosting.folds), ("repeats", 1, hosting.repeats)):
            value = getattr(many.design, name)
            shown = state.bound(f"many_{name}", value, partial(_set, many, name))
            st.number_input(name.title(), least, max(most, value), width=130, **shown)


def run_bar(space: Workspace) -> None:
    many = space.many
    try:
        wanted = many.wanted()
    except InputError as error:
        callout(str(error), tone="warning")
        return
    seconds = sum(wanted.forecast(wanted.plan()).values()) if not space.busy else 0
    tables = len(wanted.studies)
    needed = fewest_tables(max(len(wanted.methods), 2))
    summary = f"{count(len(wanted.methods), 'method')} on {count(tables, 'table')}"
    summary += f": roughly {duration(max(seconds / len(space.server.pool.workers), 1))}." if seconds else "."
    if tables < needed:
        summary += f" To rule out luck, so many methods need {needed} tables or more."
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        run = state.action(space.start_many)
        st.button("Run", "many_run", on_click=run, disabled=space.busy, type="primary", icon=":material/play_arrow:")
        note(summary)
    for name, reason in wanted.failed.items():
        if many.setups[name].task:
            callout(f"{name} will be left out. {reason}", tone="warning")


def _table_row(many: ManyTables, place: int, name: str, setup: Setup) -> None:
    title, target, about, remove = st.columns([3, 3, 4, 0.5], vertical_alignment="center")
    with title:
        say(name)
    if setup.table is not None and setup.options:
        with target:
            shown = state.bound(f"many_target_{place}", setup.options.target, partial(_retarget, many, name))
            st.selectbox(literal(f"Target of {name}"), list(setup.table.frame), label_visibility="collapsed", **shown)
    with about:
        if setup.task:
            note(_described(setup.task))
        else:
            callout(setup.problem, tone="warning")
    with remove:
        removing = state.action(many.remove, name)
        st.button("", f"many_remove_{place}", "Remove", removing, type="tertiary", icon=":material/close:")
    if setup.task:
        _doubts(many, place, name, setup.task)


def _doubts(many: ManyTables, place: int, name: str, task: Task) -> None:
    for number, notice in enumerate(notice for notice in task.notices if notice.doubt):
        callout(notice.message, tone="warning")
        with st.container(horizontal=True):
            for choice, remedy in enumerate(notice.remedies):
                settle = state.action(many.choose, name, **remedy.changes)
                st.button(literal(remedy.label), f"many_remedy_{place}_{number}_{choice}", on_click=settle)


def _described(task: Task) -> str:
    target = f"{len(task.classes)} classes: {listed(task.classes, 3)}" if task.classes else "a number"
    return f"{count(len(task.y), 'row')}; {target}"


def _labels(many: ManyTables) -> dict[str, str]:
    """By id, of the chosen methods and of those on offer. A mistyped id is its own label."""
    offered = resolve(expand("everything", regression=False), {}, None, False, CLASS_METRICS[0].name)[1:]
    labels = {id: id for id in many.design.methods} | {method.id: method.label for method in offered}
    with suppress(InputError):
        labels |= {id: method.label for id, method in many.wanted().methods.items()}
    return widgets.distinct(labels)


def _tick(many: ManyTables, names: Sequence[str]) -> None:
    for sample in SAMPLES:
        if sample.name in names:
            many.add_sample(sample)
        else:
            many.remove(sample.name)


def _retarget(many: ManyTables, name: str, target: str) -> None:
    many.choose(name, target=target, kind=None, positive=None, drop_classes=(), log_target=False)


def _take_choice(space: Workspace, choice: str | None) -> None:
    if choice == _FROM_METHODS_PAGE:
        space.many.design = space.setup.chosen_design
    elif choice:
        space.many.redesign(methods=_CHOICES[choice], settings={}, members=None)


def _choose_methods(many: ManyTables, ids: Sequence[str]) -> None:
    many.redesign(methods=tuple(id.strip().lower() for id in ids))


def _set(many: ManyTables, name: str, value: int) -> None:
    many.redesign(**{name: value})
