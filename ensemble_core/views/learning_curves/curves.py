"""Scores against the number of rows, and of members."""

from collections.abc import Mapping
from functools import cached_property

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.curves import LearningPoint, SizePoint, learning_curve, more_members, more_rows, size_curve
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.stats.inference import Interval
from ensemble_core.views import marks, style
from ensemble_core.views.options import METRIC, SomeMethods, ranked, used_method
from ensemble_core.views.refits import MOST_CURVES, TOO_FEW_ROWS, not_refitted, refittable
from ensemble_core.views.view import NOT_FITTED, UNDEFINED, LeftOut, Request, Unavailable, View, sentences
from ensemble_core.wording import listed, number


def held_out_columns(score: Interval) -> dict[str, float]:
    return {"held_out": score.mean, "low": score.low, "high": score.high}


def _outlooks(more: str, outlooks: Mapping[Method, str]) -> str:
    """A sentence for each outlook, with the methods that have it."""
    labels: dict[str, list[str]] = {}
    for method, outlook in outlooks.items():
        labels.setdefault(outlook, []).append(method.label)
    return sentences(*(f"For {listed(names)}, more {more} {outlook}." for outlook, names in labels.items()))


def _leading(view: View) -> list[Method]:
    """The method in use, the two best, and the best single learner."""
    methods = refittable(view)
    used = [method for method in methods if method.id == used_method(view)]
    learners = [method for method in methods if method.spec.role == "learner"]
    return [*used, *methods[:2], *learners[:1]]


class LearningCurves(View):
    id = "learning_curves"
    tab = "Rows"
    question = "Would more rows help?"
    draws_early = True
    metric = METRIC
    methods = SomeMethods("Methods", "row_curves", refittable, _leading)

    def check(self) -> None:
        if not self.study.splits.shares():
            raise Unavailable(TOO_FEW_ROWS)

    def fits(self) -> list[Fit]:
        return [
            fit
            for method in self.methods
            for share in self.study.splits.shares()
            for fit in share_fits(self.study, method, share, 2 if share == 2 else 1)
        ]

    def request(self) -> Request:
        return Request("Fit on fewer rows", "See how each method scores when it learns from a part of the rows.")

    @cached_property
    def fitted(self) -> dict[Method, list[LearningPoint]]:
        curves = {method: learning_curve(self.study, method, self.metric) for method in self.methods}
        return {method: points for method, points in curves.items() if len(points) > 1}

    @cached_property
    def curves(self) -> dict[Method, list[LearningPoint]]:
        curves = {method: points for method, points in self.fitted.items() if not pd.isna(points[-1].test.mean)}
        if not curves:
            raise Unavailable(UNDEFINED if self.fitted else NOT_FITTED)
        return curves

    def finding(self) -> str:
        study = self.study
        halved = (method for method in self.curves if study.has(share_fits(study, method, 2, 2)))
        return _outlooks("rows", {method: more_rows(study, method, self.metric) for method in halved})

    def how_to_read(self) -> str:
        ends = {method: points[-1] for method, points in self.curves.items()}
        method, end = max(ends.items(), key=lambda item: abs(item[1].train.mean - item[1].test.mean))
        return (
            "Solid lines are scores on held-out rows, dashed ones on the training rows themselves; a wide gap means "
            f"memorising. It is widest for {method.label}: {number(end.train.mean)} against {number(end.test.mean)}."
        )

    def left_out(self) -> LeftOut:
        undefined = [method for method in self.fitted if method not in self.curves]
        unfinished = [method for method in self.methods if method not in self.fitted]
        return {**not_refitted(self, unfinished), f"{self.metric.label} is undefined": undefined}

    def figure(self) -> go.Figure:
        traces = []
        for method, points in self.curves.items():
            rows = [point.rows for point in points]
            traces += marks.banded_curve(self.study, method, rows, [p.test for p in points], len(self.curves))
            traces += marks.banded_curve(self.study, method, rows, [p.train for p in points], len(self.curves), True)
        axis = marks.log_axis([point.rows for points in self.curves.values() for point in points])
        score = marks.metric_title(self.metric)
        return style.figure(traces, "Training rows", score, 460, xaxis=axis, **style.SIDE_LEGEND)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"method": method.label, "rows": point.rows, "training": point.train.mean} | held_out_columns(point.test)
            for method, points in self.curves.items()
            for point in points
        )


def _with_sizes(study: Study) -> set[Method]:
    return {method for method in study.scored if size_curve(study, method, study.metric())}


def _growing(view: View) -> list[Method]:
    return [method for method in ranked(view) if method in view.computed(_with_sizes)]


def _resizable(view: View) -> list[Method]:
    """The best of those whose number of members is a setting, and the method in use if it is one."""
    methods = [method for method in _growing(view) if any(setting.name == "members" for setting in method.offered)]
    used = used_method(view)
    return sorted(methods, key=lambda method: method.id != used)[:MOST_CURVES]


class SizeCurves(View):
    id = "size_curves"
    tab = "Members"
    question = "Would more members help?"
    metric = METRIC
    methods = SomeMethods(
        "Methods", "size_curves", _growing, _resizable, lacking="This needs an ensemble with members or rounds."
    )

    @cached_property
    def curves(self) -> dict[Method, list[SizePoint]]:
        curves = {method: size_curve(self.study, method, self.metric) for method in self.methods}
        curves = {method: points for method, points in curves.items() if not pd.isna(points[-1].test.mean)}
        if not curves:
            raise Unavailable(UNDEFINED)
        return curves

    def finding(self) -> str:
        found = {method: more_members(self.study, method, self.metric) for method in self.curves}
        fixed = listed(method.label for method, more in found.items() if more is None)
        return sentences(
            _outlooks("members", {method: more.outlook for method, more in found.items() if more}),
            fixed and f"The members of {fixed} are the methods chosen for it, so it cannot simply be given more.",
        )

    def how_to_read(self) -> str:
        return "These are held-out scores as members are added. The outlook goes by what the last doubling gained."

    def left_out(self) -> LeftOut:
        return {f"{self.metric.label} is undefined": [method for method in self.methods if method not in self.curves]}

    def figure(self) -> go.Figure:
        traces = []
        for method, points in self.curves.items():
            sizes = [point.members for point in points]
            traces += marks.banded_curve(self.study, method, sizes, [p.test for p in points], len(self.curves))
        axis = marks.log_axis([point.members for points in self.curves.values() for point in points])
        score = marks.metric_title(self.metric)
        return style.figure(traces, "Members, or boosting rounds", score, 460, xaxis=axis, **style.SIDE_LEGEND)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"method": method.label, "members": point.members} | held_out_columns(point.test)
            for method, points in self.curves.items()
            for point in points
        )
