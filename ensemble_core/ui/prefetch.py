"""Work done in the background before it is asked for, so that the first visit to a page answers at once."""

import contextlib
import importlib
import threading
from functools import cache
from itertools import chain, zip_longest

from ensemble_core.analysis.answer import answer
from ensemble_core.engine.running.inline import load_libraries
from ensemble_core.engine.study import Study
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui.views import as_chosen
from ensemble_core.views.catalog import GLANCES, PAGES
from ensemble_core.views.results.leaderboard import Leaderboard
from ensemble_core.views.view import Unavailable, View

_MODULES = ("ui.dashboard", "ui.results", "ui.combine", "ui.scoring", "ui.methods")


@cache
def load_pages() -> None:
    """While the visitor is still choosing a table."""
    threading.Thread(target=_import, daemon=True).start()


@cache
def load_learners() -> threading.Thread:
    """For the Learn page's examples, the only fits that are made in this process. Join it before fitting."""
    loading = threading.Thread(target=load_libraries, daemon=True)
    loading.start()
    return loading


def prepare_views(space: Workspace, study: Study) -> None:
    """The views that are likely to come next, while the visitor reads the verdict. Once for each study."""
    space.remember(study, prepare_views, threading.Thread(target=compute_views, args=(space, study), daemon=True).start)


def _import() -> None:
    for name in (*(f"ensemble_core.{module}" for module in _MODULES), "scipy.optimize"):
        importlib.import_module(name)


def compute_views(space: Workspace, study: Study) -> None:
    """The Results page under every metric, and then the main views of each page, their first tabs first."""

    def draw(kind: type[View], decided: Study) -> None:
        with contextlib.suppress(Unavailable):
            as_chosen(kind, space, decided).chart()

    pages = [views for page, views in PAGES.items() if page not in ("results", "learn")]
    tabs = ([view for view in views if not view.expert and view.suits(study.task)] for views in pages)
    with contextlib.suppress(Exception):  # the page will meet the same fault, and say so
        for view in PAGES["results"]:
            draw(view, study)
        for metric in study.metrics:
            decided = study.decide(metric=metric.name)
            draw(Leaderboard, decided)
            if found := space.computed(answer, study, metric):
                for view in GLANCES.values():
                    with contextlib.suppress(Unavailable):
                        as_chosen(view, space, decided).glance(found.verdict.recommended)
        for view in filter(None, chain.from_iterable(zip_longest(*tabs))):
            draw(view, study)
        space.outlook()
