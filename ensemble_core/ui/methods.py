"""The Methods page's forms, all drawn from the methods' declarations."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from ensemble_core.engine.selection import preset_of
from ensemble_core.engine.study import new_study
from ensemble_core.errors import InputError
from ensemble_core.methods.catalog import PRESETS, SPECS, expand
from ensemble_core.methods.class_names import spell_class
from ensemble_core.methods.combiners.families import STACKING, VOTING
from ensemble_core.methods.ids import as_base
from ensemble_core.methods.learners.standard import BASELINE
from ensemble_core.methods.spec import Idea, Method, Setting, Spec, Value
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import state, widgets
from ensemble_core.ui.text import callout, note
from ensemble_core.wording import count, duration, listed

_HARD_VOTE = f"{VOTING.name}@rule=hard"
_SAMPLE_ROWS = 10_000


def _regression(space: Workspace) -> bool:
    return space.setup.task is not None and not space.setup.task.classes


def _specs(space: Workspace, role: str = "") -> list[Spec]:
    suited = (spec for spec in SPECS.values() if spec != BASELINE and (spec.regression or not _regression(space)))
    return [spec for spec in suited if role in ("", spec.role)]


def _swap(space: Workspace, old: Iterable[str], new: Iterable[str]) -> None:
    """Others keep their places, and so their colours."""
    new = list(new)
    gone = set(old) - set(new)
    space.redesign(methods=tuple(dict.fromkeys(id for id in (*space.setup.design.methods, *new) if id not in gone)))


def _take_preset(space: Workspace, name: str | None) -> None:
    if name:
        space.redesign(methods=expand(name, _regression(space)))


def run_bar(space: Workspace) -> None:
    task, design, wanted = space.setup.task, space.setup.design, space.setup.wanted
    assert task
    preset = preset_of(design.methods, task)
    shown = state.bound("preset", preset, partial(_take_preset, space))
    run = state.action(space.start, then="results")
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", border=True):
        st.segmented_control("Preset", list(PRESETS), label_visibility="collapsed", **shown)
        idle = space.busy or not design.methods or wanted is None
        st.button("Run", "run", on_click=run, disabled=idle, type="primary", icon=":material/play_arrow:", width=140)
        summary = st.container()
    if preset is None and (unsuited := space.setup.unsuited):
        names = listed(SPECS[id].label if id in SPECS else id for id in unsuited)
        note(f"Set aside until the target suits them again: {names}.")
    if wanted is None:
        _explain(space)
        return
    seconds, warning = space.outlook()
    with summary:
        left = f"roughly {duration(max(round(seconds), 1))} of fitting" if seconds else "all fitted already"
        note(
            f"{count(len(design.methods), 'method')} and the baseline; {left}."
            if design.methods
            else "Choose a method below."
        )
    if warning:
        callout(warning, tone="warning")
        if len(task.y) > _SAMPLE_ROWS:
            st.button(
                f"Use a random sample of {_SAMPLE_ROWS:,} rows",
                "sample",
                on_click=state.action(space.choose, sample_rows=_SAMPLE_ROWS),
            )
    widgets.show_failures(space.study)


def _explain(space: Workspace) -> None:
    assert space.setup.task
    try:
        new_study(space.setup.task, space.setup.design)
    except InputError as error:
        callout(str(error), "“Every method in the study”, at the foot of this page, lists them all.", tone="error")


def learners(space: Workspace) -> None:
    specs, chosen = _specs(space, "learner"), space.setup.design.methods
    names = [spec.name for spec in specs]
    shown = state.bound("learners", [name for name in names if name in chosen], partial(_swap, space, names))
    explained = "\n\n".join(f"**{spec.label}.** {spec.summary}" for spec in specs)
    st.pills(
        "Click to add or remove",
        names,
        selection_mode="multi",
        format_func=lambda n: SPECS[n].label,
        help=explained,
        **shown,
    )


def group(space: Workspace, idea: Idea) -> None:
    for spec in (spec for spec in _specs(space) if spec.idea == idea):
        if spec.role == "family":
            _family(space, spec)
        elif spec.missing and spec.name not in space.setup.design.methods:
            st.checkbox(f"{spec.label} (not installed)", key=f"lacks_{spec.name}", help=spec.missing, disabled=True)
        else:
            label = f"{spec.label} (soft: averages the answers)" if spec == VOTING else spec.label
            _tick(space, spec.name, label, spec.summary)
        if spec == VOTING and not _regression(space):
            _tick(
                space,
                _HARD_VOTE,
                "Voting (hard: counts the votes)",
                "Each learner names one class, and the most votes win.",
            )
        if spec == STACKING and spec.name in space.setup.design.methods and space.setup.wanted:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                for setting in spec.settings:
                    _setting(space, space.setup.wanted.method(spec.name), setting, "inline")


def _tick(space: Workspace, id: str, label: str, help: str) -> None:
    shown = state.bound(
        f"use_{id}", id in space.setup.design.methods, lambda on: _swap(space, [id], [id] if on else [])
    )
    st.checkbox(label, help=help, **shown)


def _family(space: Workspace, spec: Spec) -> None:
    """Ticking it builds it over each chosen learner, or over those that it had when it was unticked."""
    chosen = space.setup.design.methods
    whole = (*_specs(space, "learner"), *_specs(space, "ensemble"))
    bases = {f"{spec.name}:{base.name}": base for base in whole if not base.missing}
    ours = [id for id in bases if id in chosen]
    usual = [id for id, base in bases.items() if base.role == "learner" and base.name in chosen] or list(bases)[:1]
    unticked = f"unticked_{spec.name}"

    def switch(on: bool) -> None:
        if on:
            _swap(space, bases, space.kept.get(unticked) or usual)
        else:
            space.kept[unticked] = ours
            _swap(space, bases, [])

    st.checkbox(spec.label, help=spec.summary, **state.bound(f"use_{spec.name}", bool(ours), switch))
    if ours:
        shown = state.bound(f"over_{spec.name}", ours, partial(_swap, space, bases))
        st.multiselect(
            f"{spec.label} of these learners",
            list(bases),
            format_func=lambda id: bases[id].label,
            **shown,
        )


def settings_form(space: Workspace) -> None:
    wanted = space.setup.wanted
    if not (methods := [method for method in (wanted.methods if wanted else ()) if method.offered]):
        note("None of the chosen methods has settings.")
        return
    method = widgets.pick_method("settings_of", methods)
    reach = " Its settings also hold in the ensembles built on it." if method.spec.role == "learner" else ""
    note(method.spec.summary + reach)
    fixed = {pair.partition("=")[0] for pair in method.id.split("@")[1:]}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for setting in (setting for setting in method.offered if setting.name not in fixed):
            _setting(space, method, setting, "form")
    others = {id: values for id, values in space.setup.design.settings.items() if id != method.id}
    st.button(
        "Back to the defaults", "defaults", on_click=state.action(space.redesign, settings=others), type="tertiary"
    )


def _setting(space: Workspace, method: Method, setting: Setting, place: str) -> None:
    classes = space.setup.task.classes if space.setup.task else ()

    def change(value: Value) -> None:
        settings = space.setup.design.settings
        value = spell_class(classes[int(value) - 1], classes) if setting.names_class and value else setting.parse(value)
        own = settings.get(method.id, {}) | {setting.name: value}
        space.redesign(settings=settings | {method.id: own})

    shown = state.bound(f"{place}_{method.id}_{setting.name}", method.value(setting.name), change)
    shown["help"] = setting.help
    if isinstance(setting.default, bool):
        st.toggle(setting.label, **shown)
    elif setting.names_class:
        names = dict(enumerate(("(the rarest)", *classes)))
        st.selectbox(setting.label, list(names), format_func=names.__getitem__, width=220, **shown)
    elif setting.choices:
        labels = {
            choice: SPECS[choice].label if choice in SPECS else choice.replace("_", " ") for choice in setting.choices
        }
        st.selectbox(setting.label, setting.choices, format_func=labels.__getitem__, width=220, **shown)
    elif isinstance(setting.default, int):
        st.number_input(setting.label + _zero_means(setting), int(setting.low), int(setting.high), width=220, **shown)
    else:
        st.number_input(setting.label, float(setting.low), float(setting.high), format="%g", width=220, **shown)


def _zero_means(setting: Setting) -> str:
    return " (0: automatic)" if setting.default == 0 else ""


def design_form(space: Workspace) -> None:
    design, hosting, task = space.setup.design, space.server.hosting, space.setup.task
    fields = (
        ("folds", "Folds", 2, hosting.folds, "The rows are dealt into this many folds, and each is held out once."),
        (
            "repeats",
            "Repeats",
            1,
            1 if task and task.time else hosting.repeats,
            "How many times the rows are dealt afresh.",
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
        column.number_input(label, low, max(high, value or 0), None if name == "members" else "min", help=help, **shown)
    if space.setup.wanted and (methods := space.setup.wanted.methods[1:]):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            families = [spec.name for spec in _specs(space, "family") if spec.idea != "single"]
            keywords = state.kept("nest_family", families[0], families)
            family = st.selectbox(
                "Build a family", families, format_func=lambda n: SPECS[n].label, width=220, **keywords
            )
            base = widgets.pick_method("nest_base", methods, label="over a method of the study")
            st.button("Add", "nest", on_click=state.action(_swap, space, [], [f"{family}:{as_base(base.id)}"]))
    shown = state.bound(
        "ids", list(design.methods), lambda ids: space.redesign(methods=tuple(id.strip().lower() for id in ids))
    )
    explained = "Remove any, or type an id such as `stacking:knn+random_forest` or `knn@neighbours=15`."
    st.multiselect("Every method in the study", design.methods, accept_new_options=True, help=explained, **shown)
