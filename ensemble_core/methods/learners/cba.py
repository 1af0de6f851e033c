"""Classification based on associations (Liu, Hsu and Ma, 1998): a list of rules, of which the first decides."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.learners.association import (
    ANY,
    MINING,
    Baskets,
    Items,
    Rules,
    covers,
    mine,
    select_by_coverage,
)
from ensemble_core.methods.learners.counting import tally
from ensemble_core.methods.model import Model, normalise
from ensemble_core.methods.spec import Cost, Method, Spec


@dataclass(frozen=True, eq=False)
class RuleList(Model):
    items: Items
    itemsets: Array
    """The last is empty: the default, which every row matches."""
    outputs: Outputs

    def predict(self, x: Features) -> Outputs:
        first = np.zeros(len(x), np.intp)
        for block, matches in self.items.matches(self.itemsets, x):
            first[block] = matches.argmax(axis=0)
        return self.outputs[first]


def errors_by_length(rules: Rules, matches: Array, baskets: Baskets) -> tuple[Array, Array]:
    """For the list cut after each rule: its training errors, and the class counts that its default sees."""
    first = np.vstack([matches, baskets.held[ANY]]).argmax(axis=0)
    classes = len(baskets.totals)
    decided = tally(first * classes + baskets.y, baskets.weights, len(rules) + 1, classes)
    left = np.cumsum(decided[::-1], axis=0)[::-1][1:]
    right = np.cumsum(decided[np.arange(len(rules)), rules.labels]) + left.max(axis=1)
    return baskets.totals.sum() - right, left


def fit(method: Method, training: Training) -> Model:
    baskets = Baskets.of(training)
    rules = select_by_coverage(mine(baskets, method), baskets, 1)
    matches = covers(rules.itemsets, baskets.held)
    errors, left = errors_by_length(rules, matches, baskets)
    length = int(errors.round(9).argmin()) + 1 if len(rules) else 0
    default = left[length - 1] if length and left[length - 1].any() else baskets.totals
    counts = np.vstack([baskets.counts(matches[:length]), default])
    seen = baskets.totals > 0
    itemsets = np.pad(rules.itemsets[:length], ((0, 1), (0, 0)), constant_values=ANY)
    return RuleList(baskets.items, itemsets, normalise(counts + seen / seen.sum()))


CBA = Spec(
    "cba",
    "Rule list (CBA)",
    "Finds frequent if-then rules and ranks them. The first rule that fits a row decides its class.",
    fit,
    MINING,
    regression=False,
    gives_scores=True,
    cost=Cost(0.015, 4e-7, per_class=0.1),
)
