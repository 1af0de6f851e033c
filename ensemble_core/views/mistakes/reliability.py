"""Whether a method's probabilities mean what they say."""

from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.calibration import Reliability, calibration, describe_correction, reliability
from ensemble_core.views import marks, style
from ensemble_core.views.options import METHOD
from ensemble_core.views.view import View, for_classes, sentences


class Calibration(View):
    id = "calibration"
    tab = "Calibration"
    question = "Do the probabilities mean what they say?"
    expert = True
    suits = staticmethod(for_classes)
    method = METHOD

    @cached_property
    def curves(self) -> dict[str, Reliability]:
        """The method's own probabilities and, if they need it, the corrected ones."""
        found = self.computed(calibration, self.method)
        positive = self.study.task.positive
        curves = {"As the method gives them": reliability(found.held.y, found.held.outputs, positive)}
        if found.corrected is not None:
            curves["Corrected"] = reliability(found.held.y, found.corrected, positive)
        return curves

    @property
    def about(self) -> str:
        task = self.study.task
        return "the likeliest class" if task.positive is None else f"“{task.class_name(task.classes[task.positive])}”"

    def finding(self) -> str:
        own, *corrected = (f"{100 * bands.gap:.1f}" for bands in self.curves.values())
        return sentences(
            f"The stated chance of {self.about} is on average {own} percentage points from what happened.",
            f"Corrected, it is {corrected[0]}." if corrected else "",
        )

    def how_to_read(self) -> str:
        return sentences(
            "Of the rows that were given a chance of 70%, about 70% should turn out so: the dots should lie on the "
            "dotted line. Larger dots hold more rows.",
            describe_correction(self.method, self.computed(calibration, self.method).correction),
        )

    def figure(self) -> go.Figure:
        lines = [
            go.Scatter(
                x=bands.said,
                y=bands.happened,
                name=name,
                mode="lines+markers",
                line={"color": colour, "width": 2},
                marker={"size": (5 + 13 * np.sqrt(bands.rows / bands.rows.max())).tolist()},
                customdata=bands.rows,
                hovertemplate="Said %{x:.0%}, happened %{y:.0%} (%{customdata:,} rows)",
            )
            for (name, bands), colour in zip(
                self.curves.items(), (style.colour(self.method), style.ORANGE), strict=False
            )
        ]
        titles = (f"Stated chance of {self.about}", "How often it was so")
        return marks.against_reference(lines, [0, 1], "Exactly right", titles, above=True)

    def table(self) -> pd.DataFrame:
        frames = (pd.DataFrame({"probabilities": name} | vars(bands)) for name, bands in self.curves.items())
        return pd.concat(frames, ignore_index=True)
