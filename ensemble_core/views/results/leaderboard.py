"""The methods' scores: on their own, and against their time."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.scores import Entry, leaderboard, leaderboard_table
from ensemble_core.analysis.verdict import verdict
from ensemble_core.methods.spec import Method
from ensemble_core.views import crowds, labels, marks, style
from ensemble_core.views.options import METRIC
from ensemble_core.views.results.leaderboard_text import OUT_OF_BAG, OUT_OF_BAG_NOTE, leaderboard_text
from ensemble_core.views.view import LeftOut, Unavailable, View, sentences
from ensemble_core.wording import duration, listed, number

TOO_FEW = "This needs two methods with a score."
_QUICKEST = 1e-4
"""Seconds. A coarse clock can give 0, which a logarithmic axis cannot show."""
_WIDE_RATIO = 100
"""Times that span more than this get a tick at each power of ten only."""
_ROWS_PIXELS = 340
"""What the first screen of a laptop has left for the leaderboard's rows."""
_ROW_PIXELS = (21, 44)
"""The least and the most for a name of one line."""
_FURTHER_LINE_PIXELS = 16
_TICKS_BEYOND = 0.1
"""Of the scores' span. A grid line any further right would run through the printed values."""


class OfScores(View):
    """A view of the leaderboard's entries."""

    metric = METRIC

    @property
    def entries(self) -> list[Entry]:
        return self.computed(leaderboard, self.metric)

    def undefined(self) -> LeftOut:
        """The methods that this metric gives no score."""
        return {f"{self.metric.label} is undefined": [e.method for e in self.entries if np.isnan(e.score.mean)]}


def _row_places(names: list[str]) -> tuple[list[float], list[float], float]:
    """Each row's middle and height, and the pixels to one unit of those. Only a long name gets a taller row."""
    further = _FURTHER_LINE_PIXELS * (np.array([style.lines_in(name) for name in names]) - 1)
    pixels = float(np.clip((_ROWS_PIXELS - further.sum()) / len(names), *_ROW_PIXELS))
    needed = _ROW_PIXELS[0] + further
    heights = np.maximum(needed / pixels, 1)
    return (np.cumsum(heights) - heights / 2 - 0.5).tolist(), heights.tolist(), pixels


def _highlight(place: float, height: float) -> dict[str, Any]:
    """A band behind a row and its name."""
    extent = {"xref": "paper", "x0": -1, "x1": 1, "y0": place - height / 2, "y1": place + height / 2}
    return extent | {"type": "rect", "layer": "below", "fillcolor": style.faint(style.ORANGE, 0.2), "line_width": 0}


