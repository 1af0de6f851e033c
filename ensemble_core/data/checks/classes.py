"""Rare and dominant classes, and the metric and positive class that suit them."""

from collections.abc import Iterator

import numpy as np

from ensemble_core import wording
from ensemble_core.arrays import Array
from ensemble_core.data.checks.common import MOST_NAMED, named
from ensemble_core.data.task import Task, TaskOptions
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice, Remedy

FEWEST_TO_TEST = 5
DOMINANT_SHARE = 2 / 3
_HEAVY_KURTOSIS = 10
"""A bell curve has 3 and waiting times have 9. Beyond that, a few rows decide any squared error."""
_SPIKE_SHARE = 1 / 3
_AFFIRMATIVE = {"yes", "y", "true", "1", "positive"}


def is_dominated(counts: Array) -> bool:
    """One class has two thirds of the rows, or half of them and three times the next class."""
    second, first = np.sort(counts)[-2:]
    share = first / counts.sum()
    return bool(share >= DOMINANT_SHARE or (share >= 0.5 and first >= 3 * second))


def _has_heavy_tail(y: Array) -> bool:
    """Where most targets are one value, such as 0, MAE would reward always answering that, so RMSE stays."""
    deviations = y - np.median(y)
    if np.mean(deviations == 0) >= _SPIKE_SHARE:
        return False
    deviations /= np.abs(deviations).max()  # or huge numbers would overflow
    deviations -= deviations.mean()
    return bool(np.mean(deviations**4) > _HEAVY_KURTOSIS * np.mean(deviations**2) ** 2)


def suitable_metric(y: Array, classes: tuple[str, ...]) -> str:
    """The name of the metric to rank by: one that neither guessing nor a few rows can win."""
    if not classes:
        return "mae" if _has_heavy_tail(y) else "rmse"
    if not is_dominated(np.bincount(y)):
        return "accuracy"
    return "roc_auc" if len(classes) == 2 else "balanced_accuracy"


def positive_class(y: Array, classes: tuple[str, ...], options: TaskOptions) -> int | None:
    """Of two classes, the position of the one of interest: the user's, or else the rarer. Otherwise None."""
    if len(classes) != 2:
        return None
    if options.positive is None:
        first, second = np.bincount(y)
        if first == second:
            return 0 if classes[0].casefold() in _AFFIRMATIVE else 1
        return 0 if first < second else 1
    if options.positive not in classes:
        raise InputError(
            f"{options.positive!r} is not a class of {options.target!r}, whose classes are "
            f"{named(classes)}. Choose one of those as the positive class."
        )
    return classes.index(options.positive)


def class_notices(task: Task, could_be_number: bool) -> Iterator[Notice]:
    if task.classes:
        yield from _rare(task, could_be_number)
        yield from _imbalance(task)


def _rare(task: Task, could_be_number: bool) -> Iterator[Notice]:
    rare = {label: count for label, count in task.class_counts.items() if count < FEWEST_TO_TEST}
    if rare:
        named = [f"{label!r} ({wording.count(count, 'row')})" for label, count in rare.items()][:MOST_NAMED]
        more = f" and {len(rare) - len(named)} more" if len(rare) > len(named) else ""
        remedies = [Remedy("Leave those rows out", {"drop_classes": (*task.options.drop_classes, *rare)})]
        if len(task.classes) - len(rare) < 2:
            remedies = []
        if could_be_number:
            remedies.append(Remedy("Predict a number instead", {"kind": "regression"}))
        yield Notice(
            "rare_class",
            f"Too rare to test: {', '.join(named)}{more}. Those rows stay in the study, but the scores say "
            f"little about a class with fewer than {FEWEST_TO_TEST} rows.",
            (task.options.target,),
            tuple(remedies),
        )


def _imbalance(task: Task) -> Iterator[Notice]:
    counts = np.bincount(task.y)
    if not is_dominated(counts):
        return
    share = counts.max() / counts.sum()
    metric = "ROC AUC" if task.metric == "roc_auc" else "balanced accuracy"
    commonest = task.class_name(task.classes[counts.argmax()])
    message = (
        f"{wording.percent(share)} of the rows are “{commonest}”, so always giving that answer would look "
        f"accurate. Methods are ranked by {metric} instead, a score that guessing cannot win."
    )
    weighted = task.options.balance
    remedies = [Remedy("Stop weighting" if weighted else "Weight the classes", {"balance": not weighted})]
    if task.positive is not None:
        message += f" The aim is to find the rows that are “{task.class_name(task.classes[task.positive])}”."
        other = task.classes[1 - task.positive]
        remedies.append(Remedy(f"Find {other!r} instead", {"positive": other}))
    if weighted:
        message += " The rows are weighted so that every class counts the same in training."
    yield Notice("imbalance", message, (task.options.target,), tuple(remedies))
