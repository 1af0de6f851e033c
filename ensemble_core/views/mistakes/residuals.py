"""How far a method's numbers are from the truth, on held-out rows."""

from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.held_out import held_out
from ensemble_core.arrays import evenly_spaced
from ensemble_core.views import labels, marks, style
from ensemble_core.views.options import METHOD
from ensemble_core.views.view import View, for_numbers, sentences
from ensemble_core.wording import number

_MOST_DOTS = 2000
"""More would slow the page, and show no more."""
_ROWS_IN_BAND = 30
"""The fewest whose average miss is steady enough to draw."""
_MOST_BANDS = 10


class _OfMisses(View):
    suits = staticmethod(for_numbers)
    method = METHOD

    @cached_property
    def rows(self) -> pd.DataFrame:
        held = held_out(self.study, self.method)
        predicted = held.outputs[:, 0]
        columns = {"actual": held.y, "predicted": predicted, "miss": predicted - held.y}
        return pd.DataFrame({"row": self.study.task.rows[held.rows] + 1} | columns)

    def how_to_read(self) -> str:
        return f"{_MOST_DOTS:,} of the {len(self.rows):,} rows are drawn." if len(self.rows) > _MOST_DOTS else ""

    def dots(self, x: str, y: str) -> go.Scatter:
        """Of two columns of `rows`."""
        drawn = self.rows.iloc[evenly_spaced(len(self.rows), _MOST_DOTS)]
        return go.Scatter(
            x=drawn[x].tolist(),
            y=drawn[y].tolist(),
            mode="markers",
            marker={"color": style.colour(self.method), "size": 6, "opacity": 0.45},
            hovertemplate="%{x:,.4~g}, %{y:,.4~g}<extra></extra>",
            showlegend=False,
        )

    def table(self) -> pd.DataFrame:
        return self.rows


class PredictedAndActual(_OfMisses):
    id = "predicted_and_actual"
    tab = "Predicted and actual"
    question = "How close are the predictions?"

    def finding(self) -> str:
        half, most = self.rows["miss"].abs().quantile([0.5, 0.9])
        return (
            f"{self.method.label} is within {number(half)} of the truth for half of the unseen rows, and within "
            f"{number(most)} for nine in ten."
        )

    def how_to_read(self) -> str:
        return sentences(
            "Each dot is a row that the method had not learned from. Above the dotted line, it predicted too high.",
            super().how_to_read(),
        )

    def figure(self) -> go.Figure:
        ends = [self.rows["actual"].min(), self.rows["actual"].max()]
        target = self.study.task.options.target
        exact = marks.reference_line(ends, ends, "Exactly right")
        return labels.lines([exact], f"Actual {target}", f"Predicted {target}", 460, [self.dots("actual", "predicted")])


class Residuals(_OfMisses):
    id = "residuals"
    tab = "Misses"
    question = "Do the misses follow a pattern?"

    @cached_property
    def bands(self) -> list[pd.DataFrame]:
        """The rows in equal bands, lowest predictions first."""
        order = np.argsort(self.rows["predicted"].to_numpy(), kind="stable")
        count = int(np.clip(len(order) // _ROWS_IN_BAND, 2, _MOST_BANDS))
        return [self.rows.iloc[band] for band in np.array_split(order, count)]

    def finding(self) -> str:
        low, *_, high = (band["miss"].abs().mean() for band in self.bands)
        return (
            f"{self.method.label} typically misses by {number(low)} where it predicts lowest, and by {number(high)} "
            "where it predicts highest."
        )

    def how_to_read(self) -> str:
        return sentences(
            "Each dot is a row. Where the solid line leaves zero, the method is too high or too low on average.",
            super().how_to_read(),
        )

    def figure(self) -> go.Figure:
        middles = [band["predicted"].mean() for band in self.bands]
        trend = marks.line("Average miss", middles, [band["miss"].mean() for band in self.bands], style.ORANGE)
        ends = [self.rows["predicted"].min(), self.rows["predicted"].max()]
        lines = [marks.reference_line(ends, [0, 0], "Exactly right"), trend]
        titles = (f"Predicted {self.study.task.options.target}", "Miss (above 0 is too high)")
        return labels.lines(lines, *titles, 460, [self.dots("predicted", "miss")])
