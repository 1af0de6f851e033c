"""Where the table cannot settle how to make the folds, a quick method is scored on both kinds.

The quick method is the best of a ridge regression and nearest neighbours, on a sample. Between them they profit from
whatever the study's methods would: a label's past targets, and rows that look alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.checks.likeness import compared_features, one_of_each, squared_distances, standardised
from ensemble_core.data.sampling import sample_units, stretches
from ensemble_core.data.splits import assign_folds, hold_out
from ensemble_core.data.task import Task

_MOST_ROWS = 1200  # scores within about 0.03, in a tenth of a second
_FEWEST_ROWS = 40
_FEWEST_GROUPS = 40  # in a sample, so that a score for new groups does not rest on a few
_FOLDS = 5
_MOST_LEVELS = 20  # of a category; the rarer ones are not told apart
_NEIGHBOURS = (1, 4, 16)
_RIDGE_PENALTY = 3.0
# Two figures differ if the harder way loses this much of the range from guessing to perfection. Less is within the
# luck of a small table. Many files come in batches, and lose something in their own order without being a series.
_LOSS = 0.15
_LOSS_IN_ANY_ORDER = 0.3
_LEAST_LOSS = 0.12
_FACTOR = 3  # a smaller loss counts if it triples the errors, or leaves a third of the skill


@dataclass(frozen=True)
class Figures:
    """The quick method's scores on shuffled folds, and on folds that hold out whole groups or later rows."""

    metric: str
    shuffled: float
    apart: float
    guessing: float
    """What the second must beat. For later rows, repeating the latest level counts as guessing too."""

    def sentence(self, others: str) -> str:
        """Both figures in words. `others` names the rows of the second, such as "later rows"."""
        apart = f"{self.apart:.2f}" if self.apart > self.guessing else "no better than guessing"
        return f"A quick method scores {self.metric} {self.shuffled:.2f} for rows like these; for {others}, {apart}."


def on_new_groups(task: Task, groups: Array, column: str | None = None) -> Figures | None:
    """Both figures, or None if they are about the same. `groups` numbers each row's, and comes from `column`."""
    rows = one_of_each(task.units)
    rows = rows[sample_units(groups[rows], np.zeros(len(rows)), _MOST_ROWS, _FEWEST_GROUPS)]
    rows = np.random.default_rng(0).permutation(rows)[:_MOST_ROWS]
    groups = pd.factorize(groups[rows])[0]
    if len(rows) < _FEWEST_ROWS or groups.max() < _FOLDS:
        return None
    folds = assign_folds(groups, _strata(task, rows), _FOLDS, False, (0,))
    return _compare(task, rows, _points(task, rows, column), groups, folds, _LOSS)


def on_later_rows(task: Task, rows: Array, times: Array, is_series: bool) -> Figures | None:
    """Both figures, or None if they are about the same. `rows` come in the order of their `times`."""
    chosen = stretches(len(rows), _MOST_ROWS)
    rows = rows[chosen]
    moments = pd.factorize(times[chosen])[0]
    if len(rows) < _FEWEST_ROWS or moments.max() < _FOLDS:
        return None
    folds = assign_folds(moments, moments, _FOLDS, True, (0,))
    bar = _LOSS if is_series else _LOSS_IN_ANY_ORDER
    return _compare(task, rows, _points(task, rows), np.arange(len(rows)), folds, bar)


