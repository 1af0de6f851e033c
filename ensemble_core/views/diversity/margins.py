"""How well an ensemble's members vote on held-out rows. For classes only."""

from dataclasses import astuple, dataclass

import numpy as np

from ensemble_core.analysis.diversity import ballots, with_voters
from ensemble_core.arrays import Array
from ensemble_core.engine.study import Study
from ensemble_core.methods.combiners.families import needs_lesson
from ensemble_core.methods.ensembles.tuning import TUNED
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import defined_mean
from ensemble_core.stats.condorcet import condorcet
from ensemble_core.stats.margins import (
    Strength,
    VoteSplit,
    good_and_bad,
    margins,
    plurality,
    strength_and_correlation,
)
from ensemble_core.views.bias_variance.pieces import growing_sizes


@dataclass(frozen=True)
class JuryPoint:
    """Shares of rows that are right, for the first `members` members."""

    members: int
    alone: float
    independent: float
    """Condorcet's chance that most are right, were their mistakes unrelated."""
    majority: float
    """How often most of them really are right. An even split counts half."""
    vote: float
    """How often the true class gets the most weight. Among many classes, that takes no majority."""


def _untuned(method: Method) -> Method:
    return method.base if method.spec == TUNED else method


def _is_vote(method: Method) -> bool:
    """A stacker or a gate learns how to combine its members, so their vote says little about it."""
    if method.spec.role == "combiner":
        return not needs_lesson(method)
    return (method.spec.role, method.spec.idea) != ("ensemble", "hybrid")


def with_a_vote(study: Study) -> list[Method]:
    return [method for method in with_voters(study) if study.task.classes and _is_vote(_untuned(method))]


def jury_curve(study: Study, method: Method) -> list[JuryPoint]:
    """A fold with fewer members than another keeps its last value."""
    folds, classes, points = list(ballots(study, method)), len(study.task.classes), []
    for size in growing_sizes(max(len(ballot.votes) for ballot in folds)):
        shares = []
        for ballot in folds:
            votes = ballot.votes[:size]
            right = (votes == ballot.y).mean(axis=0)
            vote = plurality(votes, ballot.weights[:size], classes) == ballot.y
            shares.append((right.mean(), (np.sign(right - 0.5).mean() + 1) / 2, vote.mean()))
        alone, majority, won = np.mean(shares, axis=0).tolist()
        points.append(JuryPoint(size, alone, float(condorcet(size, alone)), majority, won))
    return points


def vote_split(study: Study, method: Method) -> VoteSplit:
    folds = [good_and_bad(b.votes, b.y, b.weights, len(study.task.classes)) for b in ballots(study, method)]
    return VoteSplit(*np.mean([astuple(split) for split in folds], axis=0).tolist())


def held_out_margins(study: Study, method: Method) -> Array:
    """Lowest first."""
    folds = [margins(b.votes, b.y, b.weights, len(study.task.classes)) for b in ballots(study, method)]
    return np.sort(np.concatenate(folds))


def forest_strengths(study: Study) -> dict[Method, Strength]:
    """Means over the folds, for ensembles whose members are drawn independently, as Breiman's bound assumes."""
    found = {}
    for method in with_a_vote(study):
        if _untuned(method).spec.idea == "parallel":
            folds = [strength_and_correlation(b.votes, b.y, len(study.task.classes)) for b in ballots(study, method)]
            found[method] = Strength(*defined_mean(np.array([astuple(fold) for fold in folds]), 0).tolist())
    return found
