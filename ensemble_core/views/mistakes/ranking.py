"""How well a method's probabilities rank the rows of one class above the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.held_out import held_out
from ensemble_core.arrays import Array, evenly_spaced
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import ratio
from ensemble_core.views import marks, style
from ensemble_core.views.options import METHOD, OneOf, SomeMethods, ranked, used_method
from ensemble_core.views.refits import family_leaders
from ensemble_core.views.view import Unavailable, View, for_classes
from ensemble_core.wording import percent

_USUAL_CURVES = 3
_TOP_SHARES = (0.1, 0.3)
_CURVE_POINTS = 250
"""About one for every other pixel."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """Going down the rows from the highest score: how many are taken, and how many of those are the class."""

    taken: Array
    found: Array

    @property
    def recall(self) -> Array:
        return ratio(self.found, self.found[-1])

    @property
    def precision(self) -> Array:
        return ratio(self.found, self.taken)

    @property
    def false_alarms(self) -> Array:
        return ratio(self.taken - self.found, self.taken[-1] - self.found[-1])

    @property
    def share(self) -> Array:
        return ratio(self.taken, self.taken[-1])


def rank(is_member: Array, scores: Array, most: int = _CURVE_POINTS) -> Ranking:
    """Rows with equal scores are taken together. The points kept are spread over the rows, and over the class."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.append(np.diff(scores[order]) != 0, True))
    taken = np.append(0, ends + 1)
    found = np.append(0, np.cumsum(is_member[order])[ends])
    if len(taken) <= 2 * most:
        return Ranking(taken, found)
    by_class = np.searchsorted(found, np.linspace(0, found[-1], most))
    kept = np.unique(np.r_[evenly_spaced(len(taken), most), by_class, len(taken) - 1])
    return Ranking(taken[kept], found[kept])


def _ranking(study: Study, method: Method, about: int) -> Ranking | None:
    """None unless the held-out rows hold both this class and others."""
    held = held_out(study, method)
    is_member = held.y == about
    return rank(is_member, held.outputs[:, about]) if 0 < is_member.sum() < len(is_member) else None


def _usual_class(view: View) -> str:
    """The class of interest or, among many, the commonest."""
    task = view.study.task
    if task.positive is not None:
        return task.classes[task.positive]
    return max(task.class_counts, key=task.class_counts.__getitem__)


_ABOUT: OneOf[str] = OneOf(
    "Class, against all the others",
    "about_class",
    lambda view: {label: label for label in view.study.task.classes},
    usual=_usual_class,
    shown=lambda view: view.study.task.positive is None,
)


def _ranking_of(view: View, method: Method, about: str) -> Ranking:
    ranking = view.computed(_ranking, method, view.study.task.classes.index(about))
    if ranking is None:
        raise Unavailable("This needs scored rows both inside and outside the class.")
    return ranking


def _ranking_table(ranking: Ranking) -> pd.DataFrame:
    rates = {"recall": ranking.recall, "precision": ranking.precision, "false_alarm_rate": ranking.false_alarms}
    return pd.DataFrame({"rows_taken": ranking.taken, "of_the_class": ranking.found} | rates)


def _usual_curves(view: View) -> list[Method]:
    return family_leaders(ranked(view), used_method(view))[:_USUAL_CURVES]


class _OfRankings(View):
    """A curve for each of several methods."""

    expert = True
    suits = staticmethod(for_classes)
    methods = SomeMethods("Methods", "ranking_curves", ranked, _usual_curves)
    about = _ABOUT

    @property
    def rankings(self) -> dict[Method, Ranking]:
        """The best method's first."""
        return {method: _ranking_of(self, method, self.about) for method in self.methods}

    @property
    def name(self) -> str:
        return self.study.task.class_name(self.about)

    def check(self) -> None:
        _ = self.rankings

    def curves(self, points: Callable[[Ranking], Sequence[Array]], shape: str = "linear") -> list[go.Scatter]:
        lines = (marks.method_line(m, *(axis.tolist() for axis in points(each))) for m, each in self.rankings.items())
        return marks.told_apart([line.update(line_shape=shape, hovertemplate="%{x:.1%}, %{y:.1%}") for line in lines])

    def table(self) -> pd.DataFrame:
        tables = {method.label: _ranking_table(ranking) for method, ranking in self.rankings.items()}
        return pd.concat(tables, names=["method"]).reset_index("method").reset_index(drop=True)


