"""Classification based on predictive association rules (Yin and Han, 2003): rules grown greedily."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.learners.association import ANY, LENGTH, LONGEST, Baskets, Items, covers
from ensemble_core.methods.learners.counting import PRIOR_SHARE, softmax_over
from ensemble_core.methods.model import Model
from ensemble_core.methods.spec import Cost, Method, Setting, Spec

_NEARLY_BEST = 0.99
_DECAY = 2 / 3
_WEIGHT_LEFT = 0.05
_LEAST_GAIN = 0.7
"""These four are the paper's."""

_MOST_SIBLINGS = 3
_MOST_RULES = 600
"""How many rules are grown, over all classes. On a noisy table the weight would take thousands to run out."""

_FEWEST_RULES_A_CLASS = 30
_SHARPNESS = 5.0
"""Scores lie between 0 and 1. Stretched, they give shares of a usual spread."""

Itemset = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class BestRules(Model):
    """A class scores the mean accuracy of its `best` few rules that match the row."""

    items: Items
    itemsets: Array
    labels: Array
    accuracy: Array
    """Falling, so that a class's first matches are its best."""
    best: int
    prior: Array

    def predict(self, x: Features) -> Outputs:
        scores = np.tile(PRIOR_SHARE * self.prior, (len(x), 1))
        for block, matches in self.items.matches(self.itemsets, x):
            for label in np.unique(self.labels):
                own = self.labels == label
                heard = matches[own] & (np.cumsum(matches[own], axis=0, dtype=np.int16) <= self.best)
                scores[block, label] += self.accuracy[own] @ heard / np.maximum(heard.sum(axis=0), 1)
        return softmax_over(self.prior > 0, _SHARPNESS * scores)


def foil_gain(positive: Array, negative: Array) -> Array:
    """For each item, from the weights of the covered rows that have it."""
    precision = np.log((positive + 1e-100) / (positive + negative + 1e-100))
    return np.asarray(positive * (precision - precision[ANY]))


class _Grower:
    """One class's rules. Only its own rows' weights change, so the others are counted once an itemset."""

    def __init__(self, baskets: Baskets, label: int, longest: int, most: int) -> None:
        own = baskets.y == label
        self.baskets = baskets
        self.longest = longest
        # On a long table the paper's limit makes rules so narrow that `most` of them leave rows uncovered.
        self.least_gain = max(_LEAST_GAIN, baskets.totals[label] / (2 * most))
        self.held = baskets.held[:, own]
        self.weighted = baskets.weighted[own]
        self.others = ~own
        self.left = np.ones(len(self.weighted))
        self.known: dict[Itemset, tuple[Array, Array]] = {}

    def rules(self) -> Iterator[Itemset]:
        enough = _WEIGHT_LEFT * self.weighted[:, ANY].sum()
        while self.left @ self.weighted[:, ANY] > enough:
            for itemset in self._grow(()):
                if not itemset:
                    return
                yield itemset
                self.left[self._covered(itemset)[0]] *= _DECAY

    def _grow(self, itemset: Itemset) -> Iterator[Itemset]:
        if len(itemset) < self.longest:
            rows, negative = self._covered(itemset)
            gains = foil_gain(self.left[rows] @ self.weighted[rows], negative)
            best = gains.max()
            if best >= self.least_gain:
                siblings = (gains >= _NEARLY_BEST * best).nonzero()[0].tolist()
                for item in sorted(siblings, key=lambda item: -gains[item])[:_MOST_SIBLINGS]:
                    yield from self._grow(tuple(sorted((*itemset, item))))
                return
        yield itemset

    def _covered(self, itemset: Itemset) -> tuple[Array, Array]:
        """The class's rows that match, and for each item the weight of the other matching rows with it."""
        if itemset not in self.known:
            items = [ANY, *itemset]
            others = self.baskets.held[items].all(axis=0) & self.others
            rows = np.flatnonzero(self.held[items].all(axis=0))
            self.known[itemset] = rows, self.baskets.weighted[others].sum(axis=0)
        return self.known[itemset]


def fit(method: Method, training: Training) -> Model:
    baskets = Baskets.of(training)
    seen = np.flatnonzero(baskets.totals).tolist()
    most = max(_MOST_RULES // len(seen), _FEWEST_RULES_A_CLASS)
    found = [
        (label, *[ANY] * (LONGEST - len(itemset)), *itemset)
        for label in seen
        for itemset in sorted(set(islice(_Grower(baskets, label, method["conditions"], most).rules(), most)))
    ]
    table = np.array(found, np.intp).reshape(-1, 1 + LONGEST)
    labels = table[:, 0]
    itemsets = table[:, 1:]
    counts = baskets.counts(covers(itemsets, baskets.held))
    accuracy = (counts[np.arange(len(labels)), labels] + 1) / (counts.sum(axis=1) + len(seen))
    order = np.argsort(-accuracy, kind="stable")
    prior = baskets.totals / baskets.totals.sum()
    return BestRules(baskets.items, itemsets[order], labels[order], accuracy[order], method["best"], prior)


CPAR = Spec(
    "cpar",
    "Predictive rules (CPAR)",
    "Grows if-then rules for each class. A row goes to the class whose best fitting rules are most accurate.",
    fit,
    (
        LENGTH,
        Setting(
            "best",
            "Rules heard for each class",
            5,
            "How many of a class's best fitting rules are averaged.",
            1,
            100,
            grid=(10, 5, 3, 1),
        ),
    ),
    regression=False,
    gives_scores=True,
    cost=Cost(0.03, 6e-7, per_class=0.03),
)
