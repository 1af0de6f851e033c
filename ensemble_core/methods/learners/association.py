"""Class association rules, "if these columns have these values, then this class", and how they are mined."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.learners.binning import Bins, learn_bins
from ensemble_core.methods.learners.counting import ROUNDING, blocks, tally, weighted_rows
from ensemble_core.methods.spec import Method, Setting

ANY = 0
"""The item that every row has. It pads short rules."""

LONGEST = 8
_MOST_ITEMS = 255
"""With these two limits, an itemset packs into eight bytes."""

_MOST_ROWS = 20_000
_BEAM = 200
"""How many itemsets of one length are extended, over all classes."""

_NARROWEST_BEAM = 20
_FEWEST_ROWS = 2

LENGTH = Setting(
    "conditions",
    "Most conditions in a rule",
    LONGEST,
    "Longer rules can describe finer patterns, but rest on fewer rows.",
    1,
    LONGEST,
    grid=(1, 2, 3, 4, 6, LONGEST),
)
MINING = (
    LENGTH,
    Setting(
        "support",
        "Least support",
        0.02,
        "The share of its class's rows that a rule must cover. Higher values keep only broad rules.",
        0,
        1,
        grid=(0.3, 0.1, 0.05, 0.02, 0.005),
    ),
    Setting(
        "confidence",
        "Least confidence",
        0.5,
        "The share of the rows it covers that a rule must get right.",
        0,
        1,
    ),
)


@dataclass(frozen=True, eq=False)
class Items:
    """An item is one code of one binned column. They are numbered from 1."""

    bins: Bins
    columns: Array
    codes: Array

    def held(self, x: Features) -> Array:
        """[item, row] whether the row has the item."""
        return np.vstack([np.ones(len(x), bool), self.bins.codes(x).T[self.columns] == self.codes[:, None]])

    def matches(self, itemsets: Array, x: Features) -> Iterator[tuple[slice, Array]]:
        """[itemset, row] matches, a block of rows at a time."""
        held = self.held(x)
        return ((block, covers(itemsets, held[:, block])) for block in blocks(len(x), len(itemsets)))


@dataclass(frozen=True, eq=False)
class Baskets:
    """The training rows as sets of items."""

    items: Items
    held: Array
    y: Array
    weights: Array
    totals: Array
    """The weight of each class."""

    @classmethod
    def of(cls, training: Training) -> Baskets:
        """A long table is sampled, and a wide one keeps the items of its most informative columns."""
        rows, weights = weighted_rows(training, _MOST_ROWS)
        x = training.x.take(rows)
        y = training.y[rows]
        bins = learn_bins(training).first(_MOST_ITEMS)
        width = bins.sizes.max(initial=1)
        keys = bins.codes(x) + np.arange(len(bins.sizes)) * width
        columns, codes = np.nonzero(tally(keys, weights[:, None], len(bins.sizes), width))
        items = Items(bins, columns[:_MOST_ITEMS], codes[:_MOST_ITEMS])
        return cls(items, items.held(x), y, weights, tally(y, weights, training.classes))

    @cached_property
    def weighted(self) -> Array:
        """[row, item] the row's weight where it has the item."""
        return np.ascontiguousarray(self.held.T * self.weights[:, None])

    def counts(self, matches: Array) -> Array:
        """[itemset, class] the weight of the matched rows."""
        counts = [np.bincount(self.y[rows], self.weights[rows], len(self.totals)) for rows in matches]
        return np.reshape(counts, (len(matches), len(self.totals)))


@dataclass(frozen=True, eq=False)
class Rules:
    """For each rule: its items, its class, and the weight of the rows that it gets `right` of those `matched`."""

    itemsets: Array
    """[rule, LONGEST] items in rising order, so the padding comes first."""
    labels: Array
    right: Array
    matched: Array

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, which: Array | slice) -> Rules:
        return Rules(*(getattr(self, field.name)[which] for field in fields(self)))


def covers(itemsets: Array, held: Array) -> Array:
    """[itemset, row] whether the row has every item. The rows may be packed into bits."""
    matches = held[itemsets[:, -1]]
    for items in itemsets.T[:-1]:
        if items.any():
            matches &= held[items]
    return np.asarray(matches)


