"""Scores against the number of rows, and of members."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.curves import LearningPoint, SizePoint, learning_curve, more_members, more_rows, size_curve
from ensemble_core.arrays import Array
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.stats.inference import Interval
from ensemble_core.views import compact, labels, marks, panels, style
from ensemble_core.views.options import METRIC, SomeMethods, ranked, used_method
from ensemble_core.views.refits import MOST_CURVES, TOO_FEW_ROWS, adding, family_leaders, not_refitted, refittable
from ensemble_core.views.view import NOT_FITTED, UNDEFINED, Glance, LeftOut, Request, Unavailable, View, sentences
from ensemble_core.wording import alike, listed

_IN_FINDING = 2
_UNSEEN = "On unseen rows"
_TRAINING = "On rows it has seen"


def held_out_columns(score: Interval) -> dict[str, float]:
    return {"held_out": score.mean, "low": score.low, "high": score.high}


def score_lines(
    curves: Mapping[Method, Mapping[int, Interval]], x: str, metric: Metric, xaxis: dict[str, Any]
) -> go.Figure:
    """A named line for each method. Only the first has its interval shaded, since several would run into mud."""
    lines = [marks.method_line(m, list(curve), [score.mean for score in curve.values()]) for m, curve in curves.items()]
    first, curve = next(iter(curves.items()))
    band = style.band(list(curve), list(curve.values()), style.colour(first), f"Likely range for {first.label}")
    return labels.lines(marks.told_apart(lines), x, marks.metric_title(metric), 440, [band], xaxis=xaxis)


class _Label(NamedTuple):
    x: float
    y: float
    text: str
    position: str


def _outlooks(more: str, outlooks: Mapping[Method, str]) -> list[str]:
    """A sentence for each outlook, with the methods that have it."""
    names: dict[str, list[str]] = {}
    for method, outlook in outlooks.items():
        names.setdefault(outlook, []).append(method.label)
    if len(names) == 1 and len(outlooks) > 2:
        return [f"For all {len(outlooks)} methods here, more {more} {next(iter(names))}."]
    return [f"For {listed(each, 3)}, more {more} {outlook}." for outlook, each in names.items()]


def _leading(view: View) -> list[Method]:
    """The method in use comes on top of the usual number while its curve waits to be asked for."""
    leaders = family_leaders(refittable(view), used_method(view))
    waiting = [m for m in leaders if m.spec.curves_on_request and not view.study.has(_halves(view.study, m))]
    used = [method for method in waiting if method.id == used_method(view)]
    return [*used, *[method for method in leaders if method not in waiting][:MOST_CURVES]]


def _halves(study: Study, method: Method) -> list[Fit]:
    return share_fits(study, method, 2, 2)


def _learning_lines(method: Method, points: Sequence[LearningPoint]) -> list[go.Scatter]:
    """The band, the score on training rows and that on unseen rows, their names, and the values at their ends."""
    rows = [point.rows for point in points]
    colour = style.colour(method)
    unseen = [point.test.mean for point in points]
    training = [point.train.mean for point in points]
    unseen_on_top = unseen[-1] > training[-1]
    mostly_on_top = bool(np.nansum(np.subtract(unseen, training)) > 0)  # the lines may cross just before their ends
    both = np.array([unseen, training])
    unseen_end, training_end = alike([unseen[-1], training[-1]])
    labelled = [
        _name_outside(_UNSEEN, rows, both, mostly_on_top),
        _name_outside(_TRAINING, rows, both, not mostly_on_top),
        _Label(rows[-1], unseen[-1], f"<b>{unseen_end}</b>", "top right" if unseen_on_top else "bottom right"),
        _Label(rows[-1], training[-1], training_end, "bottom right" if unseen_on_top else "top right"),
    ]
    return [
        style.band(rows, [point.test for point in points], colour, style.LIKELY_RANGE),
        marks.line(_TRAINING, rows, training, colour, "dash").update(line_width=1.5, showlegend=False),
        marks.method_line(method, rows, unseen).update(showlegend=False),
        marks.printed(*zip(*labelled, strict=True)),
    ]


def _name_outside(name: str, rows: Sequence[int], lines: Array, above: bool) -> _Label:
    """Above or below all of the lines, at the end that comes nearest. On a phone it is as wide as they are."""
    edge = np.fmax.reduce(lines) if above else np.fmin.reduce(lines)
    level = float(np.nanmax(edge) if above else np.nanmin(edge))
    at_start = abs(edge[0] - level) <= abs(edge[-1] - level)
    position = f"{'top' if above else 'bottom'} {'right' if at_start else 'left'}"
    return _Label(rows[0] if at_start else rows[-1], level, name, position)


def _rows_axis(curves: Sequence[Sequence[LearningPoint]]) -> dict[str, Any]:
    """With room for the values at the lines' ends."""
    rows = [point.rows for points in curves for point in points]
    values = [text for points in curves for text in alike([points[-1].train.mean, points[-1].test.mean])]
    return marks.log_axis(rows) | {"range": marks.padded(np.log10(rows), 0.05, marks.room_for(values))}


def _score_range(curves: Sequence[Sequence[LearningPoint]]) -> list[float]:
    """With room for the labels. The widest bands, on the fewest rows, may run off it."""
    means = (score.mean for points in curves for point in points for score in (point.train, point.test))
    return marks.padded(means, 0.22, 0.22)


