"""The decompositions that need several trials: models fitted on disjoint pieces of each training fold."""

from dataclasses import astuple, dataclass

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.splits import FEWEST_CURVE_ROWS
from ensemble_core.engine.fits import Fit, Result, member_rows, spaced
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import answers
from ensemble_core.stats.decompositions import Domingos, Wood, domingos, wood_for_mean, wood_for_vote

_SIZES = (1, 3, 5, 9, 15, 25, 51, 151, 501)
"""Odd, since a tie between two classes would make a curve zigzag."""
_MOST_ROWS = 3_000


@dataclass(frozen=True)
class Trials:
    """`count` disjoint pieces of each training fold, each one in `share` of it, with `rows` rows on average."""

    share: int
    count: int
    rows: int


def plan_trials(study: Study) -> Trials | None:
    """None if the table is too small.

    Two trials measure squared loss without bias. A usual class needs more, and an odd number against ties.
    """
    for share, count in ((8, 7), (4, 3)) if study.task.classes else ((2, 2),):
        sizes = [len(study.splits.train(fit.part)) for fit in share_fits(study, study.baseline, share, count)]
        if min(sizes) >= (FEWEST_CURVE_ROWS if study.task.classes else 2):
            return Trials(share, count, round(np.mean(sizes)))
    return None


def trial_fits(study: Study, method: Method, trials: Trials) -> list[Fit]:
    """Fold by fold. Members' answers are kept wherever they can be used, so that both views share the fits."""
    fits = share_fits(study, method, trials.share, trials.count)
    return [fit._replace(probe="members") for fit in fits] if has_wood_terms(study, method) else fits


def has_wood_terms(study: Study, method: Method) -> bool:
    """Whether it is the vote or the mean of a set number of members. AdaBoost takes a median of numbers."""
    ideas = ("parallel", "serial") if study.task.classes else ("parallel",)
    return method.spec.voters and method.spec.idea in ideas and method["members"] > 1


def growing_sizes(members: int) -> list[int]:
    return [*(size for size in _SIZES if size < members), members]


def domingos_terms(study: Study, method: Method, trials: Trials) -> Domingos:
    folds = [
        domingos(np.array([answers(result.outputs) for result in results]), y, len(study.task.classes))
        for y, results in _by_fold(study, method, trials)
    ]
    return Domingos(*np.mean([astuple(terms) for terms in folds], axis=0).tolist())


def wood_terms(study: Study, method: Method, trials: Trials) -> dict[int, Wood]:
    """By the number of members, taken in the order that they were trained."""
    classes, members = len(study.task.classes), method["members"]
    found: dict[int, list[Wood]] = {size: [] for size in growing_sizes(members)}
    for y, results in _by_fold(study, method, trials):
        watched = member_rows(len(y), study.design.folds)
        used = spaced(len(watched), _MOST_ROWS // study.design.folds)
        votes = np.array([_votes(result, members, watched)[:, used] for result in results])
        weights = np.array([result.facts.get("weights", np.ones(members)) for result in results])
        truth = y[watched[used]]
        for size, folds in found.items():
            folds.append(
                wood_for_vote(votes[:, :size], truth, weights[:, :size], classes)
                if classes
                else wood_for_mean(votes[:, :size, :, None], truth[:, None]).corrected(trials.count)
            )
    return {size: Wood(*np.mean([astuple(t) for t in folds], axis=0).tolist()) for size, folds in found.items()}


def _votes(result: Result, members: int, watched: Array) -> Array:
    """A piece that holds one target value gives no members, as they would all say that value."""
    return result.votes if len(result.votes) else np.tile(answers(result.outputs[watched]), (members, 1))


def _by_fold(study: Study, method: Method, trials: Trials) -> list[tuple[Array, list[Result]]]:
    fits = trial_fits(study, method, trials)
    folds = (fits[start : start + trials.count] for start in range(0, len(fits), trials.count))
    return [(study.task.y[study.splits.test(fold[0].part)], [study.results[fit] for fit in fold]) for fold in folds]
