"""Which classes a method mixes up, and which it fails to find."""

from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.calibration import calibration
from ensemble_core.analysis.held_out import held_out
from ensemble_core.arrays import Array
from ensemble_core.metrics import confusion, ratio
from ensemble_core.stats.correction import Correction, decide
from ensemble_core.views import marks, style
from ensemble_core.views.options import METHOD, CutoffOption, never
from ensemble_core.views.style import plain
from ensemble_core.views.view import View, for_classes, sentences
from ensemble_core.wording import count, percent

_UNBROKEN = "\N{NO-BREAK SPACE}"
_MOST_CLASSES = 40
_MOST_WITH_NUMBERS = 12
"""With more classes, a cell is too small for its number."""
_MOST_LEVEL_LABELS = 4
"""More labels than this along the bottom are turned upright."""
_RIGHT_AND_WRONG = [
    (0, style.faint(style.RED, 0.6)),
    (0.47, style.faint(style.RED, 0.12)),
    (0.5, style.faint(style.GREY, 0.08)),
    (0.53, style.faint(style.GREEN, 0.12)),
    (1, style.faint(style.GREEN, 0.55)),
]
"""From a whole class mistaken to a whole class right. Pale, so that the counts can be read on either theme."""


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
        task = self.study.task
        classes = task.classes
        right = self.counts.trace()
        rows = self.counts.sum()
        overall = f"{self.subject} gets {right:,} of {rows:,} unseen rows right ({percent(right / rows)})."
        if right == rows:
            return overall
        true, called = divmod(int(self.wrong.argmax()), len(classes))
        return (
            f"{overall} Its commonest mistake is to take “{task.class_name(classes[true])}” for "
            f"“{task.class_name(classes[called])}” ({count(self.wrong.max(), 'row')})."
        )

    def how_to_read(self) -> str:
        too_many = len(self.counts) > _MOST_CLASSES
        return sentences(
            "Each line holds the rows of one actual class, split by what was predicted. Green is right, and red wrong.",
            f"The {_MOST_CLASSES} classes with the most mistakes are drawn." if too_many else "",
        )

    def figure(self) -> go.Figure:
        mistakes = self.wrong.sum(axis=0) + self.wrong.sum(axis=1)
        shown = np.sort(np.argsort(-mistakes, kind="stable")[:_MOST_CLASSES])
        task = self.study.task
        names = [task.classes[place] for place in shown]
        # Among many classes, the axis's title names the target once.
        names = list(map(task.class_name, names)) if len(names) == 2 else names
        counts = self.counts[np.ix_(shown, shown)]
        shares = self.shares[np.ix_(shown, shown)]
        heat = go.Heatmap(
            z=np.where(np.eye(len(shown)), shares, -shares).tolist(),
            zmin=-1,
            zmax=1,
            colorscale=_RIGHT_AND_WRONG,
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
        cells = np.argwhere(counts).tolist() if len(names) <= _MOST_WITH_NUMBERS else []
        is_roomy = len(names) <= _MOST_LEVEL_LABELS
        texts = [f"<b>{counts[y, x]:,}</b>" + f"<br>{percent(shares[y, x])}" * is_roomy for y, x in cells]
        numbers = marks.printed([x for _, x in cells], [y for y, _ in cells], texts, "middle center")
        across = {
            "tickvals": list(range(len(names))),
            "ticktext": [plain(name, 36 // len(names) if is_roomy else 24) for name in names],
            "tickangle": 0 if is_roomy else -90,
            "range": [-0.5, len(names) - 0.5],
            "showgrid": False,
        }
        rows = style.named_rows([f"Actual {name}" for name in names], least_height=360, xaxis=across)
        title = "Predicted" if len(names) == 2 else f"Predicted {task.options.target}"
        return style.figure([heat, numbers.update(textfont_size=16 if is_roomy else 12)], title, **rows)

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
        name = self.study.task.class_name(worst["class"])
        found = f"{self.subject} does worst on “{name}”, and finds {percent(worst['recall'])} of those rows."
        if pd.isna(worst["precision"]):
            return sentences(found, "It never gives that answer.")
        return f"{found} When it gives that answer, it is right {percent(worst['precision'])} of the time."

    def how_to_read(self) -> str:
        return (
            "“Found” is the share of a class's rows that get that answer (recall). “Right when predicted” is the share "
            "of the rows given that answer that really are the class (precision). The hardest class comes first."
        )

    def figure(self) -> go.Figure:
        worst = self.worst_first
        kinds = (("recall", "Found", style.colour(self.method)), ("precision", "Right when predicted", style.ORANGE))
        outside = {"textposition": "outside", "cliponaxis": False, "constraintext": "none", "hoverinfo": "name+text"}
        bars = [
            marks.bars(
                worst[key], name=name, marker_color=colour, text=[percent(x) for x in worst[key].fillna(0)], **outside
            )
            for key, name, colour in kinds
        ]
        task = self.study.task
        names = [
            f"{task.class_name(name)} ({count(n, 'row').replace(' ', _UNBROKEN)})"
            for name, n in zip(worst["class"], worst["rows"], strict=True)
        ]
        shares = {"tickformat": ".0%", "range": [0, 1.18], "tickvals": [0, 0.25, 0.5, 0.75, 1]}
        return style.figure(bars, "Share of rows", **style.named_rows(names, 20 + 14 * len(names), 280, shares))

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
