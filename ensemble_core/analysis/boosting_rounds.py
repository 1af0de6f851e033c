"""What AdaBoost did in each round, and which rows it attended to."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import answers, ratio


@dataclass(frozen=True, eq=False)
class Rounds:
    """A value for each round, as the mean over the folds."""

    errors: Array
    """The member's error on the training rows, as they were weighted."""
    weights: Array
    rows_in_play: Array
    """The effective number of rows, (sum w)^2 / sum w^2, as a share of the training rows."""


@dataclass(frozen=True, eq=False)
class HeavyRows:
    """The rows that drew the most weight, heaviest first."""

    rows: Array
    """Positions in the task."""
    growth: Array
    """The row's mean weight over the rounds, as a multiple of the weight that it began with."""
    answers: Array
    """The class or number predicted when the row was held out; NaN if it never was."""
    share: float
    """Of all the weight."""


def _boosted_fits(study: Study, method: Method) -> list[Fit]:
    return [fit for fit in study.outer_fits(method) if "round_errors" in study.results[fit].facts]


def with_rounds(study: Study) -> list[Method]:
    return [method for method in study.scored if _boosted_fits(study, method)]


def rounds(study: Study, method: Method) -> Rounds:
    results = [study.results[fit] for fit in _boosted_fits(study, method)]
    by_fold = [(r.facts["round_errors"], r.facts["weights"], r.facts["effective_rows"] / r.rows) for r in results]
    return Rounds(*np.mean(by_fold, axis=0))


def heavy_rows(study: Study, method: Method, most: int) -> HeavyRows:
    """Means over the fits that learned from the row. At most a tenth of the rows are called heavy."""
    y = study.task.y
    total, growth, seen = np.zeros((3, len(y)))
    for fit in _boosted_fits(study, method):
        train, weights = study.splits.train(fit.part), study.results[fit].facts["row_weights"]
        balanced = study.task.classes and study.task.options.balance
        start = 1 / np.bincount(y[train])[y[train]] if balanced else np.ones(len(train))
        total[train] += weights
        growth[train] += weights * start.mean() / start
        seen[train] += 1
    total, growth = np.nan_to_num(ratio(np.array([total, growth]), seen))
    rows = np.argsort(-growth, kind="stable")[: min(most, max(np.count_nonzero(seen) // 10, 1))]
    outputs = study.held_out(method)[rows]
    said = np.where(np.isnan(outputs[:, 0]), np.nan, answers(outputs))
    return HeavyRows(rows, growth[rows], said, float(total[rows].sum() / total.sum()))
