"""Voting rules that decline a row when too few members agree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.arrays import Array
from ensemble_core.engine.study import Study
from ensemble_core.methods.combiners.rules import RULES, Rule, RuleSettings, count_votes
from ensemble_core.metrics import ratio
from ensemble_core.views import marks, style
from ensemble_core.views.combine.combinations import held_out_folds
from ensemble_core.views.combine.members import MEMBERS
from ensemble_core.views.options import Methods, Share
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


def coverage(tally: Array, rule: Rule, settings: RuleSettings) -> Coverage:
    """Of the rule, on the rows of `tally_votes`."""
    first, second = np.meshgrid(*map(np.arange, tally.shape[:2]), indexing="ij")
    wrong, right = tally[rule.accepts(first, second, len(tally) - 1, settings)].sum(axis=0) / tally.sum()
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
        "Share of the votes needed",
        "threshold",
        range(5, 101, 5),
        RuleSettings().threshold,
        help="For the rules Threshold and Clear lead.",
    )

    def _coverage(self, rule: Rule, threshold: float) -> Coverage:
        return coverage(self.computed(_tally, self.members), rule, RuleSettings(threshold=threshold))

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
            f"right on {percent(agreed.reliability)}."
        )

    def how_to_read(self) -> str:
        return (
            "Each bar is all the rows. A stricter rule declines more of them, which could go to a person, and is right "
            "more often on the rest. Such rules cannot join the leaderboard: skipping the hard rows would win unfairly."
        )

    def figure(self) -> go.Figure:
        found = self.by_rule.values()
        parts = (
            ("Right", [each.right for each in found], style.GREEN),
            ("Wrong", [each.wrong for each in found], style.RED),
            ("Declined", [each.declined for each in found], style.SLATE),
        )
        bars = [
            marks.bars(shares, name=name, marker_color=colour, **marks.SHARE_INSIDE) for name, shares, colour in parts
        ]
        rows = style.named_rows([rule.label for rule in self.by_rule], 20, xaxis=marks.WHOLE)
        return style.figure(bars, "Share of all rows", **marks.STACKED, **rows)

    def table(self) -> pd.DataFrame:
        rows = [(rule.label, s.right, s.wrong, s.declined, s.reliability) for rule, s in self.by_rule.items()]
        return pd.DataFrame(rows, columns=["rule", "right", "wrong", "declined", "reliability"])

    def text_tables(self) -> tuple[pd.DataFrame, ...]:
        rows = [
            (rule.label, rule.help, percent(each.answered), percent(each.reliability) if each.answered else "")
            for rule, each in self.by_rule.items()
        ]
        return (pd.DataFrame(rows, columns=["Rule", "How it decides", "Rows answered", "Right among those"]),)
