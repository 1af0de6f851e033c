"""What the Combine page's views share: the members that are ticked, and the fits that weights are learned from."""

from collections.abc import Iterable

import numpy as np

from ensemble_core.analysis.scores import overlap
from ensemble_core.arrays import Array
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import Study
from ensemble_core.metrics import defined_mean
from ensemble_core.stats.inference import LEVEL, Estimate, Interval, estimate, holm
from ensemble_core.views.combine.combinations import candidates, usual_members
from ensemble_core.views.combine.out_of_fold import inner_fits
from ensemble_core.views.options import SomeMethods
from ensemble_core.views.view import Request, View

MEMBERS = SomeMethods(
    "Members (click to tick or untick)",
    "combined",
    lambda view: view.computed(candidates),
    lambda view: view.computed(usual_members),
    lacking="Combining needs two methods with a score.",
    fewest=2,
    too_few="Tick at least two members.",
    as_buttons=True,
)


class OfLearnedWeights(View):
    """A view of combinations that learn weights or picks from the members' out-of-fold outputs."""

    draws_early = True
    members = MEMBERS

    def fits(self) -> Iterable[Fit]:
        return inner_fits(self.study, self.members)

    def request(self) -> Request:
        return Request("Fit the inner folds", "")

    def footnote(self) -> str:
        if self.study.has(inner_fits(self.study, self.members)):
            return (
                "Weights and picks were learned from inner folds of each fold's training rows, as on the leaderboard."
            )
        source = "earlier rows" if self.study.splits.ordered else "other rows"
        return (
            "Some of these members have not been fitted on inner folds of the training rows, so weights and picks were "
            f"learned from {source} of the same held-out fold. That is fair, but they are fewer rows: whatever learns "
            "may score differently after those fits, or once it is added to the study."
        )


def against(study: Study, scores: Array, reference: Array) -> tuple[list[Interval], Array]:
    """Each row of [row, fold] scores with the interval of its gap to the reference, and whether that gap is real."""
    gaps = estimate(scores - reference, overlap(study))
    means = defined_mean(scores, 1)
    intervals = [Estimate(*each).interval() for each in zip(means, gaps.error, gaps.freedom, strict=True)]
    return intervals, np.asarray(holm(gaps.p) < LEVEL)
