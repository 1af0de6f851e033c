"""How well a method's probabilities rank the rows of one class above the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.held_out import held_out
from ensemble_core.arrays import Array
from ensemble_core.engine.fits import spaced
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import ratio
from ensemble_core.views import marks, style
from ensemble_core.views.options import METHOD, OneOf
from ensemble_core.views.style import plain
from ensemble_core.views.view import Unavailable, View, for_classes
from ensemble_core.wording import percent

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
    kept = np.unique(np.r_[spaced(len(taken), most), by_class, len(taken) - 1])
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


class _OfRanking(View):
    suits = staticmethod(for_classes)
    method = METHOD
    about: OneOf[str] = OneOf(
        "Class, against all the others",
        "about_class",
        lambda view: {label: label for label in view.study.task.classes},
        usual=_usual_class,
        shown=lambda view: view.study.task.positive is None,
    )

    @property
    def ranking(self) -> Ranking:
        ranking = self.computed(_ranking, self.method, self.study.task.classes.index(self.about))
        if ranking is None:
            raise Unavailable("This needs held-out rows both inside and outside the class.")
        return ranking

    def check(self) -> None:
        _ = self.ranking

    def curve(
        self, x: Array, y: Array, chance: Sequence[float], titles: tuple[str, str], shape: str = "linear"
    ) -> go.Figure:
        """The method's line, beside that of guessing."""
        line = go.Scatter(
            x=x,
            y=y,
            name=plain(self.method.label),
            mode="lines" if len(x) > marks.MOST_MARKERS else "lines+markers",
            line={"color": style.colour(self.study, self.method), "width": 2.5, "shape": shape},
            hovertemplate="%{x:.1%}, %{y:.1%}<extra></extra>",
        )
        guessing = marks.reference_line([0, 1], chance, "Guessing")
        return style.figure([line, guessing], *titles, xaxis=marks.SHARES, yaxis=marks.SHARES)

    def table(self) -> pd.DataFrame:
        ranking = self.ranking
        rates = {"recall": ranking.recall, "precision": ranking.precision, "false_alarm_rate": ranking.false_alarms}
        return pd.DataFrame({"rows_taken": ranking.taken, "of_the_class": ranking.found} | rates)


class Roc(_OfRanking):
    id = "roc"
    tab = "ROC"
    question = "How many false alarms does finding more cost?"
    expert = True

    def finding(self) -> str:
        ranking = self.ranking
        most = np.searchsorted(ranking.recall, 0.8)
        return (
            f"To find {percent(ranking.recall[most])} of the “{self.about}” rows, {self.method.label} also flags "
            f"{percent(ranking.false_alarms[most])} of the others."
        )

    def how_to_read(self) -> str:
        return "A good ROC curve hugs the top left corner."

    def figure(self) -> go.Figure:
        titles = ("Other rows flagged by mistake", f"“{self.about}” rows found")
        return self.curve(self.ranking.false_alarms, self.ranking.recall, [0, 1], titles)


class PrecisionRecall(_OfRanking):
    id = "precision"
    tab = "Precision"
    question = "How many of the flags are right?"
    expert = True

    def finding(self) -> str:
        ranking = self.ranking
        half = np.searchsorted(ranking.recall, 0.5)
        return (
            f"When {self.method.label} has found {percent(ranking.recall[half])} of the “{self.about}” rows, "
            f"{percent(ranking.precision[half])} of its flags are right. "
            f"Flagging at random, {percent(ranking.precision[-1])} would be."
        )

    def figure(self) -> go.Figure:
        """In steps, since a straight line between two points would promise too much."""
        ranking = self.ranking
        titles = (f"“{self.about}” rows found (recall)", "Flags that are right (precision)")
        return self.curve(ranking.recall[1:], ranking.precision[1:], [ranking.precision[-1]] * 2, titles, "vh")


class Gains(_OfRanking):
    id = "gains"
    tab = "Reach"
    question = "How far down the list is it worth going?"

    def finding(self) -> str:
        tenth, three_tenths = np.interp([0.1, 0.3], self.ranking.share, self.ranking.recall)
        return (
            f"With the rows sorted by {self.method.label}, the top 10% hold {percent(tenth)} of all “{self.about}” "
            f"rows ({tenth / 0.1:.1f} times what a random pick would), and the top 30% hold {percent(three_tenths)}."
        )

    def figure(self) -> go.Figure:
        titles = ("Rows taken, the likeliest first", f"“{self.about}” rows reached")
        return self.curve(self.ranking.share, self.ranking.recall, [0, 1], titles)
