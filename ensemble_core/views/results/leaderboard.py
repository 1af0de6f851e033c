"""The methods' scores, best first."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.scores import Entry, leaderboard, leaderboard_table
from ensemble_core.analysis.verdict import Verdict, verdict
from ensemble_core.methods.spec import Method
from ensemble_core.views import crowds, marks, style
from ensemble_core.views.options import METRIC
from ensemble_core.views.results.leaderboard_text import OUT_OF_BAG, OUT_OF_BAG_NOTE, leaderboard_text, score_text
from ensemble_core.views.view import LeftOut, Unavailable, View, sentences

TOO_FEW = "This needs two methods with a score."
_ROWS_PIXELS = 340
"""What the first screen of a laptop has left for the leaderboard's rows."""
_ROW_PIXELS = (21, 44)
"""The least and the most for a name of one line."""
_FURTHER_LINE_PIXELS = 16
_TICKS_BEYOND = 0.1
"""Of the scores' span. A grid line any further right would run through the printed values."""
_SPANS_BEHIND = 3
"""A score is off the scale if it is this many times further behind than the leaders' ranges span."""


class OfScores(View):
    """A view of the leaderboard's entries."""

    metric = METRIC

    @property
    def entries(self) -> list[Entry]:
        return self.computed(leaderboard, self.metric)

    def undefined(self) -> LeftOut:
        """The methods that this metric gives no score."""
        return {f"{self.metric.label} is undefined": [e.method for e in self.entries if np.isnan(e.score.mean)]}


def _ends(entries: list[Entry]) -> list[float]:
    """The scores, and the ends of their ranges."""
    return [end for entry in entries for end in (entry.score.low, entry.score.mean, entry.score.high)]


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
    def verdict(self) -> Verdict | None:
        """None until every method has had its turn."""
        return None if self.study.unfinished else self.computed(verdict, self.metric)

    @property
    def recommended(self) -> Method | None:
        return self.verdict.recommended if self.verdict and self.verdict.beats_baseline else None

    @property
    def learners(self) -> list[Entry]:
        return [e for e in self.entries if e.method.spec.role == "learner" and e.method != self.study.baseline]

    @cached_property
    def undrawn(self) -> list[Method]:
        """The recommended method, the best single learner and guessing are drawn whatever their places."""
        methods = [entry.method for entry in self.entries]
        always = {self.recommended, self.study.baseline, *(entry.method for entry in self.learners[:1])}
        return crowds.beyond_the_rows(self.rows, methods, always)

    @cached_property
    def drawn(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.method not in self.undrawn]

    @cached_property
    def off_scale(self) -> list[Entry]:
        """Those so far behind the better half and the best single learner that they would squeeze those together."""
        leaders = [*self.drawn[: max(len(self.drawn) // 2, 2)], *self.learners[:1]]
        merits = [self.metric.sign * end for end in _ends(leaders) if np.isfinite(end)]
        if not merits or min(merits) == max(merits):
            return []
        least = min(merits) - _SPANS_BEHIND * (max(merits) - min(merits))
        return [entry for entry in self.drawn if self.metric.sign * entry.score.mean < least]

    @property
    def on_scale(self) -> list[Entry]:
        return [entry for entry in self.drawn if entry not in self.off_scale]

    @property
    def off_scale_mark(self) -> str:
        """It stands at the worse end of the axis, and points beyond it."""
        return "← Off the scale" if self.metric.higher_is_better else "Off the scale →"

    @property
    def reach(self) -> list[float]:
        """What the axis must hold."""
        return _ends(self.on_scale)

    @property
    def guessing(self) -> list[float]:
        """The baseline's score, if it is on the axis."""
        return [e.score.mean for e in self.on_scale if e.method == self.study.baseline and not np.isnan(e.score.mean)]

    def left_out(self) -> LeftOut:
        return {"they have not finished": self.study.unfinished, "they score worse": self.undrawn}

    def finding(self) -> str:
        best = self.entries[0]
        leads = f"{best.method.label} scores best, at {score_text(self.metric, best.score.mean)}."
        if self.verdict and not self.verdict.beats_baseline:
            return f"{leads} No method beats guessing by more than luck can explain."
        for entry in self.entries[1:]:
            if entry.method == self.recommended:
                return f"{leads} {entry.method.label} is recommended, at {score_text(self.metric, entry.score.mean)}."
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
        names = [style.row_name(method.label) for method in methods]
        values = [score_text(self.metric, entry.score.mean) for entry in self.drawn]
        shown = marks.padded(self.reach, 0.03, 0.02 + marks.room_for(values))
        marked = [row for row, method in enumerate(methods) if method == self.recommended]
        for row in marked:
            names[row] = f"<b>{names[row]}</b><br>★ Recommended"
            values[row] = f"<b>{values[row]}</b>"
        places, heights, pixels = _row_places(names)
        across = marks.score_axis(self.metric, shown)
        clear_of_values = marks.padded(self.reach, 0, _TICKS_BEYOND)[1]
        across["tickvals"] = [tick for tick in across["tickvals"] if tick <= clear_of_values]
        layout = style.rows_at(places, names, 112 + round(pixels * sum(heights)), across)

        shapes = [*(_highlight(places[row], heights[row]) for row in marked), *map(style.vertical_line, self.guessing)]
        is_tall = layout["xaxis"]["side"] == "top"
        layout["annotations"] = [style.line_label(x, "Guessing", below=is_tall) for x in self.guessing]
        layout["margin"] |= {"b": 24} if is_tall else {"t": 54}

        key = [*marks.family_key(methods), marks.range_key().update(line_width=5, opacity=0.4)]
        scores = self._marks(dict(zip(methods, places, strict=True)), pixels)
        traces = [*scores, marks.value_column(shown, places, values), *key]
        return style.figure(traces, marks.metric_title(self.metric), shapes=shapes, legend=marks.FIXED_KEY, **layout)

    def _marks(self, places: dict[Method, float], pixels: float) -> list[Any]:
        """A range and a dot for each score, or words if it is off the scale."""
        scores = [entry.score for entry in self.on_scale]
        colours = [style.colour(entry.method) for entry in self.on_scale]
        rows = [places[entry.method] for entry in self.on_scale]
        ranges = go.Bar(
            base=[score.low for score in scores],
            x=[score.high - score.low for score in scores],
            y=rows,
            orientation="h",
            width=6 / pixels,
            marker={"color": [style.faint(colour, 0.35) for colour in colours], "line_width": 0},
            hoverinfo="skip",
        )
        dots = go.Scatter(
            x=[score.mean for score in scores],
            y=rows,
            mode="markers",
            marker={"color": colours, "size": 12},
            hovertext=[marks.interval_text(score) for score in scores],
            hoverinfo="text",
        )
        left, right = marks.padded(self.reach, 0, 0)
        end, side = (left, "middle right") if self.metric.higher_is_better else (right, "middle left")
        beyond = [marks.printed([end], [places[e.method]], [self.off_scale_mark], side) for e in self.off_scale]
        return [ranges, dots, *beyond]

    def table(self) -> pd.DataFrame:
        return leaderboard_table(self.study, self.metric).reset_index()

    def text_tables(self) -> tuple[pd.DataFrame, ...]:
        return (leaderboard_text(self.entries, self.metric),)

    def footnote(self) -> str:
        return OUT_OF_BAG_NOTE if OUT_OF_BAG in self.text_tables()[0] else ""
