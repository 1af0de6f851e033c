"""Condorcet's jury theorem, with members that tend to fail together."""

from functools import cached_property

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.stats.condorcet import condorcet, condorcet_limit
from ensemble_core.views import labels, marks, style
from ensemble_core.views.learn.boundaries import PROJECTED
from ensemble_core.views.options import Share, Whole
from ensemble_core.views.view import View, sentences
from ensemble_core.wording import percent

_SIZES = range(1, 102, 2)
"""Odd, so that no vote is tied."""


def _chance(share: float) -> str:
    """A vote of many comes close to certainty, but rounding must not promise it."""
    if share > 0.999:
        return "over 99.9%"
    return "under 0.1%" if share < 0.001 else f"{share:.1%}"


class WhyVote(View):
    id = "learn_voting"
    tab = "Why vote?"
    question = "When is a vote better than one voter?"
    members = Whole("Members", "learn_members", _SIZES, 11)
    accuracy = Share("Accuracy of each", "learn_accuracy", range(30, 100), 0.7)
    correlation = Share(
        "Correlation",
        "learn_correlation",
        range(0, 101, 5),
        0.2,
        help="At 0, members err independently. At 100%, they are all right or all wrong on the same rows.",
    )

    @property
    def vote(self) -> float:
        return condorcet(self.members, self.accuracy, self.correlation)

    @cached_property
    def curves(self) -> dict[str, list[float]]:
        return {
            "majority_right": [condorcet(size, self.accuracy, self.correlation) for size in _SIZES],
            "if_independent": [condorcet(size, self.accuracy) for size in _SIZES],
        }

    def finding(self) -> str:
        return sentences(
            f"One member is right on {percent(self.accuracy)} of the rows, and a vote of {self.members} on "
            f"{_chance(self.vote)}.",
            self._moral(),
        )

    def _moral(self) -> str:
        if self.accuracy == 0.5:
            return "Members that only guess gain nothing by voting."
        if self.correlation == 1:
            return "Members that always agree are one member, however many there are."
        if self.accuracy < 0.5:
            return "Members that are worse than a coin make each other worse."
        if self.correlation == 0:
            return "Independent members approach certainty. Real ones learn from the same rows: raise the correlation."
        return (
            "Because they tend to fail together, the vote levels off at "
            f"{_chance(condorcet_limit(self.accuracy, self.correlation))}."
        )

    def figure(self) -> go.Figure:
        lines = [
            marks.reference_line((_SIZES[0], _SIZES[-1]), [self.accuracy] * 2, "One member"),
            marks.line("If they were independent", _SIZES, self.curves["if_independent"], style.GREEN, "dash"),
            marks.line("Your members", _SIZES, self.curves["majority_right"], style.BLUE).update(line_width=4),
        ]
        side = "right" if self.members < _SIZES[-1] / 2 else "left"
        dot = marks.printed([self.members], [self.vote], [f"<b>{_chance(self.vote)}</b>"], f"bottom {side}")
        return labels.lines(
            [line.update(hovertemplate="%{y:.1%} with %{x}") for line in lines],
            "Members",
            "The majority is right",
            480,
            [dot.update(marker={"color": style.BLUE, "size": 16, "opacity": 1})],
            yaxis={"tickformat": ".0%", "tickfont": {"size": 14}},
            font=PROJECTED,
        )

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"members": _SIZES} | self.curves)

    def how_to_read(self) -> str:
        return (
            "Condorcet's jury theorem, for two classes. Correlation is modelled as rows that are easier or harder for "
            "all members alike (a beta-binomial). Members that are related in another way can do better or worse."
        )
