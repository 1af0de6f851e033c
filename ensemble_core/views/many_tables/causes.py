"""Why, across the tables: bias and variance, diversity, and wrong labels."""

from collections.abc import Mapping
from functools import cached_property
from operator import attrgetter

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy import stats

from ensemble_core.analysis.many_tables import causes
from ensemble_core.analysis.many_tables.causes import WRONG_PERCENT, Cut, Spoiled, Teamwork
from ensemble_core.engine.collection import Fits
from ensemble_core.methods.spec import Method
from ensemble_core.views import style
from ensemble_core.views.many_tables.base import (
    CollectionView,
    Shares,
    reach,
    share_axis,
    share_bars,
    typical,
    whole_percent,
)
from ensemble_core.views.style import plain
from ensemble_core.views.view import LeftOut, Request, Unavailable, sentences

_DOTS = "Each dot is a table, and the bar and the figure are their median."
_PANEL_GAP = 0.02
_FEWEST_POINTS = 6
"""A correlation of fewer points is mostly chance."""
_CLEAR_CORRELATION = 0.3
"""Cohen's "medium". Below it, no trend shows to the eye."""


def _shares(found: Mapping[Method, Mapping[str, object]], attribute: str) -> Shares:
    return {
        method: {name: getattr(each, attribute) for name, each in tables.items()} for method, tables in found.items()
    }


def _typical_of_each(shares: Shares) -> dict[Method, float]:
    medians = {method: typical(by_table) for method, by_table in shares.items()}
    return {method: median for method, median in medians.items() if not np.isnan(median)}


class Cuts(CollectionView):
    id = "bias_variance"
    tab = "Bias and variance"
    question = "How much of its learner's bias and variance does each ensemble cut?"

    def check(self) -> None:
        super().check()
        if not any(self.table_fits().values()):
            raise Unavailable("This needs an ensemble and its learner among the methods, such as bagging and a tree.")

    def table_fits(self) -> Fits:
        return {name: causes.cut_fits(self.collection.studies[name]) for name in self.standings.tables}

    def request(self) -> Request:
        return Request("Measure bias and variance", "Each method is refitted on halves of each table.")

    @cached_property
    def cuts(self) -> dict[Method, dict[str, Cut]]:
        if not (cuts := self.by_method(causes.cuts, attrgetter("ensemble.method"))):
            raise Unavailable("The fits for this chart are not done.")
        return cuts

    def finding(self) -> str:
        return sentences(self._most_cut("variance"), self._most_cut("bias"))

    def _most_cut(self, term: str) -> str:
        medians = _typical_of_each(_shares(self.cuts, term))
        if not medians or max(medians.values()) <= 0:
            return f"On the typical table, no ensemble cuts {term}."
        best = max(medians, key=medians.__getitem__)
        return f"{best.label} cuts {term} most: by {whole_percent(medians[best])} on the typical table."

    def how_to_read(self) -> str:
        return f"{_DOTS} Left of zero, the ensemble has more than its learner. Bias includes noise that none can cut."

    def figure(self) -> go.Figure:
        variance = _shares(self.cuts, "variance")
        bias = _shares(self.cuts, "bias")
        low, high = reach(variance, bias)
        rows = style.named_rows([method.label for method in self.cuts], xaxis=share_axis("Variance cut", low, high, 2))
        start, _ = rows["xaxis"]["domain"]
        middle = (start + 1) / 2
        rows["xaxis"]["domain"] = [start, middle - _PANEL_GAP]
        beside = rows["xaxis"] | share_axis("Bias cut", low, high, 2) | {"domain": [middle + _PANEL_GAP, 1]}
        traces = [*share_bars(variance, high), *share_bars(bias, high, "x2")]
        return style.figure(traces, xaxis2=beside | {"anchor": "y"}, **rows)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "table": name,
                "method": method.id,
                "learner": cut.learner.method.id,
                "learner_bias": cut.learner.bias.mean,
                "bias": cut.ensemble.bias.mean,
                "bias_cut": cut.bias,
                "learner_variance": cut.learner.variance.mean,
                "variance": cut.ensemble.variance.mean,
                "variance_cut": cut.variance,
            }
            for method, tables in self.cuts.items()
            for name, cut in tables.items()
        )


