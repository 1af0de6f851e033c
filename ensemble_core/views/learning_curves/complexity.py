"""A method from its simplest setting to its most flexible: its scores, and its bias and variance."""

from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.bias_variance import BiasVariance, bias_variance
from ensemble_core.analysis.comparison import margin_of
from ensemble_core.analysis.curves import training_score
from ensemble_core.analysis.scores import score_of
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import share_fits
from ensemble_core.methods.ensembles.tuning import TUNED, tunable
from ensemble_core.methods.spec import Method, Setting, Value
from ensemble_core.stats.inference import Interval
from ensemble_core.views import marks, style
from ensemble_core.views.bias_variance.terms import STACKED, stacked_terms, terms_table
from ensemble_core.views.learning_curves.curves import held_out_columns
from ensemble_core.views.options import METRIC, OneOf, one_method, ranked, used_method
from ensemble_core.views.refits import TOO_FEW_ROWS
from ensemble_core.views.view import UNDEFINED, LeftOut, Request, Unavailable, View, sentences
from ensemble_core.wording import number


class Point(NamedTuple):
    value: Value
    train: Interval
    test: Interval


def _shown(value: Value) -> str:
    return f"{value:,g}" if isinstance(value, float) else str(value)


def _variable(view: View) -> list[Method]:
    """A tuned method chooses its settings itself."""
    return [method for method in ranked(view) if method.spec != TUNED and tunable(method)]


class _OfSetting(View):
    tab = "Complexity"
    expert = True
    method = one_method(
        "Method",
        "varied_method",
        _variable,
        usual=used_method,
        lacking="None of these methods has a setting to vary. A decision tree has.",
    )
    setting: OneOf[Setting] = OneOf(
        "Setting",
        "varied_setting",
        lambda view: {setting.name: setting for setting in tunable(view.method)},
        label_of=attrgetter("label"),
    )

    @cached_property
    def variants(self) -> dict[Value, Method]:
        """The method at each value of the setting's grid, simplest first."""
        return {value: self.method.set(**{self.setting.name: value}) for value in self.setting.grid}

    def fits(self) -> list[Fit]:
        """Those of both views, so that one request serves them."""
        fits = [fit for variant in self.variants.values() for fit in self.study.outer_fits(variant)]
        if 2 in self.study.splits.shares():
            fits += [fit for variant in self.variants.values() for fit in share_fits(self.study, variant, 2, 2)]
        return fits

    def request(self) -> Request:
        about = "See the scores, the bias and the variance as this setting goes from simple to flexible."
        return Request("Try each value", sentences(about, self.setting.help))

    def left_out(self) -> LeftOut:
        return {"tuning chooses the settings": [method for method in ranked(self) if method.spec == TUNED]}

    def axis(self, values: Sequence[Value]) -> dict[str, Any]:
        """For values that are plotted at x = 0, 1, 2..."""
        return {
            "title": {"text": style.plain(f"{self.setting.label} (simplest on the left)"), "standoff": 10},
            "tickvals": list(range(len(values))),
            "ticktext": list(map(_shown, values)),
            "range": [-0.5, len(values) - 0.5],
        }


class Complexity(_OfSetting):
    id = "complexity"
    question = "Would a simpler or a more flexible model do better?"
    metric = METRIC

    @cached_property
    def points(self) -> list[Point]:
        points = [
            Point(value, training_score(self.study, variant, self.metric), score_of(self.study, variant, self.metric))
            for value, variant in self.variants.items()
        ]
        points = [point for point in points if not pd.isna(point.test.mean)]
        if len(points) < 2:
            raise Unavailable(UNDEFINED)
        return points

    @cached_property
    def own_score(self) -> float:
        return score_of(self.study, self.method, self.metric).mean

    def finding(self) -> str:
        sign = self.metric.sign
        best = max(self.points, key=lambda point: sign * point.test.mean)
        margin = margin_of(self.metric, best.test.mean)
        simplest = next(point for point in self.points if sign * (best.test.mean - point.test.mean) <= margin)
        return sentences(
            f"Of the values tried for {self.setting.label.lower()}, {_shown(best.value)} suits {self.method.label} "
            f"best: it scores {number(best.test.mean)}, against {number(self.own_score)} at your own setting.",
            "" if simplest is best else f"The simpler {_shown(simplest.value)} does about as well.",
        )

    def how_to_read(self) -> str:
        return (
            "Where the training line improves and the held-out line does not, the model is memorising. The best of "
            "several tries is flattered by luck; Tune, on the Results page, gives a fair score."
        )

    def footnote(self) -> str:
        return f"{self.setting.label}: {self.setting.help}"

    def figure(self) -> go.Figure:
        points = self.points
        colour = style.colour(self.study, self.method)
        x = range(len(points))
        training = marks.line("Training rows", x, [point.train.mean for point in points], colour, "dash")
        traces = [
            style.band(x, [point.test for point in points], colour, "held-out"),
            marks.line("Held-out rows", x, [point.test.mean for point in points], colour),
            training.update(marker_symbol="circle-open"),
            marks.reference_line((-0.5, len(x) - 0.5), [self.own_score] * 2, "Held-out, at your own setting"),
        ]
        return style.figure(traces, y=marks.metric_title(self.metric), xaxis=self.axis([p.value for p in points]))

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {self.setting.name: point.value, "training": point.train.mean} | held_out_columns(point.test)
            for point in self.points
        )


class TradeOff(_OfSetting):
    id = "trade_off"
    question = "How does the setting trade bias for variance?"

    def check(self) -> None:
        if 2 not in self.study.splits.shares():
            raise Unavailable(TOO_FEW_ROWS)

    @cached_property
    def terms(self) -> list[BiasVariance]:
        """From one dealing of the folds, since the study's own setting may have been given more."""
        found = (bias_variance(self.study, variant, most_repeats=1) for variant in self.variants.values())
        return list(filter(None, found))

    def finding(self) -> str:
        first, *_, last = self.terms
        grid = self.setting.grid
        return (
            f"As {self.setting.label.lower()} goes from {_shown(grid[0])} to {_shown(grid[-1])}, bias + noise goes "
            f"from {number(first.bias.mean)} to {number(last.bias.mean)}, and variance from "
            f"{number(first.variance.mean)} to {number(last.variance.mean)}."
        )

    def how_to_read(self) -> str:
        rows = self.terms[0].rows
        return f"These models learned from half of the training rows ({rows:,}). Lines are 95% intervals."

    def figure(self) -> go.Figure:
        bars = stacked_terms(self.terms, upright=True)
        axis = self.axis(self.setting.grid)
        return style.figure(bars, y=marks.error_title(self.study), height=380, xaxis=axis, **STACKED)

    def table(self) -> pd.DataFrame:
        table = terms_table(self.terms)
        table.insert(1, self.setting.name, self.setting.grid)
        return table
