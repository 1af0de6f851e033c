"""Scores against the number of rows and of members."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ensemble_core.analysis.comparison import margin_of
from ensemble_core.analysis.scores import fold_scores, over_folds, overlap, score_of
from ensemble_core.arrays import Array
from ensemble_core.data.splits import SHARES
from ensemble_core.engine.plan import curve_pieces, fitted_repeats, share_fits
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric, defined_mean
from ensemble_core.stats.inference import Interval, estimate

_PROBABLE = 0.9
"""A gain is called probable when the folds give it this chance of being above zero."""


@dataclass(frozen=True)
class LearningPoint:
    rows: int
    train: Interval
    test: Interval


@dataclass(frozen=True)
class SizePoint:
    members: int
    test: Interval


@dataclass(frozen=True)
class MoreMembers:
    """What more members would do, and the two points of the size curve that say so."""

    outlook: str
    """It completes the sentence “More members…”."""
    half: SizePoint
    whole: SizePoint


def training_score(study: Study, method: Method, metric: Metric) -> Interval:
    """On rows that it learned from, so only ever shown beside the held-out score."""
    scores = [result.train_scores[study.metrics.index(metric)] for result in study.outer_results(method)]
    return over_folds(study, np.array(scores), metric.bounds)


def learning_curve(study: Study, method: Method, metric: Metric) -> list[LearningPoint]:
    """The points that are ready, fewest rows first. The last is the leaderboard's score."""
    if not study.has(study.outer_fits(method)):
        return []
    points = []
    for share in reversed(SHARES):
        if shared := _share_scores(study, method, metric, share):
            # These folds may be easier than the others, which the fits on all their rows show.
            whole = fold_scores(study, [method], metric)[0][0, : study.design.folds]
            luck = np.nan_to_num(defined_mean(whole[: len(shared.test)]) - defined_mean(whole))
            test = over_folds(study, np.clip(shared.test - luck, *metric.bounds), metric.bounds, shared.jackknife)
            points.append(LearningPoint(shared.rows, over_folds(study, shared.train, metric.bounds), test))
    rows = round(np.mean([result.rows for result in study.outer_results(method)]))
    return [*points, LearningPoint(rows, training_score(study, method, metric), score_of(study, method, metric))]


class _ShareScores(NamedTuple):
    """By fold, for the models of one share of the rows."""

    rows: int
    train: Array
    test: Array
    jackknife: Array | None
    """[fold, slice], if only some folds were fitted."""


def _share_scores(study: Study, method: Method, metric: Metric, share: int) -> _ShareScores | None:
    pieces = curve_pieces(share)
    repeats = fitted_repeats(study, method, share, pieces)
    if repeats is None:
        return None
    results = [study.results[fit] for fit in share_fits(study, method, share, pieces, min(repeats, 1))]

    def by_fold(scores: list[Array]) -> Array:
        of_metric = np.array(scores)[..., study.metrics.index(metric)]
        return defined_mean(of_metric.reshape(-1, pieces, *of_metric.shape[1:]), 1)

    test = by_fold([result.scores for result in results])
    sliced = len(test) < study.design.folds and all(result.jackknife.size for result in results)
    return _ShareScores(
        rows=round(np.mean([result.rows for result in results])),
        train=by_fold([result.train_scores for result in results]),
        test=test,
        jackknife=by_fold([result.jackknife for result in results]) if sliced else None,
    )


def size_curve(study: Study, method: Method, metric: Metric) -> list[SizePoint]:
    """Empty without members or stages."""
    by_size = _scores_by_size(study, method, metric)
    return [SizePoint(size, over_folds(study, scores, metric.bounds)) for size, scores in by_size.items()]


def more_rows(study: Study, method: Method, metric: Metric) -> str:
    """What more rows would do, in words, from the gain between half the training rows and all of them."""
    halves = _share_scores(study, method, metric, 2)
    assert halves
    whole, jackknife = (by_method[0, : len(halves.test)] for by_method in fold_scores(study, [method], metric))
    return _outlook(
        study, metric, halves.test, whole, None if halves.jackknife is None else jackknife - halves.jackknife
    )


def more_members(study: Study, method: Method, metric: Metric) -> MoreMembers | None:
    """From the gain between half the members and all of them. None for a method that cannot be given more."""
    if not any(setting.name == "members" for setting in method.offered):
        return None
    by_size = _scores_by_size(study, method, metric)
    whole = max(by_size, default=0)
    half = max((size for size in by_size if size <= whole / 2), default=None)
    if half is None:
        return None
    points = (SizePoint(size, over_folds(study, by_size[size], metric.bounds)) for size in (half, whole))
    return MoreMembers(_outlook(study, metric, by_size[half], by_size[whole]), *points)


def _outlook(study: Study, metric: Metric, half: Array, whole: Array, jackknife: Array | None = None) -> str:
    """The next doubling is expected to gain no more than the last one did. The scores are by fold."""
    gain = estimate(metric.sign * (whole - half), overlap(study), jackknife)
    if not gain.mean > margin_of(metric, float(defined_mean(whole))):
        return "would probably not help much"
    return "would probably help" if gain.below(0) < 1 - _PROBABLE else "may help, though the gain could be luck"


def _scores_by_size(study: Study, method: Method, metric: Metric) -> dict[int, Array]:
    """Each fold's score, fewest members first. A fold whose ensemble stopped early keeps its last score."""
    results = study.outer_results(method)
    if min(len(result.sizes) for result in results) == 0 or max(len(result.sizes) for result in results) < 2:
        return {}
    column = study.metrics.index(metric)
    sizes = np.unique(np.concatenate([result.sizes for result in results]))
    scores = np.array([r.size_scores[np.searchsorted(r.sizes, sizes, "right") - 1, column] for r in results])
    return dict(zip(sizes.tolist(), scores.T, strict=True))