def chi_square(right: Array, matched: Array, in_class: Array, total: float) -> Array:
    """Of the two-by-two table of matching against class; negative where a match speaks against the class."""
    excess = right * total - matched * in_class
    margins = matched * (total - matched) * in_class * (total - in_class)
    return np.asarray(total * excess * np.abs(excess) / np.maximum(margins, ROUNDING))


def mine(baskets: Baskets, method: Method) -> Rules:
    """The rules by rank: most confident first, then best supported, then shortest.

    Support is relative to the rule's class (Liu, Ma and Wong, 2000), or a rare class would have no rules.
    """
    labels = np.flatnonzero(baskets.totals).tolist()
    beam = max(_BEAM // len(labels), _NARROWEST_BEAM)
    found = [level for label in labels for level in _levels(baskets, label, method, beam)]
    rules = Rules(*(np.concatenate([getattr(r, field.name) for r in found]) for field in fields(Rules)))
    keys = _keys(rules.itemsets)
    ranked = np.lexsort((keys, -rules.right.round(9), -(rules.right / rules.matched).round(9)))
    return rules.take(ranked[np.sort(np.unique(keys[ranked], return_index=True)[1])])


def _keys(itemsets: Array) -> Array:
    """One number for each itemset, lower for shorter ones."""
    return itemsets.view(">u8")[:, 0].astype(np.uint64)


def _one_item_fewer(keys: Array, length: int) -> Array:
    """[left-out item, itemset] the keys with one byte taken out."""
    shifts = 8 * np.arange(length, dtype=np.uint64)[:, None]
    return np.asarray((keys >> shifts >> 8 << shifts) | (keys & ((1 << shifts) - 1)))


def _levels(baskets: Baskets, label: int, method: Method, beam: int) -> Iterator[Rules]:
    """One class's rules of each length, as in Apriori, extending only the itemsets most tied to the class.

    A rule is left out if a more general one for its class is as confident, since that one outranks it.
    """
    own = baskets.y == label
    in_class = baskets.totals[label]
    least = max(method["support"] * in_class, _FEWEST_ROWS) - ROUNDING
    own_weighted = baskets.weighted[own]
    itemsets = np.zeros((1, LONGEST), np.uint8)
    shorter = _keys(itemsets)
    to_beat = np.zeros(1)
    for length in range(1, method["conditions"] + 1):
        matches = covers(itemsets, baskets.held)
        right = matches[:, own] @ own_weighted
        matched = matches @ baskets.weighted
        parent, item = np.nonzero((right >= least) & (matched < matched[:, [ANY]] - ROUNDING))
        grown = itemsets[parent]
        grown[:, 0] = item
        grown.sort(axis=1)
        keys, first = np.unique(_keys(grown), return_index=True)
        subsets = _one_item_fewer(keys, length)
        found = np.searchsorted(shorter, subsets, side="right") - 1
        general = np.where(shorter[found] == subsets, to_beat[found], 0).max(axis=0)
        place = parent[first], item[first]
        rules = Rules(grown[first], np.full(len(first), label), right[place], matched[place])
        confidence = rules.right / rules.matched
        yield rules.take((confidence > general + ROUNDING) & (confidence >= method["confidence"] - ROUNDING))
        shorter = keys
        to_beat = np.maximum(general, confidence)
        promise = chi_square(rules.right, rules.matched, in_class, baskets.totals.sum())
        improvable = np.flatnonzero(to_beat < 1 - ROUNDING)
        itemsets = rules.itemsets[improvable[np.argsort(-promise[improvable], kind="stable")[:beam]]]


def select_by_coverage(rules: Rules, baskets: Baskets, times: int) -> Rules:
    """In order, each rule that gets a remaining row right. A row remains until `times` kept rules match it."""
    held = np.packbits(baskets.held, axis=1)
    members = np.packbits(baskets.y == np.arange(len(baskets.totals))[:, None], axis=1)
    covered = np.zeros(len(baskets.y), np.intp)
    remaining = held[ANY]
    kept = []
    for block in blocks(len(rules), 2000):
        matches = covers(rules.itemsets[block], held)
        right = matches & members[rules.labels[block]]
        for rule in np.flatnonzero((right & remaining).any(axis=1)):
            if (right[rule] & remaining).any():
                kept.append(block.start + rule)
                covered += np.unpackbits(matches[rule], count=len(covered))
                remaining = np.packbits(covered < times)
    return rules.take(np.array(kept, np.intp))