class Roc(_OfRankings):
    id = "roc"
    tab = "ROC"
    question = "How many false alarms does finding more cost?"

    def finding(self) -> str:
        method, ranking = next(iter(self.rankings.items()))
        most = np.searchsorted(ranking.recall, 0.8)
        return (
            f"To find {percent(ranking.recall[most])} of the “{self.name}” rows, {method.label} also flags "
            f"{percent(ranking.false_alarms[most])} of the others."
        )

    def how_to_read(self) -> str:
        return "Each point of a curve is one cut-off. A good curve hugs the top left corner."

    def figure(self) -> go.Figure:
        titles = ("Other rows flagged by mistake", f"“{self.name}” rows found")
        curves = self.curves(attrgetter("false_alarms", "recall"))
        return marks.against_reference(curves, [0, 1], "Guessing", titles, showlegend=True)


class PrecisionRecall(_OfRankings):
    id = "precision"
    tab = "Precision"
    question = "How many of the flags are right?"

    def finding(self) -> str:
        method, ranking = next(iter(self.rankings.items()))
        half = np.searchsorted(ranking.recall, 0.5)
        return (
            f"When {method.label} has found {percent(ranking.recall[half])} of the “{self.name}” rows, "
            f"{percent(ranking.precision[half])} of its flags are right. "
            f"Flagging at random, {percent(ranking.precision[-1])} would be."
        )

    def how_to_read(self) -> str:
        return "Each point of a curve is one cut-off. A good curve stays high until far to the right."

    def figure(self) -> go.Figure:
        """In steps, since a straight line between two points would promise too much."""
        curves = self.curves(lambda ranking: (ranking.recall[1:], ranking.precision[1:]), "vh")
        at_random = self.rankings[self.methods[0]].precision[-1]
        titles = (f"“{self.name}” rows found (recall)", "Flags that are right (precision)")
        return marks.against_reference(curves, [at_random] * 2, "Guessing", titles, showlegend=True)


class Gains(View):
    id = "gains"
    tab = "Reach"
    question = "How far down the list is it worth going?"
    suits = staticmethod(for_classes)
    method = METHOD
    about = _ABOUT

    @property
    def ranking(self) -> Ranking:
        return _ranking_of(self, self.method, self.about)

    @property
    def reached(self) -> list[float]:
        """The share of the class in each of the top shares of the rows."""
        return [float(np.interp(share, self.ranking.share, self.ranking.recall)) for share in _TOP_SHARES]

    def check(self) -> None:
        _ = self.ranking

    def finding(self) -> str:
        top = _TOP_SHARES[0]
        return (
            f"The top {top:.0%} of rows by {self.method.label} hold {percent(self.reached[0])} of all "
            f"“{self.study.task.class_name(self.about)}” rows. That is {self.reached[0] / top:.1f} times what a random "
            "pick would."
        )

    def how_to_read(self) -> str:
        return (
            "The rows are sorted with the likeliest first. Choose how many you can act on along the bottom, and read "
            "off how much of the class you would reach."
        )

    def figure(self) -> go.Figure:
        colour = style.colour(self.method)
        line = marks.line(self.method.label, self.ranking.share.tolist(), self.ranking.recall.tolist(), colour)
        line.update(
            hovertemplate="The top %{x:.0%} reach %{y:.0%}", fill="tozeroy", fillcolor=style.faint(colour, 0.08)
        )
        texts = [f"Top {top:.0%}: <b>{percent(part)}</b>" for top, part in zip(_TOP_SHARES, self.reached, strict=True)]
        dots = marks.printed(_TOP_SHARES, self.reached, texts, "bottom right")
        dots.update(marker={"color": colour, "size": 10, "opacity": 1})
        titles = ("Rows taken, the likeliest first", f"“{self.study.task.class_name(self.about)}” rows reached")
        return marks.against_reference([line, dots], [0, 1], "At random", titles)

    def table(self) -> pd.DataFrame:
        return _ranking_table(self.ranking)
