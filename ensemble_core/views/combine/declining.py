"""Voting rules that decline a row when too few members agree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.arrays import Array
from ensemble_core.engine.study import Study
from ensemble_core.methods.combiners.rules import RULES, Rule, Terms, count_votes
from ensemble_core.metrics import ratio
from ensemble_core.views import style
from ensemble_core.views.combine.combinations import held_out_folds
from ensemble_core.views.combine.members import MEMBERS
from ensemble_core.views.options import Methods, Share
from ensemble_core.views.style import plain
from ensemble_core.views.view import View, for_classes
from ensemble_core.wording import percent


@dataclass(frozen=True)
class Coverage:
    """Shares of all held-out rows."""

    right: float
    wrong: float

    @property
    def answered(self) -> float:
        return self.right + self.wrong

    @property
    def declined(self) -> float:
        """Rounded, so that floating point leaves no trace of a row when all are answered."""
        return max(round(1 - self.answered, 12), 0)

    @property
    def reliability(self) -> float:
        return float(ratio(self.right, self.answered))


def tally_votes(outputs: Array, y: Array) -> Array:
    """[winner's votes, runner-up's votes, whether the winner is right]: how many rows."""
    votes = count_votes(outputs)
    shape = (len(outputs) + 1, len(outputs) + 1, 2)
    second, first = np.sort(votes, axis=1)[:, -2:].T
    cells = np.ravel_multi_index((first, second, votes.argmax(axis=1) == y), shape)
    return np.bincount(cells, minlength=np.prod(shape)).reshape(shape)


def coverage(tally: Array, rule: Rule, terms: Terms) -> Coverage:
    """Of the rule, on the rows of `tally_votes`."""
    first, second = np.meshgrid(*map(np.arange, tally.shape[:2]), indexing="ij")
    wrong, right = tally[rule.accepts(first, second, len(tally) - 1, terms)].sum(axis=0) / tally.sum()
    return Coverage(float(right), float(wrong))


def _tally(study: Study, members: Methods) -> Array:
    return np.asarray(np.sum([tally_votes(outputs, y) for _, outputs, y in held_out_folds(study, members)], axis=0))


class Declining(View):
    id = "declining"
    tab = "Declining to answer"
    question = "What is gained by declining the doubtful rows?"
    expert = True
    suits = staticmethod(for_classes)
    members = MEMBERS
    threshold = Share(
        "Share of the votes, for Threshold and Clear lead", "threshold", range(5, 101, 5), Terms().threshold
    )

    def _coverage(self, rule: Rule, threshold: float) -> Coverage:
        return coverage(self.computed(_tally, self.members), rule, Terms(threshold=threshold))

    @cached_property
    def by_rule(self) -> dict[Rule, Coverage]:
        rules = [RULES["plurality"], *(rule for rule in RULES.values() if rule.needs)]
        return {rule: self._coverage(rule, self.threshold) for rule in rules}

    def finding(self) -> str:
        always = f"Answering every row, the vote is right on {percent(self.by_rule[RULES['plurality']].reliability)}."
        agreed = self.by_rule[RULES["unanimous"]]
        if not agreed.answered:
            return f"{always} The {len(self.members)} members never all agree."
        return (
            f"{always} All {len(self.members)} members agree on {percent(agreed.answered)} of the rows, and are then "
            f"right on {percent(agreed.reliability)}. The declined rows could go to a person."
        )

    def figure(self) -> go.Figure:
        count = len(self.members)
        steps = [self._coverage(RULES["threshold"], votes / count) for votes in range(1, count + 1)]
        path = go.Scatter(
            x=[step.answered for step in steps],
            y=[step.reliability for step in steps],
            mode="lines",
            name="Every threshold",
            line=style.REFERENCE_LINE,
            hoverinfo="skip",
        )
        # Rules often land on one spot, so each is an outline of its own size.
        points = [
            go.Scatter(
                x=[spot.answered],
                y=[spot.reliability],
                mode="markers",
                name=plain(rule.label),
                marker={"color": style.PALETTE[place], "symbol": "circle-open", "size": 9 + 5 * place},
                marker_line_width=2.5,
                hovertemplate="Answers %{x:.1%}, right on %{y:.1%} of those",
            )
            for place, (rule, spot) in enumerate(self.by_rule.items())
        ]
        shares = {"tickformat": ".1~%"}
        titles = ("Rows answered (coverage)", "Right among those (reliability)")
        return style.figure([*points, path], *titles, xaxis=shares, yaxis=shares)

    def table(self) -> pd.DataFrame:
        rows = [(rule.label, s.right, s.wrong, s.declined, s.reliability) for rule, s in self.by_rule.items()]
        return pd.DataFrame(rows, columns=["rule", "right", "wrong", "declined", "reliability"])

    def text_tables(self) -> tuple[pd.DataFrame, ...]:
        shares = self.table().set_index("rule").map(percent).reset_index().rename(columns=str.capitalize)
        return (shares.assign(**{"How it decides": [rule.help for rule in self.by_rule]}),)

    def footnote(self) -> str:
        return (
            "Rules that may decline cannot join the leaderboard. It scores every method on all the held-out rows, "
            "and a rule that skips the hard ones would win unfairly."
        )
