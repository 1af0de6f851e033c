"""Bias and variance against the number of training rows."""

from functools import cached_property, partial

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.bias_variance import BiasVariance, bias_variance
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import share_fits
from ensemble_core.methods.spec import Method
from ensemble_core.views import marks, panels, style
from ensemble_core.views.bias_variance.terms import BIAS, VARIANCE, terms_table
from ensemble_core.views.refits import TOO_FEW_ROWS, contrasting_methods, not_refitted
from ensemble_core.views.view import LeftOut, Request, Unavailable, View


class ByRows(View):
    id = "bias_variance_by_rows"
    tab = "By rows"
    question = "Which part of the error do more rows remove?"
    expert = True
    methods = contrasting_methods("terms_by_rows")

    @cached_property
    def shares(self) -> list[int]:
        """Fewest rows first."""
        return sorted(self.study.splits.shares, reverse=True)

    def check(self) -> None:
        if len(self.shares) < 2:
            raise Unavailable(TOO_FEW_ROWS)

    def fits(self) -> list[Fit]:
        study = self.study
        return [fit for method in self.methods for share in self.shares for fit in share_fits(study, method, share, 2)]

    def request(self) -> Request:
        return Request("Try fewer rows", "See whether more rows would lower a method's bias, its variance, or neither.")

    @cached_property
    def curves(self) -> dict[Method, list[BiasVariance]]:
        return {
            method: [terms for share in self.shares if (terms := bias_variance(self.study, method, share))]
            for method in self.methods
        }

    def finding(self) -> str:
        few, *_, many = max(self.curves.values(), key=lambda points: points[0].error.mean - points[-1].error.mean)
        text = partial(marks.error_text, self.study)
        return (
            f"From {few.rows:,} rows to {many.rows:,}, the variance of {few.method.label} goes from "
            f"{text(few.variance.mean)} to {text(many.variance.mean)}. Its bias + noise goes from "
            f"{text(few.bias.mean)} to {text(many.bias.mean)}."
        )

    def how_to_read(self) -> str:
        return (
            "The two lines of a panel add up to that method's error, and the thin lines are their likely ranges (95%). "
            "A part that has stopped falling is unlikely to be cured by more rows."
        )

    def left_out(self) -> LeftOut:
        return not_refitted(self)

    def figure(self) -> go.Figure:
        drawn: list[panels.Panel] = []
        for method, points in self.curves.items():
            rows = [point.rows for point in points]
            parts = (
                (BIAS, [p.bias for p in points], style.SLATE),
                (VARIANCE, [p.variance for p in points], style.ORANGE),
            )
            traces = []
            for name, values, colour in parts:
                line = marks.line(name, rows, [value.mean for value in values], colour)
                ranges = style.whiskers(values, style.faint(colour, 0.45))
                traces.append(line.update(error_y=ranges, legendgroup=name, showlegend=not drawn))
            drawn.append(panels.Panel(method.label, traces, style.colour(method)))
        across = marks.log_axis([point.rows for points in self.curves.values() for point in points])
        up = marks.error_axis(self.study) | {"rangemode": "tozero"}
        return panels.grid(drawn, "Rows learned from", marks.error_title(self.study), across, up, showlegend=True)

    def table(self) -> pd.DataFrame:
        return terms_table([point for points in self.curves.values() for point in points])
