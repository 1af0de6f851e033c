"""For whom a method fails: its weakest segments, and its results in each group of any column."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.segments import Search, Segment, by_segment, weak_segments
from ensemble_core.stats.inference import Interval
from ensemble_core.views import marks, style
from ensemble_core.views.options import METHOD, METRIC, CutoffOption, OneOf, never
from ensemble_core.views.view import Unavailable, View
from ensemble_core.wording import count, listed, number, percent

_FAULTS = {"misses": "missed", "false_alarms": "false alarms", "wrong": "wrong", "large_misses": "average miss"}
_MOST_GROUPS_NAMED = 3


class _OfSegments(View):
    tab = "Segments"
    method = METHOD
    cutoff = CutoffOption("Cut-off", "cutoff", decides=True, shown=never)

    @cached_property
    def search(self) -> Search:
        return self.computed(weak_segments, self.method, self.cutoff)

    @property
    def wanted(self) -> str:
        """The class of interest, in the user's terms."""
        task = self.study.task
        return task.class_name(task.classes[task.positive or 0])

    @property
    def subject(self) -> str:
        return self.method.label if self.cutoff is None else f"{self.method.label}, at a cut-off of {self.cutoff:g},"


class WeakSegments(_OfSegments):
    id = "weak_segments"
    question = "Where does it fail most?"

    @property
    def weakest(self) -> tuple[Segment, ...]:
        if not self.search.weakest:
            raise Unavailable("No column parts the rows into groups.")
        return self.search.weakest

    def finding(self) -> str:
        if not self.weakest[0].clear:
            return f"Of {count(self.search.segments, 'segment')}, none is clearly weaker than the rest."
        return self.describe(self.weakest[0])

    def warning(self) -> str:
        """The weakest segment, if one is clear, for a reader who has not asked."""
        weakest = self.search.weakest
        return self.describe(weakest[0]) if weakest and weakest[0].clear else ""

    def describe(self, segment: Segment) -> str:
        """A segment's mistakes in a sentence."""
        opening = f"Where “{segment.column}” is {_either([f'“{group}”' for group in segment.groups])}, {self.subject}"
        if segment.fault == "large_misses":
            return (
                f"{opening} is off by {number(segment.average_miss)} on average, against "
                f"{number(segment.average_miss_elsewhere)} elsewhere."
            )
        some = f"{'all' if segment.made == segment.possible else f'{segment.made:,} of the'} {segment.possible:,} rows"
        mistakes = f"gets {some} wrong"
        if segment.fault == "misses":
            mistakes = f"misses {some} that are “{self.wanted}”"
        elif segment.fault == "false_alarms":
            mistakes = f"flags {some} that are not “{self.wanted}”"
        share = "" if segment.made == segment.possible else f" ({percent(segment.rate)})"
        return f"{opening} {mistakes}{share}, against {percent(segment.rate_elsewhere)} elsewhere."

    def how_to_read(self) -> str:
        return (
            f"It looked at {count(self.search.segments, 'segment')} in {count(self.search.columns, 'column')}, on "
            "unseen rows, and calls one weak only if luck would hardly make any of so many that bad."
        )

    def figure(self) -> go.Figure:
        weakest = self.weakest
        if self.study.task.classes:
            here = [segment.rate for segment in weakest]
            elsewhere = [segment.rate_elsewhere for segment in weakest]
            texts = [f"{each.made:,} of {each.possible:,} {_FAULTS[each.fault]}" for each in weakest]
            others = [style.plain(percent(rate)) for rate in elsewhere]
        else:
            here = [segment.average_miss for segment in weakest]
            elsewhere = [segment.average_miss_elsewhere for segment in weakest]
            texts = [f"{number(each.average_miss)} in {count(each.possible, 'row')}" for each in weakest]
            others = list(map(number, elsewhere))
        name, colour = ("In this segment", style.RED) if weakest[0].clear else ("Here, perhaps by luck", style.SKY)
        look = {
            "textposition": "auto",
            "textangle": 0,
            "cliponaxis": False,
            "constraintext": "inside",
            "hoverinfo": "skip",
        }
        bars = [
            marks.bars(here, name=name, marker_color=colour, text=texts, **look),
            marks.bars(elsewhere, name="Elsewhere", marker_color=style.SLATE, text=others, **look),
        ]
        across = {"range": [0, 1.25 * max(*here, *elsewhere) or 1], "showticklabels": False}
        title = "How often it makes that mistake" if self.study.task.classes else "Average miss"
        names = [f"{segment.column}: {_either(segment.groups)}" for segment in weakest]
        return style.figure(bars, title, **style.named_rows(names, 20 * len(names) + 20, xaxis=across))

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame([vars(segment) | {"groups": "; ".join(segment.groups)} for segment in self.weakest])
        return table.dropna(axis=1, how="all")


