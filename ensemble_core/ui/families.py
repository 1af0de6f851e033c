"""The Methods page's ensemble families: a tick and a diagram for each, grouped by their idea."""

import re
from functools import partial

import streamlit as st

from ensemble_core.methods.catalog import PRESETS
from ensemble_core.methods.combiners.families import STACKING, VOTING
from ensemble_core.methods.spec import Idea, Spec
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import sketches, state
from ensemble_core.ui.choosing import is_regression, suited_specs, swap
from ensemble_core.ui.settings import setting_control
from ensemble_core.ui.text import heading, note
from ensemble_core.wording import listed

_GROUPS: dict[Idea, tuple[str, str]] = {
    "parallel": ("Parallel: one learner, many copies", "Averaging their answers steadies an unsteady learner."),
    "serial": ("Serial: boosting", "Each member corrects those before it, which sharpens a simple learner."),
    "mixed": ("Different learners, combined", "They make different mistakes, which can cancel out."),
    "hybrid": ("Hybrid", "Members are trained, and a second step learns which to trust."),
}
_HARD_VOTE = f"{VOTING.name}@rule=hard"
_PRESET_IDS = {id for ids in PRESETS.values() for id in ids}
_ALL_SHOWN = "all_families"


def _spec_name(id: str) -> str:
    return re.split("[@:]", id)[0]


def _rare(space: Workspace) -> list[Spec]:
    """The families beyond the Standard preset."""
    usual = set(map(_spec_name, PRESETS["Standard"]))
    return [spec for spec in suited_specs(space) if spec.idea in _GROUPS and spec.name not in usual]


def _tucked_away(space: Workspace) -> list[Spec]:
    return [] if space.kept.get(_ALL_SHOWN) else _rare(space)


def reveal_if_chosen(space: Workspace) -> None:
    """Once a rare family is chosen all stay in sight, or it would vanish as it was unticked."""
    chosen = set(map(_spec_name, space.setup.design.methods))
    if any(spec.name in chosen for spec in _rare(space)):
        space.kept[_ALL_SHOWN] = True


def offer_the_rest(space: Workspace) -> None:
    if tucked := _tucked_away(space):
        show = state.action(space.kept.update, {_ALL_SHOWN: True})
        st.button(f"Show {len(tucked)} more families", _ALL_SHOWN, on_click=show, icon=":material/expand_more:")
        note(f"{listed((spec.label for spec in tucked), len(tucked))}.")


def group(space: Workspace, idea: Idea) -> None:
    """Each family of this idea: its tick, its diagram, and any choice that follows from the tick.

    The style sheet sets each diagram beside its tick, since a container for each pair slows the page.
    """
    tucked = _tucked_away(space)
    specs = [spec for spec in suited_specs(space) if spec.idea == idea and spec not in tucked]
    if not specs:
        return
    with st.container(border=True, key=f"families_{idea}"):
        heading(*_GROUPS[idea])
        for spec in specs:
            _ticks(space, spec)
            if spec.role == "family":
                _bases(space, spec)
            if spec == STACKING:
                _stacking_settings(space)


def _stacking_settings(space: Workspace) -> None:
    if STACKING.name in space.setup.design.methods and space.setup.wanted:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for setting in STACKING.settings:
                setting_control(space, space.setup.wanted.method(STACKING.name), setting, "inline")


def _ticks(space: Workspace, spec: Spec) -> None:
    """Each is followed by its diagram."""
    if spec.role == "family":
        _tick_family(space, spec)
    elif spec.missing and spec.name not in space.setup.design.methods:
        label = f"{spec.label} (not installed)"
        st.checkbox(label, key=f"lacks_{spec.name}", help=spec.missing, disabled=True, width="stretch")
    elif spec == VOTING and not is_regression(space):
        _tick(space, spec.name, "Voting (soft)", "The learners' probabilities are averaged.")
        sketches.show(spec, answer="Averaged")
        _tick(space, _HARD_VOTE, "Voting (hard)", "Each learner names one class, and the most votes win.")
        sketches.show(spec, answer="Most votes win")
        return
    else:
        # A preset may hold it with a setting or with its bases.
        ids = (id for id in space.setup.design.methods if _spec_name(id) == spec.name and id in _PRESET_IDS)
        _tick(space, next(ids, spec.name), spec.label, spec.summary)
    sketches.show(spec)


def _tick(space: Workspace, id: str, label: str, help: str) -> None:
    shown = state.bound(f"use_{id}", id in space.setup.design.methods, lambda on: swap(space, [id], [id] if on else []))
    st.checkbox(label, help=help, width="stretch", **shown)


def _possible_bases(space: Workspace, family: Spec) -> dict[str, Spec]:
    """By the id of the family over each."""
    whole = (*suited_specs(space, "learner"), *suited_specs(space, "ensemble"))
    return {f"{family.name}:{base.name}": base for base in whole if not base.missing}


def _tick_family(space: Workspace, spec: Spec) -> None:
    """Ticking it builds it over each chosen learner, or over those that it had when it was unticked."""
    chosen = space.setup.design.methods
    bases = _possible_bases(space, spec)
    ours = [id for id in bases if id in chosen]
    usual = [id for id, base in bases.items() if base.role == "learner" and base.name in chosen] or list(bases)[:1]
    unticked = f"unticked_{spec.name}"

    def switch(on: bool) -> None:
        if on:
            swap(space, bases, space.kept.get(unticked) or usual)
        else:
            space.kept[unticked] = ours
            swap(space, bases, [])

    st.checkbox(spec.label, help=spec.summary, width="stretch", **state.bound(f"use_{spec.name}", bool(ours), switch))


def _bases(space: Workspace, spec: Spec) -> None:
    bases = _possible_bases(space, spec)
    if ours := [id for id in bases if id in space.setup.design.methods]:
        st.container().multiselect(  # the container gives it a whole line
            f"{spec.label} of these learners",
            list(bases),
            format_func=lambda id: bases[id].label,
            label_visibility="collapsed",
            **state.bound(f"over_{spec.name}", ours, partial(swap, space, bases)),
        )
