"""Rules that combine members' outputs, given as [member, row, output]."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.methods.combining import OutOfFold
from ensemble_core.methods.model import normalise, softmax
from ensemble_core.metrics import answers, confusion
from ensemble_core.stats.margins import vote_totals

_FLOOR = 1e-12
"""So that one member's zero does not leave every class with nothing."""
_VETO_BONUS = 1.01
"""More than any share of the votes."""
_ROUNDING = 1e-9
"""Two thirds of three members must be two."""


class RuleSettings(NamedTuple):
    """What the user may set of the veto, and of the rules that need a share of the votes."""

    veto_class: int = 0
    veto_votes: int = 1
    threshold: float = 0.75


@dataclass(frozen=True)
class Rule:
    name: str
    label: str
    help: str
    basis: Literal["labels", "ranks", "probabilities"]
    combine: Callable[[Array, OutOfFold, RuleSettings], Outputs]
    numbers: bool = False
    """It serves regression too."""
    learns: bool = False
    weigh: Callable[[OutOfFold], Array] | None = None
    """For a rule that learns one weight for each member."""
    needs: Callable[[int, Array, RuleSettings], Array | float] | None = None
    """For a rule that may decline to answer: the votes that the winner needs, given the members and the runner-up."""

    def accepts(self, first: Array, second: Array, members: int, settings: RuleSettings) -> Array:
        """Whether it answers, given the two largest vote counts. A rule that may decline always declines a tie."""
        if self.needs is None:
            return np.ones(first.shape, bool)
        return np.asarray((first > second) & (first >= self.needs(members, second, settings) - _ROUNDING))


def count_votes(outputs: Array, weights: Array | None = None) -> Array:
    """[row, class]: the (weighted) number of members that choose each class."""
    return vote_totals(answers(outputs), outputs.shape[2], weights)


def log_odds_weights(out_of_fold: OutOfFold) -> Array:
    """The best weights for independent voters; 0 for a member that is no better than chance."""
    members, rows, classes = out_of_fold.outputs.shape
    if not out_of_fold.weights.any():
        return np.ones(members)
    accuracy = np.average(answers(out_of_fold.outputs) == out_of_fold.y, axis=1, weights=out_of_fold.weights)
    accuracy = np.clip(accuracy, 1 / (2 * rows), 1 - 1 / (2 * rows))
    return np.asarray(np.maximum(np.log(accuracy / (1 - accuracy) * (classes - 1)), 0))


def inverse_error_weights(out_of_fold: OutOfFold) -> Array:
    """Weights that sum to 1, by one over each member's squared error. Flawless members share all of it."""
    errors = ((out_of_fold.outputs - out_of_fold.targets) ** 2).sum(axis=2) @ out_of_fold.weights
    return normalise(np.asarray(errors == 0, float) if not errors.all() else 1 / errors)


def _plurality(outputs: Array, out_of_fold: OutOfFold, settings: RuleSettings) -> Outputs:
    return count_votes(outputs) / len(outputs)


def _weighted(outputs: Array, out_of_fold: OutOfFold, settings: RuleSettings) -> Outputs:
    weights = log_odds_weights(out_of_fold)
    if not weights.any():
        return _plurality(outputs, out_of_fold, settings)
    return softmax(count_votes(outputs, weights) + _log_prior(out_of_fold))


def _veto(outputs: Array, out_of_fold: OutOfFold, settings: RuleSettings) -> Outputs:
    """The vote shares, with just enough added to the winner that it leads whatever they are."""
    votes = count_votes(outputs)
    others = np.where(np.arange(votes.shape[1]) == settings.veto_class, -1, votes)
    labels = np.where(votes[:, settings.veto_class] >= settings.veto_votes, settings.veto_class, others.argmax(axis=1))
    return np.asarray((votes / len(outputs) + _VETO_BONUS * np.eye(votes.shape[1])[labels]) / (1 + _VETO_BONUS))


def _bayesian(outputs: Array, out_of_fold: OutOfFold, settings: RuleSettings) -> Outputs:
    """Xu's product of P(class | label), with the prior counted once and not once for every member."""
    if not out_of_fold.weights.any():
        return _plurality(outputs, out_of_fold, settings)
    classes = outputs.shape[2]
    logs = (1 - len(outputs)) * _log_prior(out_of_fold, classes)
    for earlier_labels, labels in zip(answers(out_of_fold.outputs), answers(outputs), strict=True):
        counts = confusion(out_of_fold.y, earlier_labels, classes, out_of_fold.weights) + 1
        logs = logs + np.log(counts / counts.sum(axis=0))[:, labels].T
    return softmax(logs)


