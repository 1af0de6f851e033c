"""What a method gets wrong, on held-out rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ensemble_core.analysis.columns import side_by_side
from ensemble_core.analysis.held_out import held_out
from ensemble_core.arrays import Array
from ensemble_core.engine.fits import spaced
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import answers, confusion, ratio

_CURVE_POINTS = 250
MOST_HARD_ROWS = 200


def confusion_of(study: Study, method: Method) -> Array:
    """[true class, predicted class] counts."""
    held = held_out(study, method)
    return confusion(held.y, answers(held.outputs), len(study.task.classes))


def class_scores(study: Study, method: Method) -> pd.DataFrame:
    counts = confusion_of(study, method)
    hits, actual, called = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    scores = {"recall": ratio(hits, actual), "precision": ratio(hits, called), "f1": ratio(2 * hits, actual + called)}
    return pd.DataFrame({"class": study.task.classes, "rows": actual} | scores)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Going down the rows from the highest score: how many are taken, and how many of those are the class."""

    taken: Array
    found: Array

    @property
    def recall(self) -> Array:
        return ratio(self.found, self.found[-1])

    @property
    def precision(self) -> Array:
        return ratio(self.found, self.taken)

    @property
    def false_alarms(self) -> Array:
        return ratio(self.taken - self.found, self.taken[-1] - self.found[-1])

    @property
    def share(self) -> Array:
        return ratio(self.taken, self.taken[-1])


def rank(is_member: Array, scores: Array, most: int = _CURVE_POINTS) -> Ranking:
    """Rows with equal scores are taken together. The points kept are spread over the rows, and over the class."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.append(np.diff(scores[order]) != 0, True))
    taken, found = np.append(0, ends + 1), np.append(0, np.cumsum(is_member[order])[ends])
    if len(taken) > 2 * most:
        by_class = np.searchsorted(found, np.linspace(0, found[-1], most))
        kept = np.unique(np.r_[spaced(len(taken), most), by_class, len(taken) - 1])
        taken, found = taken[kept], found[kept]
    return Ranking(taken, found)


def ranking(study: Study, method: Method, about: int) -> Ranking | None:
    """None unless the held-out rows hold both this class and others."""
    held = held_out(study, method)
    is_member = held.y == about
    return rank(is_member, held.outputs[:, about]) if 0 < is_member.sum() < len(is_member) else None


@dataclass(frozen=True, eq=False)
class HardRows:
    table: pd.DataFrame
    """The worst first: the row's number, what the methods made of it, and its cells."""
    missed_by_most: int
    missed_by_all: int
    rows: int
    methods: int


def hard_rows(study: Study) -> HardRows:
    """A number counts as missed when the method is further off than the target's standard deviation."""
    task, methods = study.task, [method for method in study.scored if method != study.baseline]
    first = held_out(study, methods[0])
    missed, total = np.zeros(len(first.y), np.intp), np.zeros(first.outputs.shape)
    for method in methods:
        outputs = held_out(study, method).outputs
        missed += np.abs(answers(outputs) - first.y) > (0 if task.classes else first.y.std())
        total += outputs
    together = answers(total / len(methods))
    distance = -total[np.arange(len(total)), first.y] if task.classes else np.abs(together - first.y)
    most = int(np.count_nonzero(2 * missed > len(methods)))
    worst = np.lexsort((-distance, -missed))[: min(most, MOST_HARD_ROWS)]
    places = task.rows[first.rows[worst]]
    labels = np.array(task.classes).__getitem__ if task.classes else np.asarray
    ours = {"Row": places + 1, "Missed by": missed[worst], "Truth": labels(first.y[worst])}
    cells = task.table.frame.iloc[places].drop(columns=task.options.target).reset_index(drop=True)
    cells = cells.astype(dict.fromkeys(cells.select_dtypes("category"), "str"))
    table = side_by_side(pd.DataFrame(ours | {"Methods say": labels(together[worst])}), cells, ours_first=True)
    return HardRows(table, most, int(np.count_nonzero(missed == len(methods))), len(missed), len(methods))
