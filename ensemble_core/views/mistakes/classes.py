"""Which classes a method mixes up, and which it fails to find."""

from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.calibration import Correction, calibration
from ensemble_core.analysis.cutoff import decide
from ensemble_core.analysis.held_out import held_out
from ensemble_core.arrays import Array
from ensemble_core.metrics import confusion, ratio
from ensemble_core.views import marks, style
from ensemble_core.views.options import METHOD, CutoffOption, never
from ensemble_core.views.style import plain
from ensemble_core.views.view import View, for_classes, sentences
from ensemble_core.wording import count, percent

_MOST_CLASSES = 40
_MOST_WITH_NUMBERS = 12
"""With more classes, a cell is too small for its number."""
_MOST_LEVEL_LABELS = 6
"""More labels than this along the bottom are turned upright."""
_NUMBER = {"font": {"color": "#1d2733", "size": 13}, "bgcolor": "rgba(255,255,255,0.85)", "borderpad": 2}


class _OfCounts(View):
    suits = staticmethod(for_classes)
    method = METHOD
    cutoff = CutoffOption("Cut-off", "cutoff", decides=True, shown=never)

    @cached_property
    def counts(self) -> Array:
        """[true class, predicted class], by the rule that predictions follow."""
        task = self.study.task
        held = held_out(self.study, self.method)
        correction = Correction() if self.cutoff is None else self.computed(calibration, self.method).correction
        return confusion(held.y, decide(held.outputs, correction, task.positive, self.cutoff), len(task.classes))

    @property
    def subject(self) -> str:
        """The start of a sentence."""
        return self.method.label if self.cutoff is None else f"At a cut-off of {self.cutoff:g}, {self.method.label}"


class Confusion(_OfCounts):
    id = "confusion"
    tab = "Confusion"
    question = "Which classes get mixed up?"

    @property
    def wrong(self) -> Array:
        return np.asarray(self.counts - np.diag(self.counts.diagonal()))

    @property
    def shares(self) -> Array:
        """Of each true class."""
        return np.nan_to_num(ratio(self.counts, self.counts.sum(axis=1, keepdims=True)))

    def finding(self) -> str:
        classes = self.study.task.classes
        right = self.counts.trace()
        rows = self.counts.sum()
        overall = f"{self.subject} gets {right:,} of {rows:,} held-out rows right ({percent(right / rows)})."
        if right == rows:
            return overall
        true, called = divmod(int(self.wrong.argmax()), len(classes))
        return (
            f"{overall} Its commonest mistake is to take “{classes[true]}” for “{classes[called]}”: "
            f"{count(self.wrong.max(), 'row')}, or {percent(self.shares[true, called])} of that class."
        )

    def how_to_read(self) -> str:
        too_many = len(self.counts) > _MOST_CLASSES
        return f"The {_MOST_CLASSES} classes with the most mistakes are drawn." if too_many else ""

    def figure(self) -> go.Figure:
        mistakes = self.wrong.sum(axis=0) + self.wrong.sum(axis=1)
        shown = np.sort(np.argsort(-mistakes, kind="stable")[:_MOST_CLASSES])
        names = [self.study.task.classes[place] for place in shown]
        counts = self.counts[np.ix_(shown, shown)]
        heat = go.Heatmap(
            z=self.shares[np.ix_(shown, shown)].tolist(),
            zmin=0,
            zmax=1,
            colorscale=[(0, style.faint(style.SKY, 0.06)), (0.05, style.faint(style.SKY, 0.25)), (1, style.BLUE)],
            showscale=False,
            hovertext=[
                [
                    f"Really {plain(true)}, called {plain(said)}: {count(counts[i, j], 'row')}"
                    for j, said in enumerate(names)
                ]
                for i, true in enumerate(names)
            ],
            hoverinfo="text",
            xgap=2,
            ygap=2,
        )
        written = np.argwhere(counts).tolist() if len(names) <= _MOST_WITH_NUMBERS else []
        numbers = [{"x": x, "y": y, "text": f"{counts[y, x]:,}", "showarrow": False} | _NUMBER for y, x in written]
        across = {
            "tickvals": list(range(len(names))),
            "ticktext": [plain(name, 18) for name in names],
            "tickangle": -90 if len(names) > _MOST_LEVEL_LABELS else None,
            "showgrid": False,
        }
        rows = style.named_rows(names, least_height=300)
        return style.figure([heat], "Predicted class", "True class", xaxis=across, annotations=numbers, **rows)

    def table(self) -> pd.DataFrame:
        classes = self.study.task.classes
        table = pd.DataFrame(self.counts, columns=[f"called {name}" for name in classes])
        table.insert(0, "true class", classes)
        return table


class Classes(_OfCounts):
    id = "classes"
    tab = "Classes"
    question = "Which classes are hard to find?"

    @cached_property
    def worst_first(self) -> pd.DataFrame:
        return self.table().sort_values("recall", kind="stable").head(_MOST_CLASSES)

    def finding(self) -> str:
        worst = self.worst_first.iloc[0]
        found = f"{self.subject} does worst on “{worst['class']}”, and finds {percent(worst['recall'])} of those rows."
        if pd.isna(worst["precision"]):
            return sentences(found, "It never gives that answer.")
        return f"{found} When it says “{worst['class']}”, it is right {percent(worst['precision'])} of the time."

    def figure(self) -> go.Figure:
        worst = self.worst_first
        kinds = (("recall", "Found (recall)", style.BLUE), ("precision", "Right when called (precision)", style.ORANGE))
        bars = [
            marks.bars(worst[key], name=name, marker_color=colour, hovertemplate="%{x:.1%}")
            for key, name, colour in kinds
        ]
        names = [f"{name} ({count(rows, 'row')})" for name, rows in zip(worst["class"], worst["rows"], strict=True)]
        shares = {"tickformat": ".0%", "range": [0, 1]}
        return style.figure(bars, "Share of rows", xaxis=shares, **style.named_rows(names, least_height=260))

    def table(self) -> pd.DataFrame:
        hits = self.counts.diagonal()
        actual = self.counts.sum(axis=1)
        called = self.counts.sum(axis=0)
        return pd.DataFrame(
            {
                "class": self.study.task.classes,
                "rows": actual,
                "recall": ratio(hits, actual),
                "precision": ratio(hits, called),
                "f1": ratio(2 * hits, actual + called),
            }
        )
