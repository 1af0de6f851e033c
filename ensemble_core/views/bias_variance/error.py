"""Each method's error, split into bias and variance."""

from functools import cached_property

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.bias_variance import BiasVariance, bias_variance, errs_clearly_less
from ensemble_core.analysis.scores import bases_of
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import METRICS
from ensemble_core.views import compact, crowds, labels, marks, style
from ensemble_core.views.bias_variance.terms import stacked_terms, terms_table
from ensemble_core.views.options import Whole, never
from ensemble_core.views.refits import TOO_FEW_ROWS, adding, not_refitted, refittable
from ensemble_core.views.view import NOT_FITTED, Glance, LeftOut, Request, Unavailable, View, sentences
from ensemble_core.wording import percent

_CLEAR_OF_TEXT = 0.44
"""How far from the middle of a bar its whisker is drawn, so that it misses the numbers."""
_DWARFING = 3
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


def _share_of_variance(terms: BiasVariance) -> str:
    return f"Variance makes up {percent(terms.variance.mean / terms.error.mean)} of the error of {terms.method.label}."


class _OfHalves(View):
    draws_early = True
    repeats = Whole("Repeats", "error_repeats", range(MOST_REPEATS + 1), 0, shown=never)

    def check(self) -> None:
        if 2 not in self.study.splits.shares or not refittable(self):
            raise Unavailable(TOO_FEW_ROWS if refittable(self) else "None of these methods is refitted on fewer rows.")
        if self.repeats > 1 and self.study.splits.ordered:
            raise InputError("Folds by time are the same every time, so they cannot be repeated.")

    def fits(self) -> list[Fit]:
        return half_fits(self.study, self.repeats)

    def request(self) -> Request:
        return Request(
            adding(self, "Measure bias and variance"),
            "Variance is how much models differ when they learn from other rows.",
        )

    @cached_property
    def found(self) -> list[BiasVariance]:
        found = self.computed(decompositions)
        if all(terms.method == self.study.baseline for terms in found):
            raise Unavailable(NOT_FITTED)
        return found

    @cached_property
    def points(self) -> list[BiasVariance]:
        """Without the baseline."""
        return [terms for terms in self.found if terms.method != self.study.baseline]

    @cached_property
    def moves(self) -> list[tuple[BiasVariance, BiasVariance]]:
        """From the best of each ensemble's bases to the ensemble, the best ensemble first."""
        moves = []
        for end in self.points:
            bases = bases_of(self.study, end.method)
            if start := next((terms for terms in self.points if terms.method in bases), None):
                moves.append((start, end))
        return moves

    def left_out(self) -> LeftOut:
        drawn = {terms.method for terms in self.found}
        return not_refitted(self, [method for method in refittable(self) if method not in drawn])

    def text(self, error: float) -> str:
        return marks.error_text(self.study, error)

    def describe_move(self, start: BiasVariance, end: BiasVariance) -> str:
        """By the part that the ensemble lowers most."""
        parts = {"variance": (start.variance.mean, end.variance.mean), "bias": (start.bias.mean, end.bias.mean)}
        part, (before, after) = max(parts.items(), key=lambda item: item[1][0] - item[1][1])
        if end.error.mean >= start.error.mean:
            return f"{end.method.label} errs no less than {start.method.label} alone."
        change = f"from {self.text(before)} to {self.text(after)}"
        if not self.study.task.classes and before > 0:  # a squared miss is in no unit that a reader knows
            change = f"by {percent(min(1 - after / before, 1))}"
        luck = "" if self.computed(errs_clearly_less, end.method, start.method) else " Its gain could be luck."
        return f"{end.method.label} cuts the {part} of {start.method.label} {change}.{luck}"


