"""The methods' scores against their time."""

from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.scores import Entry
from ensemble_core.views import crowds, labels, marks, style
from ensemble_core.views.results.leaderboard import TOO_FEW, OfScores
from ensemble_core.views.view import LeftOut, Unavailable
from ensemble_core.wording import duration, listed, number

_QUICKEST = 1e-4
"""Seconds. A coarse clock can give 0, which a logarithmic axis cannot show."""
_WIDE_RATIO = 100
"""Times that span more than this get a tick at each power of ten only."""


class Speed(OfScores):
    id = "speed"
    tab = "Speed"
    question = "What does a better score cost in time?"
    names = crowds.names_option("speed_names")

    @cached_property
    def timed(self) -> list[Entry]:
        return [e for e in self.entries if e.method != self.study.baseline and not np.isnan(e.score.mean)]

    def check(self) -> None:
        if not self.timed:
            raise Unavailable(TOO_FEW)

    @cached_property
    def unbeaten(self) -> list[Entry]:
        """Those that no method is both quicker and better than, best first."""
        seconds = [entry.seconds for entry in self.timed]
        return [entry for place, entry in enumerate(self.timed) if entry.seconds <= min(seconds[: place + 1])]

    def finding(self) -> str:
        best = self.unbeaten[0]
        quickest = self.unbeaten[-1]
        if best is quickest:
            return f"{best.method.label} is both the best and the quickest, at {duration(best.seconds)}."
        return (
            f"The best, {best.method.label}, takes {duration(best.seconds)} to train. The quickest, "
            f"{quickest.method.label}, takes {duration(quickest.seconds)} and scores {number(quickest.score.mean)} "
            f"against {number(best.score.mean)}."
        )

    def how_to_read(self) -> str:
        names = listed(entry.method.label for entry in self.unbeaten)
        return f"The dotted line joins the best buys: nothing is both quicker and better than {names}."

    def left_out(self) -> LeftOut:
        return self.undefined()

    def figure(self) -> go.Figure:
        methods = [entry.method for entry in self.timed]
        seconds = [max(entry.seconds, _QUICKEST) for entry in self.timed]
        scores = [entry.score.mean for entry in self.timed]
        joined = [self.timed.index(entry) for entry in self.unbeaten]
        frontier = marks.reference_line([seconds[i] for i in joined], [scores[i] for i in joined], "Best for the time")
        main = {*(entry.method for entry in self.unbeaten), *style.best_of_families(methods)}
        ticks = [step * 10.0**power for power in range(-3, 6) for step in (1, 3)]
        ticks = ticks if max(seconds) < _WIDE_RATIO * min(seconds) else ticks[::2]
        return labels.points(
            methods,
            seconds,
            scores,
            ("Time to train once (left is quicker)", marks.metric_title(self.metric)),
            behind=[frontier] if len(joined) > 1 else [],
            named=crowds.named(self.names, methods, main),
            xaxis={"type": "log", "tickvals": ticks, "ticktext": [duration(tick) for tick in ticks]},
            yaxis=marks.score_axis(self.metric, labels.with_room(scores)),
        )

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"method": entry.method.label, "seconds": entry.seconds, self.metric.name: entry.score.mean}
            for entry in self.timed
        )
