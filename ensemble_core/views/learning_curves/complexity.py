"""A method from its simplest setting to its most flexible: its scores, and its bias and variance."""

from collections.abc import Sequence
from functools import cached_property, partial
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
from ensemble_core.views import labels, marks, style
from ensemble_core.views.bias_variance.terms import stacked_terms, terms_table
from ensemble_core.views.learning_curves.curves import held_out_columns
from ensemble_core.views.options import METRIC, OneOf, one_method, ranked, used_method
from ensemble_core.views.refits import TOO_FEW_ROWS
from ensemble_core.views.view import UNDEFINED, LeftOut, Request, Unavailable, View, sentences
from ensemble_core.wording import number


class Point(NamedTuple):
    value: Value
    train: Interval
    test: Interval


def _shown(setting: Setting, value: Value) -> str:
    if setting.zero and value == 0:
        return setting.zero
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
        if 2 in self.study.splits.shares:
            fits += [fit for variant in self.variants.values() for fit in share_fits(self.study, variant, 2, 2)]
        return fits

    def request(self) -> Request:
        about = "See the scores, the bias and the variance as this setting goes from simple to flexible."
        return Request("Try each value", sentences(about, self.setting.help))

    def left_out(self) -> LeftOut:
        return {"tuning chooses the settings": [method for method in ranked(self) if method.spec == TUNED]}

    @property
    def axis_title(self) -> str:
        return f"{self.setting.label} (simplest on the left)"

    def axis(self, values: Sequence[Value]) -> dict[str, Any]:
        """For values that are plotted at x = 0, 1, 2..."""
        return {"tickvals": list(range(len(values))), "ticktext": [_shown(self.setting, value) for value in values]}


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
            f"{self.method.label} does best with “{self.setting.label}” at "
            f"{_shown(self.setting, best.value)}: {number(best.test.mean)}, against "
            f"{number(self.own_score)} as you set it.",
            "" if simplest is best else f"The simpler {_shown(self.setting, simplest.value)} is about as good.",
        )

    def how_to_read(self) -> str:
        return (
            "Where the dashed line improves and the solid one does not, the model is memorising. The best of "
            "several tries is flattered by luck; Tune, on the Results page, gives a fair score."
        )

    def footnote(self) -> str:
        return f"{self.setting.label}: {self.setting.help}"

    def figure(self) -> go.Figure:
        points = self.points
        colour = style.colour(self.method)
        x = range(len(points))
        lines = [
            marks.reference_line((0, len(x) - 1), [self.own_score] * 2, "As you set it"),
            marks.line("On rows it has seen", x, [point.train.mean for point in points], colour, "dash"),
            marks.line("On unseen rows", x, [point.test.mean for point in points], colour),
        ]
        band = style.band(x, [point.test for point in points], colour, style.LIKELY_RANGE)
        across = self.axis([point.value for point in points])
        return labels.lines(lines, self.axis_title, marks.metric_title(self.metric), behind=[band], xaxis=across)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {self.setting.name: point.value, "training": point.train.mean} | held_out_columns(point.test)
            for point in self.points
        )


class TradeOff(_OfSetting):
    id = "trade_off"
    question = "How does the setting trade bias for variance?"

    def check(self) -> None:
        if 2 not in self.study.splits.shares:
            raise Unavailable(TOO_FEW_ROWS)

    @cached_property
    def terms(self) -> list[BiasVariance]:
        """From one dealing of the folds, since the study's own setting may have been given more."""
        found = (bias_variance(self.study, variant, most_repeats=0) for variant in self.variants.values())
        return list(filter(None, found))

    def finding(self) -> str:
        first, *_, last = self.terms
        text = partial(marks.error_text, self.study)
        return (
            f"From the simplest setting to the most flexible, bias + noise goes from {text(first.bias.mean)} to "
            f"{text(last.bias.mean)}, and variance from {text(first.variance.mean)} to {text(last.variance.mean)}."
        )

    def how_to_read(self) -> str:
        return (
            "A more flexible model usually has less bias and more variance; the shortest bar is the best balance. "
            f"These models learned from half of the rows ({self.terms[0].rows:,})."
        )

    def figure(self) -> go.Figure:
        errors = [terms.error.mean for terms in self.terms]
        totals = marks.printed(
            range(len(errors)), errors, [marks.error_text(self.study, e) for e in errors], "top center"
        )
        return style.figure(
            [*stacked_terms(self.study, self.terms, upright=True), totals],
            self.axis_title,
            marks.error_title(self.study),
            380,
            xaxis=self.axis(self.setting.grid),
            yaxis=marks.error_axis(self.study) | {"range": marks.padded([0, *errors], 0, 0.1)},
            **marks.STACKED,
        )

    def table(self) -> pd.DataFrame:
        table = terms_table(self.terms)
        table.insert(1, self.setting.name, self.setting.grid)
        return table