class _OfOutlooks(View):
    """Its finding is the first of its outlooks, which are of the better methods. The rest stand under the chart."""

    @property
    @abstractmethod
    def outlooks(self) -> list[str]: ...

    def finding(self) -> str:
        return sentences(*self.outlooks[:_IN_FINDING])

    def footnote(self) -> str:
        return sentences(*self.outlooks[_IN_FINDING:])


class LearningCurves(_OfOutlooks):
    id = "learning_curves"
    tab = "Rows"
    question = "Would more rows help?"
    draws_early = True
    metric = METRIC
    methods = SomeMethods("Methods", "row_curves", refittable, _leading)

    def check(self) -> None:
        if not self.study.splits.shares:
            raise Unavailable(TOO_FEW_ROWS)

    def fits(self) -> list[Fit]:
        return [
            fit
            for method in self.methods
            for share in self.study.splits.shares
            for fit in share_fits(self.study, method, share, 2 if share == 2 else 1)
        ]

    def request(self) -> Request:
        about = "See how each method scores when it learns from a part of the rows."
        return Request(adding(self, "Try fewer rows"), about)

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

    @cached_property
    def outlooks(self) -> list[str]:
        study = self.study
        halved = (method for method in self.curves if study.has(_halves(study, method)))
        return _outlooks("rows", {method: more_rows(study, method, self.metric) for method in halved})

    def how_to_read(self) -> str:
        ends = {method: points[-1] for method, points in self.curves.items()}
        method, end = max(ends.items(), key=lambda item: abs(item[1].train.mean - item[1].test.mean))
        training, unseen = alike([end.train.mean, end.test.mean])
        return (
            "If the solid line is still improving at the right, more rows would help. The shading is its likely range "
            "(95%), and the grey lines are the other panels' methods. A wide gap to the dashed line means that the "
            f"method memorises its rows. It is widest for {method.label}: {training} against {unseen}."
        )

    def left_out(self) -> LeftOut:
        undefined = [method for method in self.fitted if method not in self.curves]
        unfinished = [method for method in self.methods if method not in self.fitted]
        return {**not_refitted(self, unfinished), f"{self.metric.label} is undefined": undefined}

    def figure(self) -> go.Figure:
        lines = {m: ([p.rows for p in points], [p.test.mean for p in points]) for m, points in self.curves.items()}
        reach = _score_range(list(self.curves.values()))
        drawn: list[panels.Panel] = []
        for method, points in self.curves.items():
            others = marks.backdrop((line for other, line in lines.items() if other != method), name="Other panels")
            band, *rest = _learning_lines(method, points)
            key = [band.update(showlegend=not drawn), others.update(showlegend=not drawn and len(lines) > 1)]
            drawn.append(panels.Panel(method.label, [*key, *rest], style.colour(method)))
        across = _rows_axis(list(self.curves.values()))
        titles = ("Rows learned from", marks.metric_title(self.metric))
        return panels.grid(
            drawn, *titles, across, marks.score_axis(self.metric, reach), showlegend=True, legend=marks.FIXED_KEY
        )

    def compact(self, method: Method) -> Glance:
        study = self.study
        halved = [each for each in refittable(self) if study.has(_halves(study, each))]
        if not halved:
            raise Unavailable(NOT_FITTED)
        subject = method if method in halved else halved[0]
        points = learning_curve(study, subject, self.metric)
        if pd.isna(points[-1].test.mean):
            raise Unavailable(UNDEFINED)
        across = _rows_axis([points])
        reach = _score_range([points])
        lines = _learning_lines(subject, points)
        figure = compact.plot(
            lines, "Rows learned from", self.metric.label, across, marks.score_axis(self.metric, reach, 6)
        )
        return Glance(_outlooks("rows", {subject: more_rows(study, subject, self.metric)})[0], figure)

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


class SizeCurves(_OfOutlooks):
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

    @cached_property
    def outlooks(self) -> list[str]:
        found = {method: more_members(self.study, method, self.metric) for method in self.curves}
        fixed = listed(method.label for method, more in found.items() if more is None and not method.spec.path)
        outlooks = _outlooks("members", {method: more.outlook for method, more in found.items() if more})
        if fixed:
            outlooks.append(f"The members of {fixed} are the methods chosen for it, so it cannot simply be given more.")
        if stopping := listed(method.label for method in found if method.spec.path):
            outlooks.append(f"For {stopping}, rounds were added until they stopped helping.")
        return outlooks

    def how_to_read(self) -> str:
        return (
            "These are scores on unseen rows as members are added. Where a line flattens, more only cost time. The "
            "advice goes by what the last doubling gained, and the shading is the best method's likely range (95%)."
        )

    def left_out(self) -> LeftOut:
        return {f"{self.metric.label} is undefined": [method for method in self.methods if method not in self.curves]}

    def figure(self) -> go.Figure:
        curves = {method: {p.members: p.test for p in points} for method, points in self.curves.items()}
        across = marks.log_axis([size for curve in curves.values() for size in curve])
        return score_lines(curves, "Members, or boosting rounds", self.metric, across)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"method": method.label, "members": point.members} | held_out_columns(point.test)
            for method, points in self.curves.items()
            for point in points
        )
