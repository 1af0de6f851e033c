"""The average of the best member, of the best two, and so on."""

from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.arrays import Array
from ensemble_core.metrics import defined_mean
from ensemble_core.stats.inference import Interval
from ensemble_core.views import marks, style
from ensemble_core.views.combine.combinations import Growth, best_first
from ensemble_core.views.combine.members import OfLearnedWeights, against
from ensemble_core.views.options import METRIC
from ensemble_core.views.view import UNDEFINED, Unavailable
from ensemble_core.wording import listed, number

_MOST_TICKS = 20


class HowManyMembers(OfLearnedWeights):
    id = "how_many_members"
    tab = "How many members"
    question = "Could a few members beat all of them?"
    expert = True
    metric = METRIC

    @property
    def growth(self) -> Growth:
        return self.computed(best_first, self.members, self.metric)

    @cached_property
    def gaps(self) -> tuple[list[Interval], Array]:
        """By size: the score with the interval of its gap to using all members, and whether that gap is real."""
        by_size = self.growth.scores
        if np.isnan(defined_mean(by_size, 1)).any():
            raise Unavailable(UNDEFINED)
        scores, real = against(self.study, by_size[:-1], by_size[-1])
        whole = float(defined_mean(by_size[-1]))
        return [*scores, Interval(whole, whole, whole)], real

    @property
    def usual_order(self) -> list[str]:
        return [self.members[member].label for member in np.argsort(self.growth.places, kind="stable")]

    def finding(self) -> str:
        scores, real = self.gaps
        best = int(np.argmax([self.metric.sign * score.mean for score in scores]))
        whole = number(scores[-1].mean)
        if best == len(scores) - 1:
            return f"Not here: the average of all {len(scores)} scores best, at {whole}."
        fewer = f"the best {best + 1} together score" if best else "the best member alone scores"
        answer, luck = ("Yes", "is beyond luck") if real[best] else ("Perhaps", "could be luck")
        return (
            f"{answer}: {fewer} {number(scores[best].mean)}, against {whole} for all {len(scores)}. That gap {luck}. "
            "A best size picked by eye is a little flattered; greedy selection, under Rules, makes the choice fairly."
        )

    def how_to_read(self) -> str:
        return (
            "Each whisker is the 95% interval of the gap to using them all. Every fold finds its own order, without "
            f"the rows that score it; on average it runs {listed(self.usual_order, 6)}."
        )

    def figure(self) -> go.Figure:
        scores, _ = self.gaps
        line = go.Scatter(
            x=list(range(1, len(scores) + 1)),
            y=[score.mean for score in scores],
            mode="lines+markers",
            line={"color": style.BLUE, "width": 2.5},
            marker={"size": 9},
            error_y=style.whiskers(scores),
            hovertemplate="%{y:.4~g} with %{x}<extra></extra>",
        )
        whole = scores[-1].mean
        level = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": whole, "y1": whole}
        return style.figure(
            [line],
            "Members averaged, best first",
            marks.metric_title(self.metric),
            xaxis={"dtick": 1 + len(scores) // _MOST_TICKS},
            shapes=[level | {"line": style.REFERENCE_LINE}],
        )

    def table(self) -> pd.DataFrame:
        scores, _ = self.gaps
        whole = scores[-1].mean
        return pd.DataFrame(
            {
                "members": range(1, len(scores) + 1),
                self.metric.name: [score.mean for score in scores],
                "gap_low": [score.low - whole for score in scores],
                "gap_high": [score.high - whole for score in scores],
                "usually_added": self.usual_order,
            }
        )