def _compare(task: Task, rows: Array, points: Array, groups: Array, folds: Array, bar: float) -> Figures | None:
    """Shuffled folds against `folds`, which go by time if some rows are in none."""
    if task.classes:
        codes = pd.factorize(task.y[rows])[0]
        targets = np.eye(codes.max() + 1)[codes]
    else:
        targets = standardised(task.y[rows, None])
    scored = folds >= 0
    if not np.ptp(targets[scored], axis=0).any():
        return None
    balanced = bool(task.classes) and task.metric != "accuracy"
    distances = squared_distances(points, points)

    def best_score(folds: Array, ordered: bool) -> float:
        outputs = np.zeros((1 + len(_NEIGHBOURS), *targets.shape))
        for fold in range(_FOLDS):
            train, test = hold_out(folds, fold, ordered)
            outputs[0, test] = _ridge(points, targets, groups, train, test)
            outputs[1:, test] = list(_neighbours(distances[test][:, train], targets[train]))
        return max(_score(output[scored], targets[scored], balanced) for output in outputs)

    shuffled = best_score(assign_folds(np.arange(len(rows)), _strata(task, rows), _FOLDS, False, (0,)), False)
    apart = best_score(folds, ordered=not scored.all())
    guessing = _score(np.tile(targets[scored].mean(axis=0), (int(scored.sum()), 1)), targets[scored], balanced)
    loss = (shuffled - max(apart, guessing)) / (1 - guessing)
    is_drastic = 1 - apart >= _FACTOR * (1 - shuffled) or shuffled - guessing >= _FACTOR * (apart - guessing)
    if loss < (_LEAST_LOSS if is_drastic else bar):
        return None
    metric = "balanced accuracy" if balanced else "accuracy" if task.classes else "R²"
    if not scored.all():
        guessing = max(guessing, _score(_latest_levels(targets, folds)[scored], targets[scored], balanced))
    return Figures(metric, shuffled, apart, guessing)


def _latest_levels(targets: Array, folds: Array) -> Array:
    """For each row of a fold by time, the mean target of the last few rows before that fold."""
    levels = np.zeros(targets.shape)
    for fold in range(_FOLDS):
        train, test = hold_out(folds, fold, True)
        levels[test] = targets[np.sort(train)[-max(_NEIGHBOURS) :]].mean(axis=0)
    return levels


def _strata(task: Task, rows: Array) -> Array:
    return task.y[rows] if task.classes else np.zeros(len(rows), np.intp)


def _points(task: Task, rows: Array, without: str | None = None) -> Array:
    """The rows as standardised numbers and indicators of labels."""
    features = [j for j in compared_features(task) if task.features[j].column != without]
    numbers = [j for j in features if task.features[j].is_number]
    blocks = [standardised(task.x[np.ix_(rows, numbers)])] if numbers else [np.zeros((len(rows), 1))]
    for j in sorted(set(features) - set(numbers)):
        codes = pd.factorize(task.x[rows, j], use_na_sentinel=False)[0]
        blocks.append(codes[:, None] == np.argsort(-np.bincount(codes), kind="stable")[:_MOST_LEVELS])
    return np.hstack(blocks)


def _ridge(points: Array, targets: Array, groups: Array, train: Array, test: Array) -> Array:
    """A linear fit, corrected by its mean error on the training rows of the same group."""
    centred = points - points[train].mean(axis=0)
    x = centred[train]
    mean = targets[train].mean(axis=0)
    weights = np.linalg.solve(x.T @ x + _RIDGE_PENALTY * np.eye(x.shape[1]), x.T @ (targets[train] - mean))
    fitted = mean + centred @ weights
    errors = np.zeros((groups.max() + 1, targets.shape[1]))
    np.add.at(errors, groups[train], targets[train] - fitted[train])
    errors /= np.maximum(np.bincount(groups[train], minlength=len(errors)), 1)[:, None]
    return np.asarray(fitted[test] + errors[groups[test]])


def _neighbours(distances: Array, targets: Array) -> Iterator[Array]:
    most = min(max(_NEIGHBOURS), len(targets))
    nearest = np.argpartition(distances, most - 1, axis=1)[:, :most]
    nearest = np.take_along_axis(nearest, np.argsort(np.take_along_axis(distances, nearest, axis=1)), axis=1)
    for count in _NEIGHBOURS:
        yield targets[nearest[:, :count]].mean(axis=1)


def _score(outputs: Array, targets: Array, balanced: bool) -> float:
    """R² for one column of targets, and otherwise accuracy."""
    if targets.shape[1] == 1:
        return float(1 - np.mean((outputs - targets) ** 2) / targets.var())
    truth = targets.argmax(axis=1)
    if not balanced:
        return float(np.mean(outputs.argmax(axis=1) == truth))
    sizes = targets.sum(axis=0)
    right = (outputs / np.where(sizes > 0, sizes, np.inf)).argmax(axis=1) == truth
    return float(np.average(right, weights=1 / sizes[truth]))