class ErrorBars(_OfHalves):
    id = "bias_variance"
    tab = "Error"
    question = "Where does each method's error come from?"
    rows = crowds.rows_option("error_rows", lambda view: view.study.scored)

    @property
    def shakiest(self) -> BiasVariance:
        return max(self.points, key=lambda terms: terms.variance.mean)

    @cached_property
    def undrawn(self) -> list[Method]:
        """Guessing, the best single learner and the method with the most variance are drawn whatever their errors."""
        learners = [terms.method for terms in self.points if terms.method.spec.role == "learner"]
        always = {self.study.baseline, *learners[:1], self.shakiest.method}
        return crowds.beyond_the_rows(self.rows, [terms.method for terms in self.found], always)

    @property
    def dwarfing(self) -> list[Method]:
        """Guessing, if its bar would leave the others too short to read."""
        longest = _DWARFING * self.points[-1].error.mean
        return [terms.method for terms in self.found if terms.error.mean > longest > 0]

    def left_out(self) -> LeftOut:
        dwarfs = f"it errs over {_DWARFING} times as much as any other"
        return {**super().left_out(), "they err more": self.undrawn, dwarfs: self.dwarfing}

    def finding(self) -> str:
        best = self.points[0]
        shakiest = self.shakiest
        if not best.error.mean:
            return f"{best.method.label} makes no error."
        share = percent(best.variance.mean / best.error.mean)
        if len(self.points) == 1:
            return _share_of_variance(best)
        if not self.study.task.classes:  # a squared miss is in no unit that a reader knows
            return (
                f"{best.method.label} errs least here, and {share} of its error is variance. "
                f"{shakiest.method.label} has the most variance."
            )
        return (
            f"{best.method.label} errs least here ({self.text(best.error.mean)}), and {share} of that is variance. "
            f"{shakiest.method.label} has the most variance ({self.text(shakiest.variance.mean)})."
        )

    def how_to_read(self) -> str:
        return (
            "Variance is the error that comes from which rows a method happened to learn from; bagging and forests "
            "remove it. Bias is what it gets wrong whatever the rows; boosting or better columns can lower it. Noise "
            "in the target cannot be told from bias, so the two are shown together. These models learned from half of "
            f"the rows ({self.found[0].rows:,}), so they usually err more than on the leaderboard. The thin line is "
            "the likely range (95%) of the whole error."
        )

    def figure(self) -> go.Figure:
        drawn = [terms for terms in self.found if terms.method not in (*self.undrawn, *self.dwarfing)]
        errors = [terms.error for terms in drawn]
        ranges = go.Scatter(
            x=[error.mean for error in errors],
            y=[row + _CLEAR_OF_TEXT for row in range(len(errors))],
            error_x=style.whiskers(errors) | {"width": 2},
            mode="none",
            showlegend=False,
            hoverinfo="skip",
        )
        values = [self.text(error.mean) for error in errors]
        after_values = marks.padded([0, *(error.mean for error in errors)], 0, marks.room_for(values))
        reach = marks.padded([*after_values, *(error.high for error in errors)], 0, 0.01)
        return marks.valued_rows(
            [*stacked_terms(self.study, drawn), ranges, marks.range_key()],
            [terms.method.label for terms in drawn],
            marks.error_title(self.study),
            values,
            [error.mean for error in errors],
            xaxis=marks.error_axis(self.study) | {"range": reach},
            **marks.STACKED,
        )

    def compact(self, method: Method) -> Glance:
        """The method, and an ensemble beside the learner that it is built on."""
        subject = next((terms for terms in self.points if terms.method == method), self.points[0])
        move = next((move for move in self.moves if move[1] is subject), next(iter(self.moves), None))
        shown = {terms.method: terms for terms in (subject, *(move or ()), *self.points)}
        rows = sorted(list(shown.values())[: compact.MOST_ROWS], key=lambda terms: -terms.error.mean)
        bias, variance = stacked_terms(self.study, rows)
        error = " error" if self.study.task.classes else ""
        unit = "" if self.study.task.classes else " (squared errors)"
        figure = compact.rows(
            [bias.update(name="Bias + noise"), variance.update(name=f"Variance{unit}")],
            [f"{terms.method.label}: {self.text(terms.error.mean)}{error}" for terms in rows],
            title="When learning from half of the rows",
            **marks.STACKED,
        )
        is_unpaired = method.spec.idea != "single" and not (move and move[1] is subject)
        if subject.method == method and is_unpaired and subject.error.mean:
            return Glance(_share_of_variance(subject), figure)
        return Glance(self.describe_move(*move) if move else self.finding(), figure)

    def table(self) -> pd.DataFrame:
        return terms_table(self.found)


class ErrorMap(_OfHalves):
    id = "bias_variance_map"
    tab = "Map"
    question = "What does each ensemble change about its learner?"
    names = crowds.names_option("map_names")

    @cached_property
    def arrows(self) -> list[tuple[BiasVariance, BiasVariance]]:
        """The largest gain first. Among many methods, only the ensemble of each family that gains most has one."""
        moves = sorted(self.moves, key=lambda move: move[1].error.mean - move[0].error.mean)
        if len(self.points) <= crowds.MOST_NAMES:
            return moves
        leaders = style.best_of_families([end.method for _, end in moves])
        return [(start, end) for start, end in moves if end.method in leaders]

    def finding(self) -> str:
        if not self.arrows:
            return "This study has no ensemble together with the learner that it is built on."
        return self.describe_move(*self.arrows[0])

    def how_to_read(self) -> str:
        is_partial = len(self.arrows) < len(self.moves)
        return sentences(
            "An arrow leads from a learner to an ensemble built on it, and the bottom left is best. Bagging and "
            "forests mostly move left, to less variance. Boosting can also move down, to less bias.",
            "Only the ensemble of each family that gains most has an arrow." if is_partial else "",
        )

    def figure(self) -> go.Figure:
        arrows = [
            go.Scatter(
                x=[start.variance.mean, end.variance.mean],
                y=[start.bias.mean, end.bias.mean],
                mode="lines+markers",
                line={"color": style.faint(style.colour(end.method), 0.5), "width": 1.5},
                marker={"symbol": "arrow", "angleref": "previous", "size": [0, 11], "standoff": 6, "line_width": 0},
                showlegend=False,
                hoverinfo="skip",
            )
            for start, end in self.arrows
        ]
        methods = [terms.method for terms in self.points]
        biases = [terms.bias.mean for terms in self.points]
        main = {methods[0], *(terms.method for move in self.arrows for terms in move)}
        return labels.points(
            methods,
            [terms.variance.mean for terms in self.points],
            biases,
            ("Variance (left is better)", "Bias + noise (down is better)"),
            520,
            arrows,
            named=crowds.named(self.names, methods, main),
            left_first=True,  # most arrows come from the right
            xaxis=marks.error_axis(self.study),
            yaxis=marks.error_axis(self.study) | marks.score_axis(METRICS["mse"], labels.with_room(biases), 9),
        )

    def table(self) -> pd.DataFrame:
        return terms_table(self.points)