class Leaderboard(OfScores):
    id = "leaderboard"
    tab = "Leaderboard"
    question = "Which method scores best?"
    rows = crowds.rows_option("leaderboard_rows", lambda view: view.entries)

    def check(self) -> None:
        if not self.entries:
            raise Unavailable("No method of this study has a score.")

    @cached_property
    def recommended(self) -> Method | None:
        """None until every method has had its turn, and if none beats guessing."""
        study = self.study
        if len(study.scored) + len(study.failed) < len(study.methods):
            return None
        found = self.computed(verdict, self.metric)
        return found.recommended if found and found.beats_baseline else None

    @cached_property
    def undrawn(self) -> list[Method]:
        """The recommended method, the best single learner and guessing are drawn whatever their places."""
        methods = [entry.method for entry in self.entries]
        baseline = self.study.baseline
        learners = [method for method in methods if method.spec.role == "learner" and method != baseline]
        return crowds.beyond_the_rows(self.rows, methods, {self.recommended, baseline, *learners[:1]})

    @cached_property
    def drawn(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.method not in self.undrawn]

    @property
    def reach(self) -> list[float]:
        """The scores and the ends of their ranges, all of which the axis must hold."""
        return [end for entry in self.drawn for end in (entry.score.low, entry.score.mean, entry.score.high)]

    @property
    def guessing(self) -> list[float]:
        """The baseline's score, if it has one."""
        return [e.score.mean for e in self.drawn if e.method == self.study.baseline and not np.isnan(e.score.mean)]

    def left_out(self) -> LeftOut:
        return {"they score worse": self.undrawn}

    def finding(self) -> str:
        best = self.entries[0]
        leads = f"{best.method.label} scores best, at {number(best.score.mean)}."
        for entry in self.entries[1:]:
            if entry.method == self.recommended:
                return f"{leads} {entry.method.label} is recommended, at {number(entry.score.mean)}."
        return leads

    def how_to_read(self) -> str:
        task = self.study.task
        texts = [
            f"Every method was scored on the same {self.study.design.folds} sets of rows that it had not learned from "
            "(folds). The dot is its score, and the bar the range in which the true score likely lies (95%)."
        ]
        if time := task.time:
            texts.append(
                f"Each fold was predicted from rows with an earlier “{time}”, so the earliest are never scored."
            )
        elif task.group:
            texts.append(f"Rows with the same “{task.group}” were kept in one fold.")
        if task.positive is not None and self.metric.name in ("precision", "recall", "f1"):
            texts.append(f"{self.metric.label} is for “{task.class_name(task.classes[task.positive])}”.")
        return sentences(*texts)

    def figure(self) -> go.Figure:
        methods = [entry.method for entry in self.drawn]
        scores = [entry.score for entry in self.drawn]
        names = [style.row_name(method.label) for method in methods]
        values = [number(score.mean) for score in scores]
        marked = [row for row, method in enumerate(methods) if method == self.recommended]
        for row in marked:
            names[row] = f"<b>{names[row]}</b><br>★ Recommended"
            values[row] = f"<b>{values[row]}</b>"
        places, heights, pixels = _row_places(names)
        shown = marks.padded(self.reach, 0.03, 0.02 + marks.room_for([number(score.mean) for score in scores]))
        across = marks.score_axis(self.metric, shown)
        clear_of_values = marks.padded(self.reach, 0, _TICKS_BEYOND)[1]
        across["tickvals"] = [tick for tick in across["tickvals"] if tick <= clear_of_values]
        layout = style.rows_at(places, names, 112 + round(pixels * sum(heights)), across)

        shapes = [*(_highlight(places[row], heights[row]) for row in marked), *map(style.vertical_line, self.guessing)]
        is_tall = layout["xaxis"]["side"] == "top"
        layout["annotations"] = [style.line_label(x, "Guessing", below=is_tall) for x in self.guessing]
        layout["margin"] |= {"b": 24} if is_tall else {"t": 54}

        dots = go.Scatter(
            x=[score.mean for score in scores],
            y=places,
            mode="markers",
            marker={"color": [style.colour(method) for method in methods], "size": 12},
            hovertext=[marks.interval_text(score) for score in scores],
            hoverinfo="text",
        )
        ranges = go.Bar(
            base=[score.low for score in scores],
            x=[score.high - score.low for score in scores],
            y=places,
            orientation="h",
            width=6 / pixels,
            marker={"color": [style.faint(style.colour(method), 0.35) for method in methods], "line_width": 0},
            hoverinfo="skip",
        )
        key = [*marks.family_key(methods), marks.range_key().update(line_width=5, opacity=0.4)]
        traces = [ranges, dots, marks.value_column(shown, places, values), *key]
        return style.figure(traces, marks.metric_title(self.metric), shapes=shapes, legend=marks.FIXED_KEY, **layout)

    def table(self) -> pd.DataFrame:
        return leaderboard_table(self.study, self.metric).reset_index()

    def text_tables(self) -> tuple[pd.DataFrame, ...]:
        return (leaderboard_text(self.entries, self.metric),)

    def footnote(self) -> str:
        return OUT_OF_BAG_NOTE if OUT_OF_BAG in self.text_tables()[0] else ""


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
