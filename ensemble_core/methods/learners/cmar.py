"""Classification based on multiple association rules (Li, Han and Pei, 2001): all matching rules vote."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.learners.association import (
    MINING,
    Baskets,
    Items,
    Rules,
    chi_square,
    mine,
    select_by_coverage,
)
from ensemble_core.methods.learners.counting import PRIOR_SHARE, tally
from ensemble_core.methods.model import Model, normalise
from ensemble_core.methods.spec import Cost, Method, Setting, Spec

_SIGNIFICANT = 3.84
"""The chi-square that chance exceeds one time in twenty."""


@dataclass(frozen=True, eq=False)
class RuleVote(Model):
    """Each rule that matches a row adds its strength to its class."""

    items: Items
    itemsets: Array
    labels: Array
    strength: Array
    start: Array
    """What each class scores before any rule votes."""

    def predict(self, x: Features) -> Outputs:
        scores = np.tile(self.start, (len(x), 1))
        for block, matches in self.items.matches(self.itemsets, x):
            rule, row = np.nonzero(matches)
            keys = row * len(self.start) + self.labels[rule]
            scores[block] += tally(keys, self.strength[rule], *scores[block].shape)
        return normalise(scores)


def weighted_chi_square(rules: Rules, totals: Array) -> Array:
    """A rule's chi-square, times its share of the most that a rule of that reach could have."""
    in_class = totals[rules.labels]
    total = totals.sum()
    most = chi_square(np.minimum(rules.matched, in_class), rules.matched, in_class, total)
    return np.asarray(chi_square(rules.right, rules.matched, in_class, total) ** 2 / most)


def fit(method: Method, training: Training) -> Model:
    baskets = Baskets.of(training)
    rules = mine(baskets, method)
    totals = baskets.totals
    significant = chi_square(rules.right, rules.matched, totals[rules.labels], totals.sum()) > _SIGNIFICANT
    rules = select_by_coverage(rules.take(significant), baskets, method["coverage"])
    strength = weighted_chi_square(rules, totals)
    # An even start keeps every class possible.
    typical = np.median(strength) if len(rules) else 0.0
    start = np.where(totals > 0, typical / np.count_nonzero(totals), 0.0)
    return RuleVote(baskets.items, rules.itemsets, rules.labels, strength, start + PRIOR_SHARE * normalise(totals))


CMAR = Spec(
    "cmar",
    "Rule vote (CMAR)",
    "Finds frequent if-then rules. All the rules that fit a row vote, and stronger rules count for more.",
    fit,
    (
        *MINING,
        Setting(
            "coverage",
            "Rules for each row",
            4,
            "Rules are kept until this many fit each training row. Higher values give a wider vote.",
            1,
            50,
            grid=(1, 2, 4, 8),
        ),
    ),
    regression=False,
    gives_scores=True,
    cost=Cost(0.015, 4e-7, per_class=0.1),
)
