"""Scores against the number of rows and of members."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.analysis.comparison import margin_of
from ensemble_core.analysis.scores import over_folds, overlap, score_of
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric, defined_mean
from ensemble_core.stats.inference import Interval, estimate


@dataclass(frozen=True)
class LearningPoint:
    rows: int
    train: Interval
    test: Interval


@dataclass(frozen=True)
class SizePoint:
    members: int
    test: Interval


def training_score(study: Study, method: Method, metric: Metric) -> Interval:
    """On rows that it learned from, so only ever shown beside the held-out score."""
    scores = [result.train_scores[study.metrics.index(metric)] for result in study.outer_results(method)]
    return over_folds(study, np.array(scores), metric.bounds)


def learning_curve(study: Study, method: Method, metric: Metric) -> list[LearningPoint]:
    """The points that are ready, fewest rows first. The last is the leaderboard's score."""
    column, points = study.metrics.index(metric), []
    for share in (16, 8, 4, 2, 1):
        pieces = 2 if share == 2 else 1
        fits = share_fits(study, method, share, pieces, study.design.repeats if share == 1 else 1)
        if study.has(fits):
            results = [study.results[fit] for fit in fits]
            scores = np.array([(result.train_scores[column], result.scores[column]) for result in results])
            train, test = defined_mean(scores.reshape(-1, pieces, 2), 1).T
            held = score_of(study, method, metric) if share == 1 else over_folds(study, test, metric.bounds)
            rows = round(np.mean([result.rows for result in results]))
            points.append(LearningPoint(rows, over_folds(study, train, metric.bounds), held))
    return points


def size_curve(study: Study, method: Method, metric: Metric) -> list[SizePoint]:
    """Empty without members or stages. A fold whose ensemble stopped early keeps its last score."""
    results = study.outer_results(method)
    if min(len(result.sizes) for result in results) == 0 or max(len(result.sizes) for result in results) < 2:
        return []
    column = study.metrics.index(metric)
    sizes = np.unique(np.concatenate([result.sizes for result in results]))
    scores = np.array([r.size_scores[np.searchsorted(r.sizes, sizes, "right") - 1, column] for r in results])
    return [
        SizePoint(int(size), over_folds(study, at, metric.bounds)) for size, at in zip(sizes, scores.T, strict=True)
    ]


def more_rows(study: Study, method: Method, metric: Metric) -> str:
    """What more rows would do, in words, from the gain between half the training rows and all of them."""
    column = study.metrics.index(metric)
    whole, halves = (
        np.array([study.results[fit].scores[column] for fit in share_fits(study, method, share, share)])
        for share in (1, 2)
    )
    gain = estimate(metric.sign * (whole - defined_mean(halves.reshape(-1, 2), 1)), overlap(study))
    if not gain.mean > margin_of(metric, float(defined_mean(whole))):
        return "would probably not help much"
    return "would probably help" if gain.below(0) < 0.1 else "may help, though the gain could be luck"