class GainAndDiversity(CollectionView):
    id = "diversity"
    tab = "Diversity"
    question = "Do ensembles gain more when their members differ more?"

    def check(self) -> None:
        super().check()
        if not self.points:
            raise Unavailable("This needs an ensemble whose members vote, such as bagging or a random forest.")

    @cached_property
    def points(self) -> dict[Method, dict[str, Teamwork]]:
        found: dict[Method, dict[str, Teamwork]] = self._remember(
            (self.id, "points"), lambda: self.by_method(causes.teamwork, attrgetter("method"))
        )
        return found

    def finding(self) -> str:
        gains = _typical_of_each(_shares(self.points, "gain"))
        best = max(gains, key=gains.__getitem__)
        saved = whole_percent(gains[best])
        most = f"{best.label} gains most: it typically saves {saved} of its average member's error."
        return sentences(self._trend(), most if gains[best] > 0 else "No ensemble typically beats its average member.")

    def _trend(self) -> str:
        table = self.table()
        if len(table) < _FEWEST_POINTS or table[["diversity", "gain"]].nunique().min() < 2:
            return ""
        correlation = stats.spearmanr(table["diversity"], table["gain"]).statistic
        trend = "has little to do with diversity"
        if abs(correlation) >= _CLEAR_CORRELATION:
            trend = f"{'rises' if correlation > 0 else 'falls'} with diversity"
        return f"Here the gain {trend} (rank correlation {correlation:.2f})."

    def how_to_read(self) -> str:
        return (
            "Each point is one ensemble on one table. Diversity is 0 if members err together, and 1 if independently. "
            "Weak members leave more to gain, so a large gain need not mean a good score."
        )

    def figure(self) -> go.Figure:
        traces = [
            go.Scatter(
                x=[each.diversity for each in tables.values()],
                y=[each.gain for each in tables.values()],
                text=list(map(plain, tables)),
                mode="markers",
                name=plain(method.label),
                marker=style.marker(method, 11),
                hovertemplate="%{text}: %{x:.2f}, %{y:.0%}",
            )
            for method, tables in self.points.items()
        ]
        titles = ("Diversity of the members' errors", "Members' error saved by combining them")
        return style.figure(traces, *titles, yaxis={"tickformat": ".0%"}, showlegend=True)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"table": name, "method": method.id, "diversity": each.diversity, "gain": each.gain}
            for method, tables in self.points.items()
            for name, each in tables.items()
        )


class WrongLabels(CollectionView):
    id = "wrong_labels"
    tab = "Wrong labels"
    question = "Which methods suffer from wrong labels?"

    def table_fits(self) -> Fits:
        by_table = {name: causes.spoiled_fits(self.collection.studies[name]) for name in self.standings.tables}
        return {name: [fit for fits in by_method.values() for fit in fits] for name, by_method in by_table.items()}

    def request(self) -> Request:
        about = f"Each method is refitted with {WRONG_PERCENT}% of its training labels made wrong on purpose."
        return Request("Fit with wrong labels", about)

    @cached_property
    def spoiled(self) -> dict[Method, dict[str, Spoiled]]:
        return self.by_method(causes.spoiled, attrgetter("method"))

    @cached_property
    def losses(self) -> dict[Method, float]:
        """The typical ones, the least first."""
        if not (medians := _typical_of_each(_shares(self.spoiled, "lead_lost"))):
            raise Unavailable("No method that was refitted with wrong labels has a lead over guessing to lose.")
        return dict(sorted(medians.items(), key=lambda item: item[1]))

    def finding(self) -> str:
        (sturdiest, least), *others = self.losses.items()
        opening = f"With {WRONG_PERCENT}% of the training labels wrong,"
        if not others:
            return f"{opening} {sturdiest.label} typically loses {whole_percent(least)} of its lead over guessing."
        frailest, most = others[-1]
        return (
            f"{opening} {frailest.label} suffers most: it typically loses {whole_percent(most)} of its lead over "
            f"guessing. {sturdiest.label} loses {whole_percent(least) if least > 0 else 'nothing'}."
        )

    def how_to_read(self) -> str:
        return f"{_DOTS} A wrong label is another class, or another row's number. Held-out rows keep their own."

    def left_out(self) -> LeftOut:
        slow = [method for method in self.collection.methods.values() if not method.spec.curves]
        return {"refitting would take too long": slow}

    def figure(self) -> go.Figure:
        shares = _shares({method: self.spoiled[method] for method in self.losses}, "lead_lost")
        low, high = reach(shares)
        xaxis = share_axis("Lead over guessing that is lost", low, high)
        rows = style.named_rows([method.label for method in shares], xaxis=xaxis)
        return style.figure(share_bars(shares, high), **rows)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "table": name,
                "method": method.id,
                "metric": self.standings.metrics[name].name,
                "score": each.clean,
                "with_wrong_labels": each.noisy,
                "lead_lost": each.lead_lost,
            }
            for method, tables in self.spoiled.items()
            for name, each in tables.items()
        )
