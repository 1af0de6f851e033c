"""Whether an ensemble's members are good, and different."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.engine.fits import member_rows
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import defined_mean, losses
from ensemble_core.stats.diversity import ambiguity, error_correlation, kuncheva_whitaker, label_agreement

_MOST_MEMBERS_IN_PAIRS = 200


@dataclass(frozen=True, eq=False)
class Ballot:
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


@dataclass(frozen=True, eq=False)
class Pairs:
    names: list[str]
    rows: int
    errors: Array
    likeness: Array
    """[member, member]: the share of rows with the same label, or the correlation of errors."""
    kappa: Array | None


def ballots(study: Study, method: Method) -> Iterator[Ballot]:
    """Of the folds in which it has at least two members."""
    for fit in study.outer_fits(method)[: study.design.folds]:
        result, test = study.results[fit], study.splits.test(fit.part)
        if len(result.votes) >= 2:
            watched = member_rows(len(test), study.design.folds)
            weights = result.facts.get("weights", np.ones(len(result.votes)))
            yield Ballot(result.votes, study.task.y[test[watched]], result.outputs[watched], weights)


def with_voters(study: Study) -> list[Method]:
    return [method for method in study.scored if any(len(r.votes) >= 2 for r in study.outer_results(method))]


def diversity(study: Study, method: Method) -> Diversity | None:
    folds = list(ballots(study, method))
    if not folds:
        return None
    first = [(ballot.votes[:_MOST_MEMBERS_IN_PAIRS], ballot.y) for ballot in folds]
    found = [kuncheva_whitaker(votes == y) if study.task.classes else ambiguity(votes, y) for votes, y in first]
    return Diversity(
        method,
        round(np.mean([len(ballot.votes) for ballot in folds])),
        {name: float(defined_mean(np.array([measures[name] for measures in found]))) for name in found[0]},
        float(np.mean([ballot.member_errors.mean() for ballot in folds])),
        float(np.mean([losses(ballot.y, ballot.outputs).mean() for ballot in folds])),
    )


def diversities(study: Study) -> list[Diversity]:
    return [found for method in study.scored if (found := diversity(study, method))]


def member_pairs(study: Study, method: Method, most: int) -> Pairs:
    """A combiner's members are the same methods in every fold, so its folds are pooled. Any other
    ensemble draws new members in each fold, so only the first is used."""
    folds = list(ballots(study, method))
    if method.spec.role == "combiner":
        names = [base.label for base in method.bases][:most]
    else:
        folds, names = folds[:1], [str(number + 1) for number in range(min(most, len(folds[0].votes)))]
    votes, y = np.hstack([ballot.votes[:most] for ballot in folds]), np.concatenate([ballot.y for ballot in folds])
    errors = np.average([b.member_errors[:most] for b in folds], axis=0, weights=[len(b.y) for b in folds])
    if study.task.classes:
        return Pairs(names, len(y), errors, *label_agreement(votes))
    return Pairs(names, len(y), errors, error_correlation(votes, y), None)
