"""Any view of the catalog on a page: its tabs, its controls, the step that runs its fits, and its chart."""

from collections.abc import Collection, Hashable, Sequence
from functools import lru_cache, partial
from html import escape
from typing import cast

import streamlit as st

from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import charts, controls, state, widgets
from ensemble_core.ui.text import callout, heading
from ensemble_core.views import still
from ensemble_core.views.catalog import PAGES
from ensemble_core.views.view import NeedsMethod, Unavailable, View

_MORE = "More…"
_COMING = "This chart will appear when the run is done."
_MOST_EXAMPLES = 16
_QUICK_SECONDS = 60
"""A longer wait should be the visitor's own choice."""


def pick_tab(page: str, study: Study | None, *own: str) -> str:
    """The tabs of the page's views that suit the target, and then those that the page fills itself.

    The tabs of expert views appear once “More…” is picked.
    """
    views = _views_of(page, study)
    usual = list(dict.fromkeys(view.tab for view in views if not view.expert))
    tucked = list(dict.fromkeys(view.tab for view in views if view.tab not in usual))
    if len(tucked) < 2:
        return widgets.pick_view(page, [*usual, *tucked, *own])
    with st.container(horizontal=True):
        tab = widgets.pick_view(page, [*usual, *own, _MORE])
        return widgets.pick_view(f"{page}_more", tucked) if tab == _MORE else tab


def show_tab(page: str, tab: str, study: Study | None, drawn: Collection[str] = ()) -> list[View]:
    """The tab's views, up to the first that has no chart yet. Returns those that have one.

    `drawn` names the options whose controls the page has placed itself.
    """
    shown = []
    for kind in (kind for kind in _views_of(page, study) if kind.tab == tab):
        view = as_chosen(kind, state.workspace(), study)
        if not _show(view, drawn):
            break
        drawn = {*drawn, *view.options()}
        shown.append(view)
    return shown


def as_chosen[Kind: View](kind: type[Kind], space: Workspace, study: Study | None) -> Kind:
    """The view with the options that this visitor has picked."""
    given = {name: space.kept.get(option.key) for name, option in kind.options().items() if not option.decides}
    if study is None:
        return cast("Kind", _example(kind, **given))
    return kind(study, given, partial(space.remember, study.undecided), lenient=True)


@lru_cache(_MOST_EXAMPLES)
def _example(kind: type[View], /, **given: Hashable) -> View:
    """It holds nobody's data, so all visitors share it, and with it its chart."""
    return kind(None, given, lenient=True)


def in_small(view: View, method: Method, space: Workspace) -> str:
    """The HTML of the view's small chart about this method, and of its finding. Raises Unavailable."""
    glance = view.glance(method)
    chart = space.remember(view.study, glance, partial(still.as_html, glance.figure, view.question))
    return f'{chart}<p class="lab-text">{escape(glance.finding)}</p>'


def _views_of(page: str, study: Study | None) -> Sequence[type[View]]:
    return [view for view in PAGES[page] if study is None or view.suits(study.task)]


def _show(view: View, drawn: Collection[str]) -> bool:
    """Whether it has a chart."""
    try:
        controls.draw_row(view, drawn)
        missing = view.missing_fits()
    except Unavailable as reason:
        _explain(reason)
        return False
    if missing and not view.draws_early:
        if view.starts_itself:
            _start_if_quick(view, missing)
        heading(view.question, view.request().about)
        if view.starts_itself and state.workspace().busy:
            callout(_COMING)
        else:
            widgets.on_request(view.study, missing, view.request().button)
        return False
    busy = state.workspace().busy
    charted = True
    try:
        charts.show_chart(view)
        controls.draw_panels(view, drawn)
    except Unavailable as reason:
        _explain(Unavailable(_COMING) if missing and busy else reason)
        charted = False
    if missing and not busy:
        widgets.on_request(view.study, missing, view.request().button)
    return charted


def _explain(reason: Unavailable) -> None:
    callout(str(reason))
    if isinstance(reason, NeedsMethod) and not state.workspace().busy:
        widgets.link("methods", "Add a method")


def _start_if_quick(view: View, missing: Sequence[Fit]) -> None:
    """Once for these fits, so that a run that fails or is stopped does not begin again."""
    space = state.workspace()
    begun = (view.study.key, missing[0])
    is_new = space.kept.get("begun") != begun
    if is_new and not space.busy and widgets.seconds_for(view.study, missing) <= _QUICK_SECONDS:
        space.kept["begun"] = begun
        state.action(space.request, missing)()
        if not space.busy:  # they were refused, or found on disk
            st.rerun()
