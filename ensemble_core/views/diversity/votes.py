"""How an ensemble's members vote: against independent voters, and who is outvoted."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.diversity import member_votes
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.stats.condorcet import condorcet
from ensemble_core.stats.margins import VoteSplit, good_and_bad, plurality
from ensemble_core.views import marks, style
from ensemble_core.views.diversity.voters import NO_VOTE, OfVotes, voting_ensembles
from ensemble_core.views.marks import Series
from ensemble_core.views.members import COUNTS_CLASSES, growing_sizes, mean_over_folds, one_ensemble
from ensemble_core.views.view import LeftOut, sentences
from ensemble_core.wording import number

_CLEAR_GAP = 0.01
"""A vote that falls short by less than a point is not said to fall short."""


@dataclass(frozen=True)
class VotePoint:
    """Shares of rows that are right, for the first `members` members."""

    members: int
    alone: float
    independent: float
    """Condorcet's chance that most are right, were their mistakes unrelated."""
    majority: float
    """How often most of them really are right. An even split counts half."""
    vote: float
    """How often the true class gets the most weight. Among many classes, that takes no majority."""


def vote_curve(study: Study, method: Method) -> list[VotePoint]:
    """A fold with fewer members than another keeps its last value."""
    folds = list(member_votes(study, method))
    points = []
    for size in growing_sizes(max(len(fold.votes) for fold in folds)):
        shares = []
        for fold in folds:
            votes = fold.votes[:size]
            right = (votes == fold.y).mean(axis=0)
            most_right = np.heaviside(right - 0.5, 0.5)
            vote_right = plurality(votes, fold.weights[:size], len(study.task.classes)) == fold.y
            shares.append((right.mean(), most_right.mean(), vote_right.mean()))
        alone, majority, vote = np.mean(shares, axis=0).tolist()
        points.append(VotePoint(size, alone, float(condorcet(size, alone)), majority, vote))
    return points


class VoteAgainstIndependent(OfVotes):
    id = "vote"
    tab = "The vote"
    question = "How near is the vote to one of independent members?"
    method = one_ensemble("jury", voting_ensembles, NO_VOTE)

    @cached_property
    def points(self) -> list[VotePoint]:
        return vote_curve(self.study, self.method)

    @property
    def many_classes(self) -> bool:
        return len(self.study.task.classes) > 2

    def finding(self) -> str:
        last = self.points[-1]
        texts = [
            f"A member of {self.method.label} is right on {last.alone:.1%} of rows. If the mistakes of its "
            f"{last.members:,} members were unrelated, most of them would be right on {last.independent:.1%} of rows "
            f"(Condorcet's theorem); their real vote is right on {last.vote:.1%}."
        ]
        if last.independent - max(last.vote, last.majority) > _CLEAR_GAP:
            texts.append("It falls short because they stumble on the same rows.")
        if self.many_classes:
            texts.append(f"A class can win without a majority; the real majority is right on {last.majority:.1%}.")
        return sentences(*texts)

    def left_out(self) -> LeftOut:
        """It is of one ensemble, and the chart below it names those that cannot be chosen."""
        return {}

    def figure(self) -> go.Figure:
        points = self.points
        sizes = [point.members for point in points]
        colour = style.colour(self.study, self.method)
        unrelated = [point.independent for point in points]
        traces = [marks.line("A majority, if mistakes were unrelated", sizes, unrelated, style.GREY, "dash")]
        if self.many_classes:
            majority = marks.line("The real majority", sizes, [point.majority for point in points], colour, "dash")
            traces.append(majority.update(marker_symbol="circle-open"))
        traces += [
            marks.line("The real vote", sizes, [point.vote for point in points], colour),
            marks.line("A member alone", sizes, [p.alone for p in points], style.GREY, "dot").update(mode="lines"),
        ]
        axes: dict[str, Any] = {"xaxis": marks.log_axis(sizes), "yaxis": {"tickformat": ".1~%"}}
        return style.figure(traces, "Members", "Share of rows given the right class", hovermode="x unified", **axes)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(map(asdict, self.points))


class GoodAndBadDiversity(OfVotes):
    id = "good_and_bad_diversity"
    tab = "The vote"
    question = "Does the members' disagreement help or hurt?"

    @cached_property
    def splits(self) -> dict[Method, VoteSplit]:
        """The best vote first."""
        classes = len(self.study.task.classes)
        splits = {}
        for method in voting_ensembles(self):
            folds = member_votes(self.study, method)
            splits[method] = mean_over_folds([good_and_bad(f.votes, f.y, f.weights, classes) for f in folds])
        return dict(sorted(splits.items(), key=lambda item: item[1].vote_error))

    def finding(self) -> str:
        method, split = max(self.splits.items(), key=lambda item: item[1].good - item[1].bad)
        return (
            f"The balance is best for {method.label}: disagreement takes {number(split.good)} off the members' error "
            f"and adds {number(split.bad)}."
        )

    def how_to_read(self) -> str:
        return f"Disagreement is good where wrong members are outvoted, and bad where right ones are. {COUNTS_CLASSES}"

    def figure(self) -> go.Figure:
        splits = self.splits.values()
        bars = [
            Series("A member's error", [split.member_error for split in splits], style.BLUE),
            Series("Bad diversity", [split.bad for split in splits], style.ORANGE),
            Series("Good diversity", [-split.good for split in splits], style.GREEN),
        ]
        error = Series("The vote's error", [split.vote_error for split in splits], "white")
        return marks.signed_bars([method.label for method in self.splits], bars, error, marks.error_title(self.study))

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"method": method.label} | asdict(split) | {"vote_error": split.vote_error}
            for method, split in self.splits.items()
        )
