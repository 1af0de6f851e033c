"""Measures of diversity, on [member, row] arrays."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.metrics import defined_mean, ratio


@dataclass(frozen=True)
class Measure:
    """One way of measuring diversity, as the user reads of it."""

    name: str
    label: str
    direction: str
    """Whether a higher or a lower value is more diverse."""
    help: str


# fmt: off
CLASS_MEASURES = (
    Measure("q", "Q statistic", "lower", "1 if two members fail on the same rows, 0 if their failures are unrelated."),
    Measure("correlation", "Correlation", "lower", "How closely two members' rights and wrongs go together."),
    Measure("disagreement", "Disagreement", "higher", "The share of rows where just one of two members is right."),
    Measure("double_fault", "Double fault", "lower", "The share of rows that two members both get wrong."),
    Measure("entropy", "Entropy", "higher", "0 if the members always agree, 1 if they always split down the middle."),
    Measure("kw_variance", "Kohavi-Wolpert variance", "higher", "How much members vary in being right, 0 to 0.25."),
    Measure("kappa", "Interrater agreement", "lower", "Agreement beyond chance: 1 is total, 0 is none."),
    Measure("difficulty", "Difficulty", "lower", "High if some rows defeat nearly every member while others are easy."),
    Measure("generalised", "Generalised diversity", "higher", "The chance that one is right when another fails."),
    Measure("coincident_failure", "Coincident failure", "higher", "1 if members only fail alone, 0 if all together."),
)
NUMBER_MEASURES = (
    Measure("error_correlation", "Correlation of errors", "lower", "1 if members miss the same way, 0 if unrelated."),
    Measure("ambiguity", "Ambiguity", "higher", "The members' variance around their average. Averaging gains this."),
    Measure("member_error", "Members' error", "", "The mean squared error of a member alone."),
    Measure("average_error", "Error of their average", "", "Always the members' error less the ambiguity."),
)
# fmt: on


def over_pairs(matrix: Array) -> Array:
    """Each pair's entry of a symmetric matrix, once."""
    return matrix[np.triu_indices(len(matrix), 1)]


def pairwise(right: Array) -> dict[str, Array]:
    """[member, member] measures, from whether each member is right on each row."""
    hits = right.astype(float)
    rows = hits.shape[1]
    total = hits.sum(axis=1)
    both = hits @ hits.T
    first, second = total[:, None] - both, total - both
    neither = rows - both - first - second
    cross = both * neither - first * second
    spread = np.sqrt(total * (rows - total))
    return {
        "q": ratio(cross, both * neither + first * second),
        "correlation": ratio(cross, np.outer(spread, spread)),
        "disagreement": (first + second) / rows,
        "double_fault": neither / rows,
    }


def kuncheva_whitaker(right: Array) -> dict[str, float]:
    """The ten measures. Pairs for which one is undefined are left out of its mean."""
    members = len(right)
    correct = right.sum(axis=0)
    wrong = members - correct
    accuracy = right.mean()
    split = np.mean(correct * wrong)
    one_fails = wrong.mean() / members
    two_fail = np.mean(wrong * (wrong - 1)) / (members * (members - 1))
    measures = {name: defined_mean(over_pairs(matrix)) for name, matrix in pairwise(right).items()} | {
        "entropy": np.minimum(correct, wrong).mean() / (members // 2),
        "kw_variance": split / members**2,
        "kappa": 1 - ratio(split, members * (members - 1) * accuracy * (1 - accuracy)),
        "difficulty": np.var(correct / members),
        "generalised": 1 - ratio(two_fail, one_fails),
        "coincident_failure": correct[wrong > 0].mean() / (members - 1) if wrong.any() else 0.0,
    }
    return {name: float(value) for name, value in measures.items()}


def label_agreement(votes: Array) -> tuple[Array, Array]:
    """[member, member]: the share of rows given the same label, and Cohen's kappa."""
    same = np.zeros((len(votes), len(votes)))
    chance = same.copy()
    for label in np.unique(votes):
        chosen = (votes == label).astype(float)
        same += chosen @ chosen.T / votes.shape[1]
        chance += np.outer(chosen.mean(axis=1), chosen.mean(axis=1))
    return same, ratio(same - chance, 1 - chance)


def error_correlation(predictions: Array, y: Array) -> Array:
    """[member, member]: the correlation of their misses."""
    misses = predictions - y
    misses -= misses.mean(axis=1, keepdims=True)
    spread = np.linalg.norm(misses, axis=1)
    return ratio(misses @ misses.T, np.outer(spread, spread))


def ambiguity(predictions: Array, y: Array) -> dict[str, float]:
    """Krogh and Vedelsby's decomposition of the plain average, and the mean correlation of errors."""
    return {
        "error_correlation": float(defined_mean(over_pairs(error_correlation(predictions, y)))),
        "ambiguity": float(predictions.var(axis=0).mean()),
        "member_error": float(np.mean((predictions - y) ** 2)),
        "average_error": float(np.mean((predictions.mean(axis=0) - y) ** 2)),
    }