def _log_prior(out_of_fold: OutOfFold, added: int = 1) -> Array:
    return np.asarray(np.log(np.bincount(out_of_fold.y, out_of_fold.weights, out_of_fold.outputs.shape[2]) + added))


def _borda(outputs: Array, out_of_fold: OutOfFold, settings: RuleSettings) -> Outputs:
    """Points are doubled, so that the half point for a tie is whole."""
    by_class = np.ascontiguousarray(np.moveaxis(outputs, 2, 0))
    points = np.zeros(by_class.shape, np.int16)
    for other in by_class:
        points += by_class > other
        points += by_class >= other
    return normalise(np.transpose((points - 1).sum(axis=1)))


def _shares(combined: Array) -> Outputs:
    return combined if combined.shape[1] == 1 else normalise(combined)


def _mean(outputs: Array, out_of_fold: OutOfFold, settings: RuleSettings) -> Outputs:
    return np.asarray(outputs.mean(axis=0, dtype=float))


def _weighted_mean(outputs: Array, out_of_fold: OutOfFold, settings: RuleSettings) -> Outputs:
    return np.tensordot(inverse_error_weights(out_of_fold), outputs, 1)


def _product(outputs: Array, out_of_fold: OutOfFold, settings: RuleSettings) -> Outputs:
    return softmax(np.log(np.maximum(outputs, _FLOOR)).sum(axis=0, dtype=float))


def _minimum(outputs: Array, out_of_fold: OutOfFold, settings: RuleSettings) -> Outputs:
    return normalise(np.maximum(outputs.min(axis=0), _FLOOR))


def _maximum(outputs: Array, out_of_fold: OutOfFold, settings: RuleSettings) -> Outputs:
    return _shares(outputs.max(axis=0))


def _median(outputs: Array, out_of_fold: OutOfFold, settings: RuleSettings) -> Outputs:
    return _shares(np.median(outputs, axis=0))


def _declining(name: str, label: str, help: str, needs: Callable[[int, Array, RuleSettings], Array | float]) -> Rule:
    return Rule(name, label, help, "labels", _plurality, needs=needs)


# fmt: off
RULES = {rule.name: rule for rule in (
    Rule("plurality", "Plurality (hard vote)", "The class with the most votes wins; a tie goes to the first class.",
         "labels", _plurality),
    Rule("weighted", "Weighted vote", "More accurate members get more say.", "labels", _weighted, learns=True,
         weigh=log_odds_weights),
    _declining("majority", "Absolute majority", "More than half must agree.", lambda size, *_: size // 2 + 1),
    _declining("unanimous", "Unanimous", "Every member must agree.", lambda size, *_: size),
    _declining("threshold", "Threshold", "A set share must agree.",
               lambda size, _, settings: settings.threshold * size),
    _declining("lead", "Clear lead", "The winner must be a set share of the votes ahead.",
               lambda size, second, settings: second + settings.threshold * size),
    Rule("veto", "Veto", "One chosen class wins as soon as enough members name it.", "labels", _veto),
    Rule("bayesian", "Bayesian", "Each vote counts by how often that member is right when it names that class.",
         "labels", _bayesian, learns=True),
    Rule("borda", "Borda count", "Each member ranks the classes; the most points win.", "ranks", _borda),
    Rule("mean", "Mean (soft vote)", "The average of the members' outputs.", "probabilities", _mean,
         numbers=True),
    Rule("weighted_mean", "Weighted mean", "An average in which members with smaller errors count more.",
         "probabilities", _weighted_mean, numbers=True, learns=True, weigh=inverse_error_weights),
    Rule("product", "Product", "Multiplies the probabilities, so one member's doubt counts heavily.",
         "probabilities", _product),
    Rule("minimum", "Minimum", "Each class gets its lowest probability.", "probabilities", _minimum),
    Rule("maximum", "Maximum", "The highest output of any member.", "probabilities", _maximum,
         numbers=True),
    Rule("median", "Median", "The middle output, which ignores a member that is far off.",
         "probabilities", _median, numbers=True),
)}
# fmt: on
OTHER_NAMES = {"soft": "mean", "hard": "plurality"}


def rule_named(name: str) -> Rule:
    """By its own name, or one of `OTHER_NAMES`."""
    return RULES[OTHER_NAMES.get(name, name)]