def _either(groups: Sequence[str]) -> str:
    return " or ".join(groups) if len(groups) <= _MOST_GROUPS_NAMED else f"one of {listed(groups, _MOST_GROUPS_NAMED)}"


def _columns(view: View) -> dict[str, str]:
    return {column.name: column.name for column in view.study.task.table.columns}


def _weakest_column(view: Segments) -> str:
    return view.search.weakest[0].column if view.search.weakest else view.study.task.used[0]


class Segments(_OfSegments):
    id = "segments"
    question = "How does it do in each group?"
    column = OneOf[str]("Group the rows by", "segment_column", _columns, usual=_weakest_column)
    metric = METRIC

    @cached_property
    def groups(self) -> pd.DataFrame:
        return self.computed(by_segment, self.method, self.column, self.metric, self.cutoff)

    def finding(self) -> str:
        name = self.metric.name
        scored = self.groups.dropna(subset=name).sort_values(name, ascending=self.metric.higher_is_better)
        if len(scored) < 2:
            return f"{self.metric.label} is defined in fewer than two groups of “{self.column}”."
        worst = scored.iloc[0]
        best = scored.iloc[-1]
        return (
            f"By “{self.column}”, {self.metric.label} goes from {number(worst[name])} for “{worst['group']}” to "
            f"{number(best[name])} for “{best['group']}”."
        )

    def how_to_read(self) -> str:
        return (
            "The lines are likely ranges (95%), from unseen rows. Groups whose lines overlap may differ only by luck."
        )

    def figure(self) -> go.Figure:
        groups = self.groups
        scores = [Interval(*row) for row in groups[[self.metric.name, "low", "high"]].to_numpy()]
        points = go.Scatter(
            x=[score.mean for score in scores],
            y=list(range(len(scores))),
            mode="markers+text",
            text=[number(score.mean) for score in scores],
            textposition="top center",
            cliponaxis=False,
            marker={"color": style.colour(self.method), "size": 11},
            error_x=style.whiskers(scores, style.colour(self.method)),
            hoverinfo="skip",
        )
        names = [f"{group} ({count(rows, 'row')})" for group, rows in zip(groups["group"], groups["rows"], strict=True)]
        rows = style.named_rows(names, more_height=8 * len(names))
        return style.figure([points], marks.metric_title(self.metric), **rows)

    def table(self) -> pd.DataFrame:
        return self.groups.copy()

    def text_tables(self) -> tuple[pd.DataFrame, ...]:
        groups = self.groups
        ends = zip(groups[self.metric.name], groups["low"], groups["high"], strict=True)
        columns = {
            "Group": groups["group"].tolist(),
            "Rows": [f"{rows:,}" for rows in groups["rows"]],
            f"{self.metric.label} (likely range)": [_with_interval(*each) for each in ends],
        }
        if self.study.task.positive is not None:
            columns[f"Missed “{self.wanted}”"] = _out_of(groups["misses"], groups["of_interest"])
            columns["False alarms"] = _out_of(groups["false_alarms"], groups["rows"] - groups["of_interest"])
        elif self.study.task.classes:
            columns["Wrong"] = _out_of(groups["wrong"], groups["rows"])
        else:
            columns["Average miss"] = list(map(number, groups["average_miss"]))
            columns["On average"] = [
                f"{number(abs(lean))} too {'high' if lean > 0 else 'low'}" for lean in groups["too_high_by"]
            ]
        return (pd.DataFrame(columns),)


def _with_interval(score: float, low: float, high: float) -> str:
    if np.isnan(score):
        return "cannot be worked out"
    return number(score) if np.isnan(low) else f"{number(score)} ({number(low)} to {number(high)})"


def _out_of(parts: pd.Series, wholes: pd.Series) -> list[str]:
    return [
        f"{part:,} of {whole:,} ({percent(part / whole)})" if whole else "none possible"
        for part, whole in zip(parts, wholes, strict=True)
    ]
