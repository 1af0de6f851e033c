"""Whether an ensemble's members are good, and different."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.engine.fits import member_rows
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import defined_mean, losses
from ensemble_core.stats.diversity import ambiguity, kuncheva_whitaker

_MOST_MEMBERS_IN_PAIRS = 200
"""The work grows with the square of this, and the means over pairs have long since settled."""


@dataclass(frozen=True, eq=False)
class MemberVotes:
    """One fold's members on its held-out rows."""

    votes: Array
    """[member, row] classes or numbers."""
    y: Array
    outputs: Outputs
    """The ensemble's own."""
    weights: Array

    @property
    def member_errors(self) -> Array:
        wrong = self.votes != self.y if self.outputs.shape[1] > 1 else (self.votes - self.y) ** 2
        return np.asarray(wrong.mean(axis=1))


@dataclass(frozen=True)
class Diversity:
    """Means over the folds. Errors are 0-1 or squared loss."""

    method: Method
    members: int
    measures: dict[str, float]
    member_error: float
    ensemble_error: float


def member_votes(study: Study, method: Method) -> Iterator[MemberVotes]:
    """Of the folds in which it has at least two members."""
    for fit in study.outer_fits(method)[: study.design.folds]:
        result = study.results[fit]
        test = study.splits.test(fit.part)
        if len(result.votes) >= 2:
            watched = member_rows(len(test), study.design.folds)
            weights = result.facts.get("weights", np.ones(len(result.votes)))
            yield MemberVotes(result.votes, study.task.y[test[watched]], result.outputs[watched], weights)


def with_voters(study: Study) -> list[Method]:
    """The methods that have `member_votes`."""
    return [method for method in study.scored if any(member_votes(study, method))]


def diversity(study: Study, method: Method) -> Diversity | None:
    """None for a method without `member_votes`."""
    folds = list(member_votes(study, method))
    if not folds:
        return None
    first = [(fold.votes[:_MOST_MEMBERS_IN_PAIRS], fold.y) for fold in folds]
    found = [kuncheva_whitaker(votes == y) if study.task.classes else ambiguity(votes, y) for votes, y in first]
    return Diversity(
        method,
        round(np.mean([len(fold.votes) for fold in folds])),
        {name: float(defined_mean(np.array([measures[name] for measures in found]))) for name in found[0]},
        float(np.mean([fold.member_errors.mean() for fold in folds])),
        float(np.mean([losses(fold.y, fold.outputs).mean() for fold in folds])),
    )
