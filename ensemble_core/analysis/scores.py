"""The leaderboard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import METRICS, Metric, defined_mean
from ensemble_core.stats.inference import LEVEL, Estimate, Interval, estimate, upper_limit


@dataclass(frozen=True)
class Entry:
    """A method's row on the leaderboard."""

    method: Method
    score: Interval
    seconds: float
    """To fit one fold and predict it, with all that it builds on."""
    base: Method | None
    gain: Interval | None
    """Over `base`; positive is better, whatever the metric."""
    out_of_bag: float


def overlap(study: Study) -> float:
    """Held-out rows for each training row."""
    folds = study.design.folds
    return 2 / (folds + 1) if study.splits.ordered else 1 / (folds - 1)


def fold_scores(study: Study, methods: Sequence[Method], metric: Metric) -> tuple[Array, Array]:
    """[method, fold] scores, and their [method, fold, slice] jackknife."""
    column = study.metrics.index(metric)
    results = [study.outer_results(method) for method in methods]
    return (
        np.array([[result.scores[column] for result in folds] for folds in results]),
        np.array([[result.jackknife[:, column] for result in folds] for folds in results]),
    )


def slice_scores(study: Study, methods: Sequence[Method], metric: Metric) -> Array:
    """[method, slice]: each slice's own score in the first repeat, recovered from the jackknife. NaN if undefined."""
    scores, jackknife = fold_scores(study, methods, metric)
    slices = np.sum(~np.isnan(jackknife), axis=2, keepdims=True)
    own = scores[..., None] + (slices - 1) * (defined_mean(jackknife, 2)[..., None] - jackknife)
    return np.asarray(own[:, : study.design.folds].reshape(len(methods), -1))


def over_folds(
    study: Study, values: Array, bounds: tuple[float, float] = (-np.inf, np.inf), jackknife: Array | None = None
) -> Interval:
    """The mean of any figure measured once a fold, with its 95% interval. Two or three folds need their jackknife."""
    return estimate(np.asarray(values, float), overlap(study), jackknife).interval(bounds)


def score_of(study: Study, method: Method, metric: Metric) -> Interval:
    """The method's mean score over the folds, with its 95% interval."""
    scores, jackknife = fold_scores(study, [method], metric)
    interval = estimate(scores[0], overlap(study), jackknife[0], study.design.repeats).interval(metric.bounds)
    if not study.task.classes and not metric.higher_is_better:
        return replace(interval, high=float(np.fmax(interval.high, _worst_error(study, method, metric))))
    if study.task.classes and metric.higher_is_better and interval.low == 1 and method != study.baseline:
        # No mistake in n rows has no spread, and yet does not prove that there will be none.
        rows = len(study.task.y) if metric.name == "accuracy" else min(study.task.class_counts.values())
        return replace(interval, low=(LEVEL / 2) ** (1 / rows))
    return interval


def _worst_error(study: Study, method: Method, metric: Metric) -> float:
    """The upper limit of an error in numbers, allowing for large misses that these rows happen to lack."""
    if metric.name == "rmse":
        return float(np.sqrt(_worst_error(study, method, METRICS["mse"])))
    losses = slice_scores(study, [method], metric)[0]
    losses = np.maximum(losses[~np.isnan(losses)], 0)
    if not len(losses):
        return float("nan")
    scores, jackknife = fold_scores(study, [method], metric)
    return upper_limit(losses, float(estimate(scores[0], overlap(study), jackknife[0], study.design.repeats).error))


def advantages(study: Study, methods: Sequence[Method], metric: Metric) -> Estimate:
    """[i, j]: how much better method i is than method j, fold by fold."""
    scores, jackknife = (metric.sign * values for values in fold_scores(study, methods, metric))
    return estimate(scores[:, None] - scores, overlap(study), jackknife[:, None] - jackknife, study.design.repeats)


def bases_of(study: Study, method: Method) -> list[Method]:
    """The study's methods that an ensemble is built on."""
    ids = [base.id for base in method.bases] or [method.spec.built_on]
    return [other for other in study.scored if other.id in ids]


def fit_seconds(study: Study, fit: Fit) -> float:
    """With all that it builds on. A fit that is needed twice over counts once."""
    return sum(study.results[each].seconds for each in _with_needs(study, fit))


def _with_needs(study: Study, fit: Fit) -> dict[Fit, None]:
    return {fit: None} | {each: None for need in fit.needs(study.splits) for each in _with_needs(study, need)}


def leaderboard(study: Study, metric: Metric) -> list[Entry]:
    """Best first, and undefined scores last. A combiner's gain is over the best of its bases."""
    scores = {method: score_of(study, method, metric) for method in study.scored}
    ranked = sorted(study.scored, key=lambda method: np.nan_to_num(-metric.sign * scores[method].mean, nan=np.inf))
    return [_entry(study, method, metric, scores[method], ranked) for method in ranked]


def ranked(study: Study, metric: Metric) -> tuple[Method, ...]:
    """The scored methods, best first, without the baseline."""
    return tuple(entry.method for entry in leaderboard(study, metric) if entry.method != study.baseline)


def leaderboard_table(study: Study, metric: Metric) -> pd.DataFrame:
    """By method id, best first: the ranking metric with its interval, then everything else."""
    rows = {
        entry.method.id: {
            "label": entry.method.label,
            metric.name: entry.score.mean,
            "low": entry.score.low,
            "high": entry.score.high,
            "base": entry.base and entry.base.id,
            "gain": entry.gain.mean if entry.gain else np.nan,
            "out_of_bag": entry.out_of_bag,
            "fit_seconds": entry.seconds,
        }
        | {other.name: score_of(study, entry.method, other).mean for other in study.metrics if other != metric}
        for entry in leaderboard(study, metric)
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")


def _entry(study: Study, method: Method, metric: Metric, score: Interval, ranked: list[Method]) -> Entry:
    base = min(bases_of(study, method), key=ranked.index, default=None)
    gain = None if base is None else advantages(study, [method, base], metric)[0, 1].interval()
    seconds = np.median([fit_seconds(study, fit) for fit in study.outer_fits(method)])
    bagged = [r.facts["oob_scores"] for r in study.outer_results(method) if "oob_scores" in r.facts]
    out_of_bag = defined_mean(np.array([scores[study.metrics.index(metric)] for scores in bagged]))
    return Entry(method, score, float(seconds), base, gain, float(out_of_bag))
