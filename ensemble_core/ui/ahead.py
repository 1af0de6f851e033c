"""Work done in the background before it is asked for, so that the first visit to a page answers at once."""

import contextlib
import importlib
import threading

import numpy as np

from ensemble_core.analysis import combination
from ensemble_core.analysis.cutoff import tally
from ensemble_core.analysis.predictions import method_to_use
from ensemble_core.analysis.scores import leaderboard
from ensemble_core.analysis.verdict import verdict
from ensemble_core.charts import bias_variance, results
from ensemble_core.engine.study import Study
from ensemble_core.methods.rules import RULES, Terms
from ensemble_core.ui.workspace import Workspace

_MODULES = ("ui.deeper", "charts.diversity", "charts.vote_quality", "ui.combine", "ui.scoring", "ui.methods")
_loaded = threading.Event()


def load_pages() -> None:
    """While the visitor is still choosing a table."""
    if not _loaded.is_set():
        _loaded.set()
        threading.Thread(target=_import, daemon=True).start()


def prepare_views(space: Workspace, study: Study) -> None:
    """The views that are likely to come next, while the visitor reads the verdict. Once for each study."""
    space.remember(study, prepare_views, threading.Thread(target=_compute, args=(space, study), daemon=True).start)


def _import() -> None:
    for name in (*(f"ensemble_core.{module}" for module in _MODULES), "scipy.optimize"):
        importlib.import_module(name)


def _compute(space: Workspace, study: Study) -> None:
    with contextlib.suppress(Exception):  # the page will meet the same fault, and say so
        for chart in (results.gain_chart, results.odds_chart, results.pairs_chart, results.speed_chart):
            space.computed(chart, study, study.metric())
        space.computed(bias_variance.bars_chart, study)
        for metric in study.metrics:
            for view in (verdict, leaderboard, results.leaderboard_chart):
                space.computed(view, study, metric)
        members = space.computed(combination.usual_members, study)
        for way in combination.ways(study):
            rarest = int(np.bincount(study.task.y).argmin()) if way == RULES["veto"] else 0
            method = space.computed(combination.as_method, study, members, way, Terms(rarest))
            space.computed(combination.try_out, study, way, method)
        space.computed(combination.best_first, study, members, study.metric())
        space.computed(combination.oracle, study, members)
        if study.task.positive is not None:
            space.computed(tally, study, space.computed(method_to_use, study, None, study.metric()))
