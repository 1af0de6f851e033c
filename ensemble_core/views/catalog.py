"""Every view, by page and in the order of its tabs, and those of the report."""

import difflib
from collections.abc import Mapping
from typing import Any

from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.views.bias_variance.by_members import ByMembers
from ensemble_core.views.bias_variance.by_rows import ByRows
from ensemble_core.views.bias_variance.error import ErrorBars, ErrorMap
from ensemble_core.views.bias_variance.helpful_variance import HelpfulVariance
from ensemble_core.views.combine.blend import BlendGains, BlendWeights
from ensemble_core.views.combine.declining import Declining
from ensemble_core.views.combine.growth import HowManyMembers
from ensemble_core.views.combine.rules import Rules
from ensemble_core.views.combine.weights import Weights
from ensemble_core.views.diversity.ensembles import AloneAndTogether, Averaging, Measures
from ensemble_core.views.diversity.margins import Margins, StrengthAndCorrelation
from ensemble_core.views.diversity.pairs import KappaError, MemberPairs
from ensemble_core.views.diversity.votes import GoodAndBadDiversity, VoteAgainstIndependent
from ensemble_core.views.learn.boundaries import AdaBoostRounds, Boundaries
from ensemble_core.views.learn.curves import GradientRounds, NoiseBiasVariance
from ensemble_core.views.learn.voting import WhyVote
from ensemble_core.views.learning_curves.boosting import BoostingRounds, HeavyRows
from ensemble_core.views.learning_curves.complexity import Complexity, TradeOff
from ensemble_core.views.learning_curves.curves import LearningCurves, SizeCurves
from ensemble_core.views.learning_curves.label_noise import WrongLabels
from ensemble_core.views.mistakes.classes import Classes, Confusion
from ensemble_core.views.mistakes.cutoff import Cutoff
from ensemble_core.views.mistakes.drivers import ColumnEffect, Drivers
from ensemble_core.views.mistakes.hard_rows import HardRows
from ensemble_core.views.mistakes.ranking import Gains, PrecisionRecall, Roc
from ensemble_core.views.mistakes.reliability import Calibration
from ensemble_core.views.mistakes.residuals import PredictedAndActual, Residuals
from ensemble_core.views.mistakes.segments import Segments, WeakSegments
from ensemble_core.views.predict.payoff import ListPayoff
from ensemble_core.views.results.evidence import EveryPair, Evidence
from ensemble_core.views.results.gains import EnsembleGains
from ensemble_core.views.results.leaderboard import Leaderboard
from ensemble_core.views.results.speed import Speed
from ensemble_core.views.view import Unavailable, View, new_memo

PAGES: dict[str, tuple[type[View], ...]] = {
    "results": (Leaderboard, EnsembleGains, Evidence, EveryPair, Speed),
    "bias_variance": (ErrorBars, ErrorMap, ByRows, ByMembers, HelpfulVariance),
    "learning_curves": (LearningCurves, SizeCurves, Complexity, TradeOff, WrongLabels, BoostingRounds, HeavyRows),
    "diversity": (
        *(AloneAndTogether, KappaError, MemberPairs, Measures, Averaging),
        *(VoteAgainstIndependent, GoodAndBadDiversity, Margins, StrengthAndCorrelation),
    ),
    "combine": (Rules, BlendWeights, BlendGains, HowManyMembers, Weights, Declining),
    "mistakes": (
        *(Drivers, ColumnEffect, WeakSegments, Segments, Cutoff, Confusion, Classes, Gains),
        *(PredictedAndActual, Residuals, Roc, PrecisionRecall, Calibration, HardRows),
    ),
    "predict": (ListPayoff,),
    "learn": (WhyVote, Boundaries, AdaBoostRounds, GradientRounds, NoiseBiasVariance),
}
VIEWS = {view.id: view for views in PAGES.values() for view in views}
GLANCES: dict[str, type[View]] = {
    "bias_variance": ErrorBars,
    "learning_curves": LearningCurves,
    "diversity": AloneAndTogether,
}
"""By page, the view that stands for it in small on the Results page."""

WHAT_TO_EXPECT = "What to expect from {method}"
REPORT: dict[str, tuple[type[View], ...]] = {
    "How the methods compare": (Leaderboard, Evidence),
    WHAT_TO_EXPECT: (Cutoff, Gains, Confusion, Classes, Calibration, PredictedAndActual, Residuals, WeakSegments),
    "What drives the predictions": (Drivers,),
    "Why the methods differ": (EnsembleGains, ErrorBars, LearningCurves, SizeCurves, AloneAndTogether),
}
"""By heading. Each is also a sheet of the workbook, and one of `Results.charts`."""


def applicable(study: Study) -> dict[str, str]:
    """By id, the question of each view that has something to show once its fits are done."""
    remember = new_memo()
    questions = {}
    for id, view in VIEWS.items():
        try:
            if view.suits(study.task):
                view(study, {}, remember).missing_fits()
                questions[id] = view.question
        except Unavailable:
            continue
    return questions


def open_view(study: Study, id: str, options: Mapping[str, Any]) -> View:
    """The view of that id. Raises InputError if there is none for this study, or it has no such option."""
    if not isinstance(id, str) or id not in VIEWS:
        close = difflib.get_close_matches(str(id), VIEWS, 1)
        hint = f"Did you mean {close[0]}?" if close else f"This study has: {', '.join(applicable(study))}."
        raise InputError(f"There is no view called {id!r}. {hint}")
    if not VIEWS[id].suits(study.task):
        raise InputError(f"The view {id} does not suit this target. This study has: {', '.join(applicable(study))}.")
    return VIEWS[id](study, options)
