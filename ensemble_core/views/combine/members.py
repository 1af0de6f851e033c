"""What the Combine page's views share: the members that are chosen, and the fits that weights are learned from."""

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
    "Members",
    "combined",
    lambda view: view.computed(candidates),
    lambda view: view.computed(usual_members),
    lacking="Combining needs two methods with a score.",
    fewest=2,
    too_few="Choose at least two members.",
)


class OfLearnedWeights(View):
    """A view of combinations that learn weights or picks from the members' out-of-fold outputs."""

    draws_early = True
    members = MEMBERS

    def fits(self) -> Iterable[Fit]:
        return inner_fits(self.study, self.members)

    def request(self) -> Request:
        return Request("Learn from all the rows", "")

    @property
    def has_inner_folds(self) -> bool:
        return self.study.has(inner_fits(self.study, self.members))

    def learned_from(self) -> str:
        """Where the weights come from, for the tip on how to read the chart."""
        if self.has_inner_folds:
            return "Weights and picks were learned from inner folds of the training rows, as on the leaderboard."
        source = "earlier rows" if self.study.splits.ordered else "other rows"
        return f"Weights and picks were learned from {source} of the same held-out fold, which is fair."

    def footnote(self) -> str:
        if self.has_inner_folds:
            return ""
        return "These weights come from few rows, so a rule that learns may score differently once it is in the study."


def against(study: Study, scores: Array, reference: Array) -> tuple[list[Interval], Array]:
    """Each row of [row, fold] scores with the interval of its gap to the reference, and whether that gap is real."""
    gaps = estimate(scores - reference, overlap(study))
    means = defined_mean(scores, 1)
    intervals = [Estimate(*each).interval() for each in zip(means, gaps.error, gaps.freedom, strict=True)]
    return intervals, np.asarray(holm(gaps.p) < LEVEL)
