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
from ensemble_core.views import labels, marks, style
from ensemble_core.views.diversity.voters import NO_VOTE, OfVotes, voting_ensembles
from ensemble_core.views.marks import Series
from ensemble_core.views.members import COUNTS_CLASSES, growing_sizes, mean_over_folds, one_ensemble
from ensemble_core.views.view import LeftOut, sentences
from ensemble_core.wording import percent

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
        return (
            f"A member of {self.method.label} is right on {last.alone:.1%} of rows, and a vote of {last.members:,} on "
            f"{last.vote:.1%}. If their mistakes were unrelated, it would be {percent(last.independent)}."
        )

    def how_to_read(self) -> str:
        last = self.points[-1]
        texts = ["The dashed grey line is what members this accurate would reach by Condorcet's theorem."]
        if last.independent - max(last.vote, last.majority) > _CLEAR_GAP:
            texts.append("The real vote falls short because they stumble on the same rows.")
        if self.many_classes:
            texts.append(f"A class can win without a majority; the real majority is right on {last.majority:.1%}.")
        return sentences(*texts)

    def left_out(self) -> LeftOut:
        """It is of one ensemble, and the chart below it names those that cannot be chosen."""
        return {}

    def figure(self) -> go.Figure:
        points = self.points
        sizes = [point.members for point in points]
        colour = style.colour(self.method)
        unrelated = [point.independent for point in points]
        traces = [marks.line("If mistakes were unrelated", sizes, unrelated, style.GREY, "dash")]
        if self.many_classes:
            traces.append(marks.line("The real majority", sizes, [point.majority for point in points], colour, "dash"))
        traces += [
            marks.line("The real vote", sizes, [point.vote for point in points], colour),
            marks.line("A member alone", sizes, [p.alone for p in points], style.GREY, "dot"),
        ]
        axes: dict[str, Any] = {"xaxis": marks.log_axis(sizes), "yaxis": {"tickformat": ".1~%"}}
        return labels.lines(traces, "Members", "Rows given the right class", **axes)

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
            f"Disagreement pays best for {method.label}. It takes {100 * split.good:.1f} points off the members' error "
            f"and adds {100 * split.bad:.1f}."
        )

    def how_to_read(self) -> str:
        return f"Disagreement is good where wrong members are outvoted, and bad where right ones are. {COUNTS_CLASSES}"

    def figure(self) -> go.Figure:
        splits = self.splits.values()
        bars = [
            Series("A member's error", [split.member_error for split in splits], style.SLATE),
            Series("Right members outvoted", [split.bad for split in splits], style.ORANGE),
            Series("Wrong members outvoted", [-split.good for split in splits], style.GREEN),
        ]
        error = Series("The vote's error", [split.vote_error for split in splits], "white")
        return marks.signed_bars(self.study, [method.label for method in self.splits], bars, error)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"method": method.label} | asdict(split) | {"vote_error": split.vote_error}
            for method, split in self.splits.items()
        )
