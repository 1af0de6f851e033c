"""Models fitted on disjoint pieces of each training fold, for the decompositions that need several."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.splits import FEWEST_CURVE_ROWS
from ensemble_core.engine.fits import Fit, FitResult
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.views.refits import TOO_FEW_ROWS
from ensemble_core.views.view import Unavailable, View, sentences

_FOR_CLASSES = ((8, 7), (4, 3))
"""(share, count), the better first. A row's usual class needs several models, and an odd number against ties."""
_FOR_NUMBERS = ((2, 2),)
"""Two models measure squared loss without bias."""


@dataclass(frozen=True)
class Pieces:
    """`count` disjoint pieces of each training fold, each one in `share` of it, with `rows` rows on average."""

    share: int
    count: int
    rows: int


def plan_pieces(study: Study) -> Pieces | None:
    """None if the table is too small."""
    for share, count in _FOR_CLASSES if study.task.classes else _FOR_NUMBERS:
        sizes = [len(study.splits.train(fit.part)) for fit in share_fits(study, study.baseline, share, count, 1)]
        if min(sizes) >= (FEWEST_CURVE_ROWS if study.task.classes else 2):
            return Pieces(share, count, round(np.mean(sizes)))
    return None


def is_plain_ensemble(study: Study, method: Method) -> bool:
    """Whether it is the vote or the mean of a set number of members. AdaBoost takes a median of numbers."""
    ideas = ("parallel", "serial") if study.task.classes else ("parallel",)
    return method.spec.voters and method.spec.idea in ideas and method["members"] > 1


def piece_fits(study: Study, method: Method, pieces: Pieces) -> list[Fit]:
    """Fold by fold. Members' answers are kept wherever they can be used, so that both views share the fits."""
    fits = share_fits(study, method, pieces.share, pieces.count, repeats=1)
    return [fit._replace(probe="members") for fit in fits] if is_plain_ensemble(study, method) else fits


def results_by_fold(study: Study, method: Method, pieces: Pieces) -> list[tuple[Array, list[FitResult]]]:
    """Each fold's held-out targets, and the results of its pieces."""
    fits = piece_fits(study, method, pieces)
    folds = (fits[start : start + pieces.count] for start in range(0, len(fits), pieces.count))
    return [(study.task.y[study.splits.test(fold[0].part)], [study.results[fit] for fit in fold]) for fold in folds]


class OfPieces(View):
    """A view of models fitted on those pieces."""

    expert = True

    @property
    def pieces(self) -> Pieces:
        if (pieces := self.computed(plan_pieces)) is None:
            raise Unavailable(TOO_FEW_ROWS)
        return pieces

    def check(self) -> None:
        _ = self.pieces

    def trained_on(self) -> str:
        """What to keep in mind about models that had so few rows."""
        return sentences(
            f"These models learned from {self.pieces.count} separate pieces of the training rows, about "
            f"{self.pieces.rows:,} rows each, so they usually err more than on the leaderboard.",
            "With so few pieces, the bias tends to be overstated." if self.study.task.classes else "",
        )
