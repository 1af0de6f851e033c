"""Work done in the background before it is asked for, so that the first visit to a page answers at once."""

import contextlib
import importlib
import threading
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any

from ensemble_core.analysis.bias_variance import repeat_fits
from ensemble_core.analysis.cutoff import USUAL_CUTOFF, tally
from ensemble_core.analysis.scores import leaderboard
from ensemble_core.analysis.verdict import verdict
from ensemble_core.engine.plan import forecast_work
from ensemble_core.engine.running.workers import load_libraries
from ensemble_core.engine.study import Study
from ensemble_core.methods.combiners.rules import RULES, Terms
from ensemble_core.model.choice import method_to_use
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import offered
from ensemble_core.views.bias_variance import error as bias_variance
from ensemble_core.views.combine import combinations as combination
from ensemble_core.views.diversity import pairs as diversity
from ensemble_core.views.learning_curves import curves
from ensemble_core.views.mistakes import classes as mistakes
from ensemble_core.views.mistakes import ranking as probabilities
from ensemble_core.views.results import leaderboard as results

_MODULES = ("ui.deeper", "ui.learn", "views.diversity.votes", "ui.combine", "ui.scoring", "ui.methods")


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
    space.remember(study, prepare_views, threading.Thread(target=_compute, args=(space, study), daemon=True).start)


def _import() -> None:
    for name in (*(f"ensemble_core.{module}" for module in _MODULES), "scipy.optimize"):
        importlib.import_module(name)


def _compute(space: Workspace, study: Study) -> None:
    def work_out(function: Callable[..., Any], *args: Hashable) -> Any:
        return space.computed(function, study, *args)

    with contextlib.suppress(Exception):  # the page will meet the same fault, and say so
        for views in (_results, _theory, _combinations, _mistakes):
            views(work_out, study)
        space.outlook()


def _results(work_out: Callable[..., Any], study: Study) -> None:
    for chart in (results.gain_chart, results.odds_chart, results.pairs_chart, results.speed_chart):
        work_out(chart, study.metric())
    for metric in study.metrics:
        for view in (verdict, leaderboard, results.leaderboard_chart):
            work_out(view, metric)


def _theory(work_out: Callable[..., Any], study: Study) -> None:
    work_out(bias_variance.bars_chart)
    if not study.splits.ordered:  # folds by time cannot be dealt again
        work_out(forecast_work, tuple(repeat_fits(study, study.design.repeats + 2)))
    work_out(curves.rows_chart, work_out(offered.by_rows).usual, study.metric())
    work_out(diversity.kappa_error_chart, work_out(offered.voters).usual)
    work_out(bias_variance.map_chart)
    work_out(curves.members_chart, work_out(offered.by_members).usual, study.metric())
    work_out(diversity.teamwork_chart)


def _combinations(work_out: Callable[..., Any], study: Study) -> None:
    members = work_out(combination.usual_members)
    for way in combination.ways(study):
        terms = Terms(offered.veto_class(study)) if way == RULES["veto"] else Terms()
        work_out(combination.try_out, way, work_out(combination.as_method, members, way, terms))
    work_out(combination.best_first, members, study.metric())
    work_out(combination.oracle, members)


def _mistakes(work_out: Callable[..., Any], study: Study) -> None:
    method = work_out(method_to_use, None, study.metric())
    if study.task.positive is not None:
        work_out(probabilities.cutoff_chart, work_out(tally, method), USUAL_CUTOFF)
    work_out(mistakes.confusion_chart if study.task.classes else mistakes.actual_chart, method)
