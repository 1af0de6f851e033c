"""The methods' scores: on their own, against their bases, and against their time."""

from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.scores import Entry, leaderboard, leaderboard_table
from ensemble_core.methods.spec import Method
from ensemble_core.stats.inference import Interval
from ensemble_core.views import marks, style
from ensemble_core.views.options import METRIC
from ensemble_core.views.results.leaderboard_text import OUT_OF_BAG, OUT_OF_BAG_NOTE, leaderboard_text
from ensemble_core.views.style import plain
from ensemble_core.views.view import LeftOut, NeedsMethod, Unavailable, View, sentences
from ensemble_core.wording import duration, listed, number

TOO_FEW = "This needs two methods with a score."
_WIDE_RATIO = 100
"""Times that span more than this get a tick at each power of ten only."""


class OfScores(View):
    """A view of the leaderboard's entries."""

    metric = METRIC

    @property
    def entries(self) -> list[Entry]:
        return self.computed(leaderboard, self.metric)

    def undefined(self) -> LeftOut:
        """The methods that this metric gives no score."""
        return {f"{self.metric.label} is undefined": [e.method for e in self.entries if np.isnan(e.score.mean)]}


class Leaderboard(OfScores):
    id = "leaderboard"
    tab = "Leaderboard"
    question = "Which method scores best?"

    def check(self) -> None:
        if not self.entries:
            raise Unavailable("No method of this study has a score.")

    def finding(self) -> str:
        best = self.entries[0]
        return f"{best.method.label} scores best, at {number(best.score.mean)}."

    def how_to_read(self) -> str:
        task = self.study.task
        texts = [
            f"Every method was scored on the same {self.study.design.folds} sets of rows that it had not learned from "
            "(folds); each line is a 95% interval."
        ]
        if time := task.time:
            texts.append(
                f"Each fold was predicted from rows with an earlier “{time}”, so the earliest are never scored."
            )
        elif task.group:
            texts.append(f"Rows with the same “{task.group}” were kept in one fold.")
        if task.positive is not None and self.metric.name in ("precision", "recall", "f1"):
            texts.append(f"{self.metric.label} is for the class “{task.classes[task.positive]}”.")
        return sentences(*texts)

    def figure(self) -> go.Figure:
        methods = [entry.method for entry in self.entries]
        scores = [entry.score for entry in self.entries]
        points = go.Scatter(
            x=[score.mean for score in scores],
            y=list(range(len(scores))),
            mode="markers",
            marker=style.markers(self.study, methods),
            error_x=style.whiskers(scores),
            hovertext=[f"{number(s.mean)} ({number(s.low)} to {number(s.high)})" for s in scores],
            hoverinfo="text",
        )
        guess = [entry.score.mean for entry in self.entries if entry.method == self.study.baseline]
        return style.figure(
            [points],
            marks.metric_title(self.metric),
            shapes=[style.vertical_line(x, "guessing") for x in guess if not np.isnan(x)],
            **style.named_rows([method.label for method in methods]),
        )

    def table(self) -> pd.DataFrame:
        return leaderboard_table(self.study, self.metric).reset_index()

    def text_tables(self) -> tuple[pd.DataFrame, ...]:
        return (leaderboard_text(self.entries, self.metric),)

    def footnote(self) -> str:
        return OUT_OF_BAG_NOTE if OUT_OF_BAG in self.text_tables()[0] else ""


class EnsembleGains(OfScores):
    id = "ensemble_gains"
    tab = "Gains"
    question = "Does each ensemble beat the learner it is built on?"

    @cached_property
    def gains(self) -> list[tuple[Method, Method, Interval]]:
        """Each ensemble, its base, and its gain over that."""
        return [(entry.method, entry.base, entry.gain) for entry in self.entries if entry.gain and entry.base]

    def check(self) -> None:
        if not self.gains:
            raise NeedsMethod("Add an ensemble and its base learner to see this.")

    def finding(self) -> str:
        clear = sum(gain.low > 0 for _, _, gain in self.gains)
        return f"For {clear or 'none'} of the {len(self.gains)}, the whole 95% interval of the gain is above zero."

    def how_to_read(self) -> str:
        return "Voting and stacking are held against the best of the learners that they combine."

    def left_out(self) -> LeftOut:
        without_base = [e.method for e in self.entries if e.method.spec.role != "learner" and e.base is None]
        return {"the study has no base learner to compare with": without_base}

    def figure(self) -> go.Figure:
        bars = marks.bars(
            [gain.mean for _, _, gain in self.gains],
            marker_color=[style.colour(self.study, method) for method, _, _ in self.gains],
            error_x=style.whiskers([gain for _, _, gain in self.gains]),
            hovertext=[f"{number(gain.mean)} over {plain(base.label)}" for _, base, gain in self.gains],
            hoverinfo="text",
        )
        names = [f"{method.label}, over {base.label}" for method, base, _ in self.gains]
        return style.figure([bars], f"Gain in {self.metric.label} (right is better)", **style.named_rows(names))

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"method": method.label, "base": base.label} | vars(gain) for method, base, gain in self.gains
        )


class Speed(OfScores):
    id = "speed"
    tab = "Speed"
    question = "What does a better score cost in time?"

    @cached_property
    def timed(self) -> list[Entry]:
        return [e for e in self.entries if e.method != self.study.baseline and not np.isnan(e.score.mean)]

    def check(self) -> None:
        if not self.timed:
            raise Unavailable(TOO_FEW)

    def finding(self) -> str:
        seconds = [entry.seconds for entry in self.timed]
        unbeaten = [e.method.label for place, e in enumerate(self.timed) if e.seconds <= min(seconds[: place + 1])]
        return (
            f"The best score takes {duration(seconds[0])} a fit, and the quickest method {duration(min(seconds))}. "
            f"Nothing is both quicker and better than {listed(unbeaten)}."
        )

    def left_out(self) -> LeftOut:
        return self.undefined()

    def figure(self) -> go.Figure:
        seconds = [entry.seconds for entry in self.timed]
        scores = [entry.score.mean for entry in self.timed]
        return style.figure(
            style.method_points(self.study, [entry.method for entry in self.timed], seconds, scores),
            "Seconds to fit and predict one fold",
            marks.metric_title(self.metric),
            xaxis={
                "type": "log",
                "dtick": "D2" if max(seconds) < _WIDE_RATIO * min(seconds) else 1,
                "tickformat": "~g",
            },
            **style.SIDE_LEGEND,
        )

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"method": entry.method.label, "seconds": entry.seconds, self.metric.name: entry.score.mean}
            for entry in self.timed
        )
