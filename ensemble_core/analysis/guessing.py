"""Whether any method has learned something.

There are two ways to show it, and each may use half of the risk of a false claim: a score clearly better than the
baseline's, or predictions that clearly move with the truth and a score that is better at all.
"""

from dataclasses import dataclass

import numpy as np

from ensemble_core.analysis.comparison import compare_pairs
from ensemble_core.analysis.scores import advantages, fold_scores
from ensemble_core.arrays import Array
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import METRICS, Metric, score
from ensemble_core.stats.association import agreement, p_over_periods, p_over_units
from ensemble_core.stats.inference import LEVEL, estimate

_LEVEL_EACH = LEVEL / 2
_MOST_ROWS_A_FOLD = 2_000
"""Skill that this many rows cannot show is too slight to matter, or is found by the test on scores."""
_PROBABLY = 0.9
_LATEST_ROWS = 5
"""As many as the nearest neighbours that would carry a level forward."""


@dataclass(frozen=True)
class Signal:
    """The methods that are shown to beat guessing."""

    metric: Metric
    """The metric that shows it: the table's own if that does."""
    methods: list[Method]


def signal(study: Study) -> Signal | None:
    """The methods that beat guessing, or None.

    The metric on screen will not do: by recall or F1, a coin toss beats always naming the common class.
    """
    if study.baseline not in study.scored:
        return None
    own = METRICS[study.task.metric]
    # By MAE, guessing the median of a skewed target would beat the baseline, which guesses the mean.
    clear = _clearly_better(study, own if study.task.classes else METRICS["rmse"])
    rivals = [method for method in study.scored if method != study.baseline]
    undecided = [method for method in rivals if method not in clear]
    informed = clear + [method for method in undecided if _association_p(study, method) * len(rivals) < _LEVEL_EACH]
    if not informed:
        return None
    if study.task.classes:
        tests = [(own, _PROBABLY), (METRICS["roc_auc"], 0.5)]
    else:
        tests = [(own, 0.5), (METRICS["rmse"], 0.5), (METRICS["mae"], 0.5)]
    for metric, certainty in tests:
        if ahead := _ahead_of_guessing(study, informed, metric, certainty):
            return Signal(metric, ahead)
    return None


def _ahead_of_guessing(study: Study, methods: list[Method], metric: Metric, certainty: float) -> list[Method]:
    behind = advantages(study, [study.baseline, *methods], metric).below(0)[0, 1:]
    return [method for method, chance in zip(methods, behind, strict=True) if chance > certainty]


def _association_p(study: Study, method: Method) -> float:
    agreements = []
    units = []
    for fit in study.outer_fits(method)[: study.design.folds]:
        rows = study.splits.test(fit.part)
        some = slice(None, None, 1 + len(rows) // _MOST_ROWS_A_FOLD)
        agreements.append(agreement(study.task.y[rows[some]], study.results[fit].outputs[some]))
        units.append(study.task.units[rows[some]])
    if study.splits.ordered:
        return p_over_periods(np.array([period.mean() for period in agreements]))
    return p_over_units(np.concatenate(agreements), np.concatenate(units))


def _clearly_better(study: Study, metric: Metric) -> list[Method]:
    pairs = compare_pairs(study, metric)
    methods = [entry.method for entry in pairs.entries] if pairs else []
    if pairs is None or study.baseline not in methods:
        return []
    guess = methods.index(study.baseline)
    clear = (pairs.gap[:, guess] > 0) & (pairs.adjusted_p[:, guess] < _LEVEL_EACH)
    if study.splits.ordered:
        clear &= _beat_carrying_forward(study, methods, metric)
    elif metric.name != "roc_auc":
        # Holding out a large group makes its class rare in training, so the baseline does worse than chance.
        everything = np.arange(len(study.task.y))
        fair = _constant_score(study, everything, everything, metric)
        if (handicap := metric.sign * (fair - pairs.entries[guess].score.mean)) > pairs.margin:
            clear &= pairs.gaps.below(handicap)[:, guess] < _LEVEL_EACH / 2
    return [method for method, wins in zip(methods, clear, strict=True) if wins]


def _beat_carrying_forward(study: Study, methods: list[Method], metric: Metric) -> Array:
    """Where the target drifts, repeating its latest level beats the mean of all the past, and takes no skill."""
    carried = []
    for part in study.splits.outer():
        past = study.splits.train(part)
        latest = past[np.argsort(study.task.units[past], kind="stable")[-_LATEST_ROWS:]]
        carried.append(_constant_score(study, latest, study.splits.test(part), metric))
    gains = metric.sign * (fold_scores(study, methods, metric)[0] - carried)
    return np.asarray(estimate(gains, overlap=0).below(0) < LEVEL)


def _constant_score(study: Study, known: Array, tested: Array, metric: Metric) -> float:
    """The score on the `tested` rows of always answering with the mean of the `known` ones."""
    task = study.task
    if task.classes:
        answer = np.bincount(task.y[known], minlength=len(task.classes)) / len(known)
    else:
        answer = task.y[known].mean(keepdims=True)
    outputs = np.broadcast_to(answer, (len(tested), len(answer)))
    return float(score(task.y[tested], outputs, task.positive)[study.metrics.index(metric)])
