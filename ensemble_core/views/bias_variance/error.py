"""Each method's error, split into bias and variance."""

from functools import cached_property

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.bias_variance import BiasVariance, bias_variance
from ensemble_core.analysis.scores import bases_of
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.views import marks, style
from ensemble_core.views.bias_variance.terms import STACKED, stacked_terms, terms_table
from ensemble_core.views.options import Whole, never
from ensemble_core.views.refits import TOO_FEW_ROWS, not_refitted, refittable
from ensemble_core.views.view import NOT_FITTED, LeftOut, Request, Unavailable, View
from ensemble_core.wording import number, percent

MOST_REPEATS = 9
"""Beyond this, dealing the same rows again hardly narrows the intervals."""


def decompositions(study: Study) -> list[BiasVariance]:
    """Of every method that has one, lowest error first."""
    found = (bias_variance(study, method) for method in study.scored)
    return sorted(filter(None, found), key=lambda terms: terms.error.mean)


def half_fits(study: Study, repeats: int) -> list[Fit]:
    """Every method on two halves of each training fold. More repeats narrow the intervals."""
    methods = (method for method in study.scored if method.spec.curves)
    return [fit for method in methods for fit in share_fits(study, method, 2, 2, repeats)]


class _OfHalves(View):
    draws_early = True
    repeats = Whole("Repeats", "error_repeats", range(1, MOST_REPEATS + 1), 1, shown=never)

    def check(self) -> None:
        if 2 not in self.study.splits.shares() or not refittable(self):
            raise Unavailable(TOO_FEW_ROWS if refittable(self) else "None of these methods is refitted on fewer rows.")
        if self.repeats > 1 and self.study.splits.ordered:
            raise InputError("Folds by time are the same every time, so they cannot be repeated.")

    def fits(self) -> list[Fit]:
        return half_fits(self.study, self.repeats)

    def request(self) -> Request:
        return Request("Fit on halves of the rows", "Variance is measured between models that share no training row.")

    @cached_property
    def found(self) -> list[BiasVariance]:
        found = self.computed(decompositions)
        if all(terms.method == self.study.baseline for terms in found):
            raise Unavailable(NOT_FITTED)
        return found

    def left_out(self) -> LeftOut:
        drawn = {terms.method for terms in self.found}
        return not_refitted(self, [method for method in refittable(self) if method not in drawn])


class ErrorBars(_OfHalves):
    id = "bias_variance"
    tab = "Error"
    question = "Where does each method's error come from?"

    def finding(self) -> str:
        best = self.found[0]
        shakiest = max(self.found, key=lambda terms: terms.variance.mean)
        share = percent(best.variance.mean / best.error.mean) if best.error.mean else "none"
        return (
            f"{best.method.label} has the lowest {'error' if self.study.task.classes else 'squared error'}, "
            f"{number(best.error.mean)}, of which {share} is variance; "
            f"{shakiest.method.label} has the most variance, {number(shakiest.variance.mean)}."
        )

    def how_to_read(self) -> str:
        return (
            f"These models learned from half of the training rows ({self.found[0].rows:,}), so they usually err more "
            "than on the leaderboard. Lines are 95% intervals."
        )

    def figure(self) -> go.Figure:
        rows = style.named_rows([terms.method.label for terms in self.found])
        return style.figure(stacked_terms(self.found), marks.error_title(self.study), **rows, **STACKED)

    def table(self) -> pd.DataFrame:
        return terms_table(self.found)


class ErrorMap(_OfHalves):
    id = "bias_variance_map"
    tab = "Map"
    question = "What does each ensemble change about its learner?"

    @cached_property
    def points(self) -> list[BiasVariance]:
        return [terms for terms in self.found if terms.method != self.study.baseline]

    @cached_property
    def moves(self) -> list[tuple[BiasVariance, BiasVariance]]:
        """From the best of each ensemble's bases to the ensemble."""
        moves = []
        for end in self.points:
            bases = bases_of(self.study, end.method)
            if start := next((terms for terms in self.points if terms.method in bases), None):
                moves.append((start, end))
        return moves

    def finding(self) -> str:
        if not self.moves:
            return "This study has no ensemble together with the learner that it is built on."
        start, end = max(self.moves, key=lambda move: move[0].error.mean - move[1].error.mean)
        return (
            f"From {start.method.label} to {end.method.label}, variance goes from {number(start.variance.mean)} to "
            f"{number(end.variance.mean)}, and bias + noise from {number(start.bias.mean)} to {number(end.bias.mean)}."
        )

    def how_to_read(self) -> str:
        return "An arrow leads from a learner to an ensemble built on it."

    def figure(self) -> go.Figure:
        arrows = [
            {
                **{"ax": start.variance.mean, "ay": start.bias.mean, "x": end.variance.mean, "y": end.bias.mean},
                **{"axref": "x", "ayref": "y", "arrowhead": 2, "arrowwidth": 1.5, "standoff": 8, "startstandoff": 8},
                **{"arrowcolor": style.colour(self.study, end.method), "opacity": 0.7, "text": ""},
            }
            for start, end in self.moves
        ]
        points = style.method_points(
            self.study,
            [terms.method for terms in self.points],
            [terms.variance.mean for terms in self.points],
            [terms.bias.mean for terms in self.points],
        )
        titles = ("Variance (left is better)", "Bias + noise (down is better)")
        return style.figure(points, *titles, 480, annotations=arrows, **style.SIDE_LEGEND)

    def table(self) -> pd.DataFrame:
        return terms_table(self.points)
