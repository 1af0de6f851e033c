"""Work done in the background before it is asked for, so that the first visit to a page answers at once."""

import contextlib
import gc
import importlib
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial
from itertools import chain, zip_longest
from pathlib import Path

import streamlit as st

from ensemble_core.analysis.answer import answer
from ensemble_core.engine.plan import forecast_work
from ensemble_core.engine.running.inline import load_libraries
from ensemble_core.engine.study import Study
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import leaderboard
from ensemble_core.ui.internals import plotly_module
from ensemble_core.ui.views import as_chosen, in_small
from ensemble_core.views.bias_variance.tightening import tightening
from ensemble_core.views.catalog import GLANCES, PAGES
from ensemble_core.views.learn.voting import WhyVote
from ensemble_core.views.mistakes.segments import WeakSegments
from ensemble_core.views.results.leaderboard import Leaderboard
from ensemble_core.views.view import Unavailable, View

_PAGE_MODULES = (
    *("methods", "families", "dashboard", "results", "combine", "segments", "scoring", "checking", "exports"),
    *("paper", "shortlist", "what_if", "library", "two_studies", "many_tables", "learn"),
)
_LATE_LIBRARIES = ("scipy.optimize", "scipy.stats", "streamlit.emojis")
_QUIET_SECONDS = 0.25
"""Ample for the server and the browser to answer a click, which they do sooner with the processor to themselves."""
_turn = threading.Lock()
"""One view is prepared at a time, since each busy thread takes an equal share of the interpreter from every click."""


@cache
def load_pages() -> None:
    """While the first visitor is still choosing a table."""
    gc.freeze()  # only libraries are in memory so far, and searching them for garbage holds up a click by 0.1 s
    threading.Thread(target=_import, daemon=True).start()


@cache
def load_learners() -> threading.Thread:
    """For the Learn page's examples, the only fits that are made in this process. Join it before fitting."""
    loading = threading.Timer(_QUIET_SECONDS, load_libraries)
    loading.daemon = True
    loading.start()
    return loading


def load_slider() -> None:
    """The browser fetches a slider's code only on meeting one. The style sheet hides this one."""
    st.sidebar.slider("Unused", key="unseen_slider", disabled=True)


@cache
def plotly_script() -> str:
    """The browser runs this once there will be charts."""
    return Path(__file__).with_name("plotly.js").read_text("utf-8").replace("MODULE", plotly_module())


def prepare_views(space: Workspace, study: Study) -> None:
    """The views that are likely to come next, while the visitor reads this one. Once for each metric and method."""
    preparing = threading.Thread(target=_compute, args=(space, study), daemon=True)
    space.remember(study, (prepare_views, _in_use(study)), preparing.start)


def _in_use(study: Study) -> Hashable:
    return study.chosen_metric, study.decision.method


def _import() -> None:
    for name in (*(f"ensemble_core.ui.{module}" for module in _PAGE_MODULES), *_LATE_LIBRARIES):
        importlib.import_module(name)


def _compute(space: Workspace, study: Study) -> None:
    with contextlib.suppress(Exception):  # the page will meet the same fault, and say so
        for step in _steps(space, study):
            while (wait := space.used + _QUIET_SECONDS - time.monotonic()) > 0:
                time.sleep(wait)
            with _turn, contextlib.suppress(Unavailable):
                shown = space.study
                if shown is None or shown.undecided is not study.undecided or _in_use(shown) != _in_use(study):
                    return
                step()


def _steps(space: Workspace, study: Study) -> Iterator[Callable[[], object]]:
    """Each page's first tab, the Results page under every metric, and then the pages' other tabs."""

    def draw(kind: type[View]) -> None:
        view = as_chosen(kind, space, study)
        space.computed(forecast_work, study, view.missing_fits())  # for the button that offers them
        view.chart()

    def glance(kind: type[View], decided: Study) -> None:
        if found := space.computed(answer, study, decided.chosen_metric):
            view = as_chosen(kind, space, decided)
            in_small(view, found.verdict.recommended, space)
            view.missing_fits()  # for the button under the small charts

    def board(decided: Study) -> None:
        view = as_chosen(Leaderboard, space, decided)
        leaderboard.drawn(view, view.recommended, space)

    def results_page(decided: Study) -> Iterator[Callable[[], object]]:
        yield partial(board, decided)
        yield from (partial(glance, kind, decided) for kind in GLANCES.values())

    pages = (views for page, views in PAGES.items() if page not in ("results", "learn"))
    tabs = [[view for view in views if not view.expert and view.suits(study.task)] for views in pages]
    yield from results_page(study)
    yield from (partial(draw, views[0]) for views in tabs if views)
    yield partial(draw, WeakSegments)  # the Mistakes page opens with its warning
    yield space.outlook
    yield as_chosen(WhyVote, space, None).chart
    if offer := space.computed(tightening, study, space.server.hosting.repeats):
        yield partial(space.computed, forecast_work, study, offer.fits)
    for metric in study.metrics:
        yield from results_page(study.decide(metric=metric.name))
    others = chain(PAGES["results"], *zip_longest(*tabs))
    yield from (partial(draw, view) for view in others if view)
