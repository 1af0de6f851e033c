"""The scores, all computed in one pass over a model's outputs.

A study scores thousands of small arrays, where scikit-learn's input checks would cost more than the
fits. The tests hold these functions to scikit-learn's values. An undefined score is NaN, never 0.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ensemble_core.arrays import Array, Outputs

SMALLEST_PROBABILITY = float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    help: str
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1


def _loss(name: str, label: str, help: str) -> Metric:
    return Metric(name, label, help, higher_is_better=False, bounds=(0.0, np.inf))


CLASS_METRICS = (
    Metric("accuracy", "Accuracy", "The share of rows given the right class."),
    Metric(
        "balanced_accuracy",
        "Balanced accuracy",
        "The share of rows given the right class, when every class counts equally, however rare.",
    ),
    Metric("precision", "Precision", "The share of the rows given a class that really are that class."),
    Metric("recall", "Recall", "The share of the rows of a class that are found."),
    Metric("f1", "F1", "A mix of precision and recall that is high only when both are."),
    Metric("roc_auc", "ROC AUC", "How often it can tell a row of a class from a row of another; 0.5 is guessing."),
    _loss("log_loss", "Log loss", "How far the probabilities are from the truth; confident mistakes cost most."),
)
NUMBER_METRICS = (
    _loss("mse", "MSE", "The average squared miss."),
    _loss("rmse", "RMSE", "The typical miss in the target's own units, with large misses counting extra."),
    _loss("mae", "MAE", "The average miss in the target's own units."),
    Metric(
        "r2",
        "R²",
        "The share of the target's variation that is explained; 0 is guessing.",
        bounds=(-np.inf, 1),
    ),
)
METRICS = {metric.name: metric for metric in CLASS_METRICS + NUMBER_METRICS}


def metrics_for(classes: int) -> tuple[Metric, ...]:
    """The metrics of a task with so many classes, or with 0 for a number."""
    return CLASS_METRICS if classes else NUMBER_METRICS


def class_count(outputs: Outputs) -> int:
    """How many classes these outputs are for; 0 for a number."""
    return int(outputs.shape[-1]) if outputs.shape[-1] > 1 else 0


def answers(outputs: Outputs) -> Array:
    """The predicted classes, or numbers. Works on stacks of outputs too. A tie goes to the first class."""
    if outputs.shape[-1] == 2:  # several times quicker than argmax over so short an axis
        return (outputs[..., 1] > outputs[..., 0]).astype(np.intp)
    return outputs[..., 0] if outputs.shape[-1] == 1 else np.asarray(outputs.argmax(axis=-1))


def losses(y: Array, outputs: Outputs) -> Array:
    """Each row's 0-1 or squared loss."""
    return np.asarray((answers(outputs) - y) ** 2 if outputs.shape[-1] == 1 else answers(outputs) != y)


def confusion(y: Array, labels: Array, classes: int, weights: Array | None = None) -> Array:
    """[true class, predicted class] counts."""
    return np.bincount(y.astype(np.intp) * classes + labels, weights, classes**2).reshape(classes, classes)


def ratio(top: ArrayLike, bottom: ArrayLike) -> Array:
    """top / bottom, and NaN where bottom is 0."""
    return np.asarray(np.divide(top, np.where(np.asarray(bottom) == 0, np.nan, bottom)))


def defined_mean(values: Array, axis: int | None = None) -> Array:
    """The mean of the values that are not NaN, and NaN if there are none."""
    return ratio(np.nansum(values, axis=axis), np.sum(~np.isnan(values), axis=axis))


def area_under_roc(is_member: Array, scores: Array) -> float:
    """The chance that a member outscores a row that is none, ties counting half. NaN without both kinds."""
    inside, outside = np.sort(scores[is_member]), np.sort(scores[~is_member])
    if not len(inside) or not len(outside):
        return float("nan")
    beaten = outside.searchsorted(inside, "left").sum() + outside.searchsorted(inside, "right").sum()
    return float(beaten / (2 * len(inside) * len(outside)))


def score_by(metric: Metric, y: Array, outputs: Outputs, positive: int | None) -> float:
    """One metric. ROC AUC is most of the work of `score`, so it is skipped unless it is the one."""
    place = metrics_for(class_count(outputs)).index(metric)
    return float(score(y, outputs, positive, with_area=metric.name == "roc_auc")[place])


def score(y: Array, outputs: Outputs, positive: int | None, with_area: bool = True) -> Array:
    """Every metric of the task, in the order of `metrics_for`.

    Precision, recall and F1 are those of the positive class or, without one, the mean over classes.
    """
    if outputs.shape[1] == 1:
        misses = outputs[:, 0] - y
        squared = np.mean(misses**2)
        return np.array([squared, np.sqrt(squared), np.abs(misses).mean(), 1 - ratio(squared, y.var())])
    counts = confusion(y, answers(outputs), outputs.shape[1])
    hits = counts.diagonal()
    actual = counts.sum(axis=1)
    called = counts.sum(axis=0)
    per_class = ratio(np.array([hits, hits, 2 * hits]), np.array([called, actual, called + actual]))
    present = np.flatnonzero(actual)
    if positive is None:
        precision_recall_f1 = np.nan_to_num(per_class[:, called + actual > 0]).mean(axis=1)
    else:
        precision_recall_f1 = per_class[:, positive]
    ranked = present if positive is None else [positive]
    area = np.mean([area_under_roc(y == k, outputs[:, k]) for k in ranked]) if with_area else np.nan
    truth = np.maximum(outputs[np.arange(len(y)), y].astype(float), SMALLEST_PROBABILITY)
    accuracy = hits.sum() / len(y)
    balanced_accuracy = per_class[1, present].mean()
    return np.array([accuracy, balanced_accuracy, *precision_recall_f1, area, -np.log(truth).mean()])
