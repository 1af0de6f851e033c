"""How clearly an ensemble's votes are won, and Breiman's strength and correlation."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.diversity import member_votes
from ensemble_core.arrays import Array
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.stats.margins import Strength, margins, strength_and_correlation
from ensemble_core.views import labels, marks, panels, style
from ensemble_core.views.diversity.voters import NO_VOTE, OfVotes, untuned, voting_ensembles
from ensemble_core.views.members import mean_over_folds
from ensemble_core.views.options import SomeMethods
from ensemble_core.views.refits import MOST_CURVES
from ensemble_core.views.view import LeftOut, NeedsMethod
from ensemble_core.wording import number, percent

_STEPS = np.round(np.linspace(-1, 1, 101), 2)
_ROUNDING = 1e-9
"""A margin that is a step exactly, but for floating point, counts as at that step."""
_NARROW = 0.2
"""With two classes, a vote of 60 to 40."""


class Margins(OfVotes):
    id = "margins"
    tab = "Margins"
    question = "How clearly are the votes won?"
    methods = SomeMethods(
        "Ensembles",
        "margins",
        voting_ensembles,
        lambda view: voting_ensembles(view)[:MOST_CURVES],
        lacking=NO_VOTE,
        too_few="Choose an ensemble.",
    )

    @cached_property
    def margins(self) -> dict[Method, Array]:
        """Of the held-out rows, lowest first."""
        classes = len(self.study.task.classes)
        found = {}
        for method in self.methods:
            folds = [margins(fold.votes, fold.y, fold.weights, classes) for fold in member_votes(self.study, method)]
            found[method] = np.sort(np.concatenate(folds))
        return found

    @cached_property
    def shares(self) -> dict[Method, Array]:
        """Of the rows with a margin at or below each step."""
        return {method: np.searchsorted(rows, _STEPS + _ROUNDING) / len(rows) for method, rows in self.margins.items()}

    def finding(self) -> str:
        method, rows = min(self.margins.items(), key=lambda item: np.mean(item[1] <= 0))
        lost = float(np.mean(rows <= 0))
        narrow = float(np.mean(rows <= _NARROW + _ROUNDING)) - lost
        return (
            f"{method.label} loses or ties the vote least often, on {percent(lost)} of rows. It wins another "
            f"{percent(narrow)} only narrowly."
        )

    def how_to_read(self) -> str:
        return (
            "A row's margin is the right class's share of the vote less that of its strongest rival, so the vote is "
            f"lost to the left of 0, and narrow up to {_NARROW}. A curve that stays low until far to the right is "
            "best. The grey lines are the other panels' ensembles."
        )

    def figure(self) -> go.Figure:
        steps = _STEPS.tolist()
        drawn = []
        for method, below in self.shares.items():
            others = marks.backdrop(
                (steps, shares.tolist()) for other, shares in self.shares.items() if other != method
            )
            curve = marks.line(method.label, steps, below.tolist(), style.colour(method))
            curve.update(line_shape="hv", hovertemplate="%{y:.1%} of rows at %{x} or less")
            lost = float(below[steps.index(0)])
            tie = marks.reference_line([0, 0], [0, 1], "Tie")
            label = marks.printed([0], [0.9], [f"Lost or tied:<br><b>{percent(lost)}</b>"], "middle left")
            drawn.append(
                panels.Panel(method.label, [others.update(line_shape="hv"), tie, curve, label], style.colour(method))
            )
        across = {"tickvals": [-1, 0, 1], "ticktext": ["All wrong", "Tie", "All right"], "range": [-1.45, 1.45]}
        return panels.grid(drawn, "Margin of the vote", "Rows at or below it", across, marks.SHARES)

    def table(self) -> pd.DataFrame:
        frames = (
            pd.DataFrame({"method": method.label, "margin": _STEPS, "share_at_or_below": below})
            for method, below in self.shares.items()
        )
        return pd.concat(frames, ignore_index=True)


def _strength(study: Study, method: Method) -> Strength:
    classes = len(study.task.classes)
    return mean_over_folds([strength_and_correlation(f.votes, f.y, classes) for f in member_votes(study, method)])


class StrengthAndCorrelation(OfVotes):
    id = "strength"
    tab = "Margins"
    question = "Are a forest's members strong, and unrelated?"

    @cached_property
    def found(self) -> dict[Method, Strength]:
        """For ensembles whose members are drawn independently, as Breiman's bound assumes."""
        parallel = (method for method in voting_ensembles(self) if untuned(method).spec.idea == "parallel")
        found = {method: self.computed(_strength, method) for method in parallel}
        return {method: each for method, each in found.items() if not np.isnan(each.correlation)}

    def check(self) -> None:
        if not self.found:
            raise NeedsMethod("Strength and correlation need bagging or a forest whose members make some mistakes.")

    def finding(self) -> str:
        method, best = min(self.found.items(), key=lambda item: np.nan_to_num(item[1].bound, nan=np.inf))
        if len(self.found) == 1:
            return f"{method.label} has strength {number(best.strength)} and correlation {number(best.correlation)}."
        return (
            f"{method.label} has the best balance, with strength {number(best.strength)} and correlation "
            f"{number(best.correlation)}."
        )

    def how_to_read(self) -> str:
        return (
            "Strength is how clearly the vote is won on average, and correlation is how far members win and lose on "
            "the same rows, so the top left is best. Breiman's formula turns the two into a ceiling on the error, "
            "which is in the download; the real error is usually far below it."
        )

    def left_out(self) -> LeftOut:
        others = [method for method in voting_ensembles(self) if method not in self.found]
        return {**super().left_out(), "the members are not drawn independently, or never err": others}

    def figure(self) -> go.Figure:
        correlations = [each.correlation for each in self.found.values()]
        strengths = [each.strength for each in self.found.values()]
        titles = ("Correlation between members (left is better)", "Strength (up is better)")
        axes: dict[str, Any] = {
            "xaxis": {"range": [0, 1.03]},
            "yaxis": {"range": [min(0, min(strengths) - 0.05), 1.05]},
        }
        return labels.points(list(self.found), correlations, strengths, titles, 400, **axes)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"method": method.label} | asdict(each) | {"error_bound": each.bound} for method, each in self.found.items()
        )
