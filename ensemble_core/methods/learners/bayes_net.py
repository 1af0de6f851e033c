"""Tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt, 1997)."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.learners.binning import Bins, learn_bins
from ensemble_core.methods.learners.counting import blocks, softmax_over, tally, weighted_rows, xlogx
from ensemble_core.methods.model import Model
from ensemble_core.methods.spec import Cost, Method, Setting, Spec
from ensemble_core.stats.spanning import spanning_tree

_MOST_LINKED_CODES = 600
"""Links cost the square of this. The less informative columns beyond it depend on the class alone."""


@dataclass(frozen=True, eq=False)
class BayesNetwork(Model):
    bins: Bins
    parents: Array
    """The other column that each column depends on, or -1."""
    tables: list[Array]
    """For each column, [parent's code, own code, class] log chances."""
    totals: Array

    def predict(self, x: Features) -> Outputs:
        codes = self.bins.codes(x).T
        scores = np.tile(np.log(np.maximum(self.totals, 1e-300)), (len(x), 1))
        for own, parent, table in zip(codes, self.parents, self.tables, strict=True):
            scores += table[codes[parent] if parent >= 0 else 0, own]
        return softmax_over(self.totals > 0, scores)


def dependence(codes: Array, sizes: Array, y: Array, weights: Array) -> Array:
    """[column, column] mutual information given the class, in bits."""
    starts = np.cumsum(sizes) - sizes
    width = sizes.sum()
    terms = np.zeros((width, width))
    whole = 0.0
    for label in np.unique(y):
        rows = np.flatnonzero(y == label)
        pairs = np.zeros((width, width))
        for part in (rows[block] for block in blocks(len(rows), width)):
            marks = np.zeros((len(part), width))
            np.put_along_axis(marks, codes[part] + starts, np.sqrt(weights[part])[:, None], axis=1)
            pairs += marks.T @ marks
        terms += xlogx(pairs)
        whole += float(xlogx(weights[rows].sum()))
    joint = np.add.reduceat(np.add.reduceat(terms, starts), starts, axis=1)
    alone = np.diag(joint)
    return np.asarray((joint - alone[:, None] - alone + whole) / weights.sum())


def _log_chances(counts: Array, smoothing: float) -> Array:
    """Thin counts lean on naive Bayes, and that on the column's overall shares. An unseen code says nothing."""
    by_class = counts.sum(axis=0)
    overall = by_class.sum(axis=1, keepdims=True) / by_class.sum()
    naive = (by_class + smoothing * overall) / (by_class.sum(axis=0) + smoothing)
    chances = (counts + smoothing * naive) / (counts.sum(axis=1, keepdims=True) + smoothing)
    return np.asarray(np.log(np.where(chances > 0, chances, 1.0)))


def fit(method: Method, training: Training) -> Model:
    rows, weights = weighted_rows(training)
    bins = learn_bins(training)
    y = training.y[rows]
    classes = training.classes
    codes = bins.codes(training.x)[rows]
    sizes = bins.sizes
    parents = np.full(len(sizes), -1)
    linked = np.count_nonzero(np.cumsum(sizes) <= _MOST_LINKED_CODES)
    if linked > 1:
        parents[:linked] = spanning_tree(-dependence(codes[:, :linked], sizes[:linked], y, weights))
    tables = []
    for column, parent in enumerate(parents):
        given, kinds = (codes[:, parent].astype(np.intp), sizes[parent]) if parent >= 0 else (0, 1)
        keys = (given * sizes[column] + codes[:, column]) * classes + y
        tables.append(_log_chances(tally(keys, weights, kinds, sizes[column], classes), method["smoothing"]))
    return BayesNetwork(bins, parents, tables, tally(y, weights, classes))


BAYES_NET = Spec(
    "bayes_net",
    "Bayesian network",
    "Like naive Bayes, but each column may also depend on one other, so related columns are not counted twice.",
    fit,
    (
        Setting(
            "smoothing",
            "Smoothing",
            5.0,
            "How many rows a combination of values needs before its own counts are trusted. "
            "Higher values give a simpler model.",
            0.01,
            10_000,
            grid=(200.0, 50.0, 15.0, 5.0, 1.0, 0.2),
        ),
    ),
    regression=False,
    gives_scores=True,
    cost=Cost(0.003, 1.3e-7, per_class=0.05),
)
