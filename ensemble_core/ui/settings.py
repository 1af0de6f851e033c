"""The form for one method's settings, and the variants that are made with it."""

from functools import partial

import streamlit as st

from ensemble_core.methods.class_names import spell_class
from ensemble_core.methods.labels import setting_in_words
from ensemble_core.methods.spec import Method, Setting, Value
from ensemble_core.server.variants import add_variant, changed_settings, without_settings
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import state, widgets
from ensemble_core.ui.text import literal, note

_WIDTH = 220


def settings_form(space: Workspace) -> None:
    wanted = space.setup.wanted
    if not (methods := [method for method in (wanted.methods if wanted else ()) if method.offered]):
        note("None of the chosen methods has settings.")
        return
    method = widgets.pick_method("settings_of", methods)
    reach = " Its settings also hold in the ensembles built on it." if method.spec.role == "learner" else ""
    note(method.spec.summary + reach)
    fixed = {pair.partition("=")[0] for pair in method.id.rpartition(")")[2].split("@")[1:]}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for setting in (setting for setting in method.offered if setting.name not in fixed):
            setting_control(space, method, setting, "form")
    with st.container(horizontal=True, vertical_alignment="center"):
        # Never disabled: a number that was typed without Enter arrives only with the click.
        st.button("Add as a variant", "add_variant", on_click=state.action(add_variant, space, method.id))
        reset = state.action(space.redesign, settings=without_settings(space.setup, method.id))
        st.button("Back to the defaults", "defaults", on_click=reset, type="tertiary")
        changed = changed_settings(space.setup, method.id)
        note(
            "These settings replace the usual ones. To compare both, add them as a variant."
            if changed
            else "To compare other settings with these, change them and add a variant."
        )
    _variants(space, [method for method in methods if "@" in method.id])


def _variants(space: Workspace, variants: list[Method]) -> None:
    def remove(id: str) -> None:
        space.redesign(methods=tuple(other for other in space.setup.design.methods if other != id))

    with st.container(horizontal=True, vertical_alignment="center", key="variants"):
        if variants:
            st.html("<b>Variants in the study</b>", width="content")
        for number, method in enumerate(variants):
            st.button(
                literal(method.label),
                f"variant_{number}",
                help="Remove it",
                on_click=state.action(remove, method.id),
                icon=":material/close:",
            )


def setting_control(space: Workspace, method: Method, setting: Setting, place: str) -> None:
    """`place` tells apart two controls of one setting. An empty box stands for a 0 that is no amount."""
    classes = space.setup.task.classes if space.setup.task else ()

    def change(value: Value | None) -> None:
        settings = space.setup.design.settings
        value = 0 if value is None else value
        value = spell_class(classes[int(value) - 1], classes) if setting.names_class and value else setting.parse(value)
        own = settings.get(method.id, {}) | {setting.name: value}
        space.redesign(settings=settings | {method.id: own})

    value = method.value(setting.name)
    is_empty = bool(setting.zero) and not value and not setting.names_class
    shown = state.bound(f"{place}_{method.id}_{setting.name}", None if is_empty else value, change)
    shown["help"] = setting.help
    if isinstance(setting.default, bool):
        st.toggle(setting.label, **shown)
    elif setting.names_class:
        names = dict(enumerate(("(the rarest)", *classes)))
        st.selectbox(setting.label, list(names), format_func=names.__getitem__, width=_WIDTH, **shown)
    elif setting.choices:
        st.selectbox(
            setting.label, setting.choices, format_func=partial(setting_in_words, setting), width=_WIDTH, **shown
        )
    else:
        shown |= {"value": None if setting.zero else "min", "placeholder": setting.zero.capitalize(), "width": _WIDTH}
        if isinstance(setting.default, int):
            st.number_input(setting.label, int(setting.low), int(setting.high), **shown)
        else:
            st.number_input(setting.label, float(setting.low), float(setting.high), format="%g", **shown)
