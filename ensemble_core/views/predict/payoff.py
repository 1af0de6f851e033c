"""How long a list to act on should be, and what it brings."""

from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.payoff import Payoff, Stakes, TrackRecord, class_to_find, stakes_of, track_record
from ensemble_core.arrays import Array, evenly_spaced
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.model.shortlist import describe_payoff, rough_sum
from ensemble_core.views import labels, marks, style
from ensemble_core.views.options import METHOD, Amount, AmountOrColumn, OneOf
from ensemble_core.views.view import Chart, View, for_classes
from ensemble_core.wording import KeyFigure, whole

_POINTS = 200
_USUAL_SHARE = 0.1
"""Of the rows, until the user says how many can be acted on."""


def _usual_class(view: View) -> str:
    task = view.study.task
    return task.classes[class_to_find(task)]


class ListPayoff(View):
    id = "payoff"
    tab = "List to act on"
    question = "What does acting on the first rows bring?"
    suits = staticmethod(for_classes)
    method = METHOD
    about: OneOf[str] = OneOf(
        "Class to find",
        "class_to_find",
        lambda view: {label: label for label in view.study.task.classes},
        usual=_usual_class,
        shown=lambda view: view.study.task.positive is None,
    )
    top = Amount("Rows you can act on", "list_top", low=1, is_whole=True, otherwise="about a tenth")
    value = AmountOrColumn("Value of a success", "list_value", help="Such as what a kept customer is worth.")
    cost = Amount("Cost of each action", "list_cost", otherwise="0", help="In the same unit as the value.")
    success = Amount(
        "Success rate",
        "list_success",
        is_share=True,
        otherwise="100",
        help="How often acting works, on a row that really is of the class.",
    )

    @property
    def stakes(self) -> Stakes | None:
        return None if self.value is None else stakes_of(self.study.task, self.value, self.cost, self.success)

    @property
    def record(self) -> TrackRecord:
        return self.computed(track_record, self.method, self.study.task.classes.index(self.about))

    @cached_property
    def payoff(self) -> Payoff:
        """On the held-out rows."""
        return self.computed(_held_out_payoff, self.method, self.record.about, self.stakes)

    @property
    def name(self) -> str:
        return self.record.name

    def length(self, rows: int) -> int:
        """Of a list that is drawn from so many rows."""
        return min(int(self.top or usual_length(rows)), rows)

    def finding(self) -> str:
        return describe_payoff(self.payoff, self.length(self.payoff.rows), self.name)

    def how_to_read(self) -> str:
        return "The rows are taken from the most promising down. The further above a random pick, the better."

    def figure(self) -> go.Figure:
        return _figure({"Unseen rows": self.payoff}, self.length(self.payoff.rows), self.name)

    def table(self) -> pd.DataFrame:
        return _table(self.payoff, self.length(self.payoff.rows))

    def footnote(self) -> str:
        return f"Counted on {self.payoff.rows:,} rows of the study, each unseen by the model that ranked it."

    def chart_for(self, outlook: Payoff) -> Chart:
        """For a new file's list, beside what the held-out rows brought."""
        length = self.length(outlook.rows)
        return Chart(
            title=self.question,
            finding=describe_payoff(outlook, length, self.name),
            left_out="",
            how_to_read=self.how_to_read(),
            figure=_figure({"This file": outlook, "Unseen rows": self.payoff}, length, self.name),
            table=_table(outlook, length),
            text_tables=(),
            footnote="“This file” is a forecast. “Unseen rows” is what happened in the study, scaled to this file.",
        )


def _held_out_payoff(study: Study, method: Method, about: int, stakes: Stakes | None) -> Payoff:
    return track_record(study, method, about).payoff(stakes)


def usual_length(rows: int) -> int:
    """A round number."""
    return max(int(float(f"{_USUAL_SHARE * rows:.1g}")), 1)


def payoff_figures(payoff: Payoff, length: int, name: str) -> list[KeyFigure]:
    """What a list of this length brings, to print large."""
    low, high = payoff.likely(length)
    found = KeyFigure(f"Expect “{name}”", f"{whole(payoff.found[length])} of {length:,}", f"likely {low:,} to {high:,}")
    if payoff.gain is None:
        return [found, KeyFigure("A random pick would find", whole(payoff.at_random(payoff.found, length)))]
    gain = payoff.gain[length]
    at_random = payoff.at_random(payoff.gain, length)
    remark = f"a random pick would {'save' if at_random >= 0 else 'lose'} {rough_sum(at_random)}"
    worth = f"to save {rough_sum(payoff.gain[payoff.best])}" if payoff.gain[payoff.best] > 0 else "no clear saving"
    return [
        found,
        KeyFigure("Saving after costs" if gain >= 0 else "Loss after costs", rough_sum(gain), remark),
        KeyFigure("Rows worth acting on", f"{payoff.best:,}", worth),
    ]


def _lengths(payoff: Payoff, length: int) -> Array:
    return np.union1d(evenly_spaced(payoff.rows, _POINTS), [length, payoff.best, payoff.rows])


def _totals(payoff: Payoff) -> Array:
    return payoff.found if payoff.gain is None else payoff.gain


def _table(payoff: Payoff, length: int) -> pd.DataFrame:
    lengths = _lengths(payoff, length)
    table = pd.DataFrame({"rows_acted_on": lengths, "of_the_class": payoff.found[lengths]})
    return table if payoff.gain is None else table.assign(saving=payoff.gain[lengths])


def _figure(payoffs: dict[str, Payoff], length: int, name: str) -> go.Figure:
    """The first of the `payoffs` is the one that counts, and any other is scaled to its rows."""
    first = next(iter(payoffs.values()))
    lines = []
    for (label, payoff), colour in zip(payoffs.items(), (style.BLUE, style.SKY), strict=False):
        lengths = _lengths(payoff, min(length, payoff.rows))
        scale = first.rows / payoff.rows
        line = marks.line(label, (scale * lengths).tolist(), (scale * _totals(payoff)[lengths]).tolist(), colour)
        lines.append(line.update(mode="lines", hovertemplate="%{x:,.0f} rows: %{y:,.0f}"))
    totals = _totals(first)
    at_random = marks.reference_line([0, first.rows], [0, totals[-1]], "A random pick")
    dot = {"color": style.ORANGE, "size": 13, "line": {"color": "black", "width": 1}}
    figure = labels.lines(
        [*reversed(lines), at_random],
        "Rows acted on, the most promising first",
        f"“{name}” found" if first.gain is None else "Saving after costs",
        320,
        xaxis={"tickformat": ","},
        yaxis={"tickformat": ",", "zeroline": True, "zerolinecolor": style.GREY},
        shapes=[style.vertical_line(length, "Your list")],
    )
    return figure.add_scatter(x=[length], y=[float(totals[length])], mode="markers", marker=dot, hoverinfo="skip")
