"""The average of the best member, of the best two, and so on."""

from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.arrays import Array
from ensemble_core.metrics import defined_mean
from ensemble_core.stats.inference import Interval
from ensemble_core.views import labels, marks, style
from ensemble_core.views.combine.combinations import Growth, best_first
from ensemble_core.views.combine.members import OfLearnedWeights, against
from ensemble_core.views.options import METRIC
from ensemble_core.views.view import UNDEFINED, Unavailable, sentences
from ensemble_core.wording import listed, number

_MOST_TICKS = 12


class HowManyMembers(OfLearnedWeights):
    id = "how_many_members"
    tab = "How many members"
    question = "Could a few members beat all of them?"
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
        return f"{answer}: {fewer} {number(scores[best].mean)}, against {whole} for all {len(scores)}. That gap {luck}."

    def how_to_read(self) -> str:
        return sentences(
            "The members are averaged, the best first. A thin line that crosses the dotted one means that the gap to "
            f"using them all could be luck. The order is usually {listed(self.usual_order, 6)}. A best size picked by "
            "eye is a little flattered; greedy selection, under Rules, makes the choice fairly.",
            self.learned_from(),
        )

    def figure(self) -> go.Figure:
        scores, _ = self.gaps
        sizes = list(range(1, len(scores) + 1))
        means = [score.mean for score in scores]
        line = marks.line("The average", sizes, means, style.FAMILIES["mixed"].colour)
        line.update(mode="lines+markers", marker_size=9, error_y=style.whiskers(scores))
        whole = marks.reference_line([1, len(scores)], [means[-1]] * 2, f"All {len(scores)}: {number(means[-1])}")
        return labels.lines(
            [whole],
            "Members averaged, best first",
            marks.metric_title(self.metric),
            behind=[line.update(showlegend=False), marks.range_key(style.LIKELY_GAP)],
            xaxis={"dtick": 1 + len(scores) // _MOST_TICKS},
            yaxis={"range": marks.padded(end for score in scores for end in (score.low, score.mean, score.high))},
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
