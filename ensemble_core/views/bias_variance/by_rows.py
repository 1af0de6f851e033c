"""Bias and variance against the number of training rows."""

from functools import cached_property

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.bias_variance import BiasVariance, bias_variance
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import share_fits
from ensemble_core.methods.spec import Method
from ensemble_core.views import marks, style
from ensemble_core.views.bias_variance.terms import terms_table
from ensemble_core.views.refits import TOO_FEW_ROWS, contrasting_methods, not_refitted
from ensemble_core.views.view import LeftOut, Request, Unavailable, View
from ensemble_core.wording import number


class ByRows(View):
    id = "bias_variance_by_rows"
    tab = "By rows"
    question = "Which part of the error do more rows remove?"
    expert = True
    methods = contrasting_methods("terms_by_rows")

    @cached_property
    def shares(self) -> list[int]:
        """Fewest rows first."""
        return sorted(self.study.splits.shares(), reverse=True)

    def check(self) -> None:
        if len(self.shares) < 2:
            raise Unavailable(TOO_FEW_ROWS)

    def fits(self) -> list[Fit]:
        study = self.study
        return [fit for method in self.methods for share in self.shares for fit in share_fits(study, method, share, 2)]

    def request(self) -> Request:
        return Request(
            "Fit on fewer rows", "See whether more rows would lower a method's bias, its variance, or neither."
        )

    @cached_property
    def curves(self) -> dict[Method, list[BiasVariance]]:
        return {
            method: [terms for share in self.shares if (terms := bias_variance(self.study, method, share))]
            for method in self.methods
        }

    def finding(self) -> str:
        few, *_, many = max(self.curves.values(), key=lambda points: points[0].error.mean - points[-1].error.mean)
        return (
            f"From {few.rows:,} rows to {many.rows:,}, the variance of {few.method.label} goes from "
            f"{number(few.variance.mean)} to {number(many.variance.mean)}, and its bias + noise from "
            f"{number(few.bias.mean)} to {number(many.bias.mean)}."
        )

    def how_to_read(self) -> str:
        return (
            f"The two panels add up to the {marks.error_title(self.study).lower()}. "
            "A part that has stopped falling is unlikely to be cured by more rows."
        )

    def left_out(self) -> LeftOut:
        return not_refitted(self)

    def figure(self) -> go.Figure:
        biases = []
        variances = []
        for method, points in self.curves.items():
            rows = [point.rows for point in points]
            biases += marks.banded_curve(self.study, method, rows, [p.bias for p in points], len(self.curves))
            variances += marks.banded_curve(self.study, method, rows, [p.variance for p in points], len(self.curves))
        return marks.panels(
            {"Bias + noise": biases, "Variance": [trace.update(showlegend=False) for trace in variances]},
            "Training rows",
            540,
            xaxis=marks.log_axis([point.rows for points in self.curves.values() for point in points]),
            **style.SIDE_LEGEND,
        )

    def table(self) -> pd.DataFrame:
        return terms_table([point for points in self.curves.values() for point in points])
