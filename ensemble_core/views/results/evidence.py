"""Whether the gaps between methods are more than luck, and large enough to matter."""

from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.comparison import Comparison, compare_pairs
from ensemble_core.methods.spec import Method
from ensemble_core.views import crowds, marks, style
from ensemble_core.views.marks import Series
from ensemble_core.views.results.leaderboard import TOO_FEW, OfScores
from ensemble_core.views.style import plain
from ensemble_core.views.view import LeftOut, Unavailable
from ensemble_core.wording import number, percent

_MOST_IN_GRID = 16
_MOST_TICKS = 15
_STANDINGS = {
    -2: ("Clearly worse", style.RED),
    -1: ("Probably worse", style.faint(style.ORANGE, 0.55)),
    0: ("Too close to call", style.faint(style.GREY, 0.2)),
    1: ("Probably better", style.faint(style.SKY, 0.7)),
    2: ("Clearly better", style.BLUE),
}


class _OfPairs(OfScores):
    @cached_property
    def pairs(self) -> Comparison:
        pairs = self.computed(compare_pairs, self.metric)
        if pairs is None or len(pairs.entries) < 2:
            raise Unavailable(TOO_FEW)
        return pairs

    @property
    def names(self) -> list[str]:
        return [entry.method.label for entry in self.pairs.entries]

    def check(self) -> None:
        _ = self.pairs

    def left_out(self) -> LeftOut:
        return self.undefined()


class Evidence(_OfPairs):
    id = "evidence"
    tab = "Evidence"
    question = "Is the leader ahead by enough to matter?"
    rows = crowds.rows_option("evidence_rows", lambda view: view.names[1:])

    @cached_property
    def undrawn(self) -> list[Method]:
        return crowds.beyond_the_rows(self.rows, [entry.method for entry in self.pairs.entries[1:]])

    def left_out(self) -> LeftOut:
        return {**self.undefined(), "they score worse": self.undrawn}

    @property
    def outcomes(self) -> list[Series]:
        """The chance of each, for the leader against every other method."""
        return [
            Series(f"{self.names[0]} is better", self.pairs.better[0, 1:].tolist(), style.BLUE),
            Series("Practically equal", self.pairs.equal[0, 1:].tolist(), style.SLATE),
            Series("The other is better", self.pairs.worse[0, 1:].tolist(), style.ORANGE),
        ]

    def finding(self) -> str:
        pairs = self.pairs
        return (
            f"The chance that {self.names[0]} beats the runner-up, {self.names[1]}, by enough to matter is "
            f"{percent(pairs.better[0, 1])}. The chance that they are practically equal is "
            f"{percent(pairs.equal[0, 1])}."
        )

    def how_to_read(self) -> str:
        return (
            f"Each bar sets {self.names[0]} against one other method. A lead can be real and still too small to "
            f"matter: here, less than {number(self.pairs.margin)}."
        )

    def figure(self) -> go.Figure:
        rivals = self.names[1 : len(self.names) - len(self.undrawn)]
        bars = [
            marks.bars(values[: len(rivals)], name=plain(name, 40), marker_color=colour, **marks.SHARE_INSIDE)
            for name, values, colour in self.outcomes
        ]
        return style.figure(bars, "Chance", **marks.STACKED, **style.named_rows(rivals, 20, xaxis=marks.WHOLE))

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"method": self.names[1:]} | {outcome.name: outcome.values for outcome in self.outcomes})


class EveryPair(_OfPairs):
    id = "every_pair"
    tab = "Every pair"
    question = "Which differences are more than luck?"

    def finding(self) -> str:
        beaten = self.pairs.proven[0].sum()
        if not beaten:
            return f"The leader, {self.names[0]}, is not clearly better than any other method."
        return f"{self.names[0]} is clearly better than {beaten} of the other {len(self.names) - 1}."

    def footnote(self) -> str:
        too_many = len(self.names) > _MOST_IN_GRID
        return f"The best {_MOST_IN_GRID} methods are drawn. The download has every pair." if too_many else ""

    def how_to_read(self) -> str:
        return (
            "Read along a row. Among so many pairs, some differ by luck: “clearly” allows for that (corrected t-tests "
            "with Holm's correction), and “probably” does not."
        )

    def figure(self) -> go.Figure:
        pairs = self.pairs
        names = self.names[:_MOST_IN_GRID]
        lead = (pairs.proven.astype(int) + pairs.likely)[: len(names), : len(names)]
        standing = lead - lead.T
        hover = [
            [
                f"{plain(name)} against {plain(other)}<br>{_STANDINGS[standing[i, j]][0]}: "
                f"gap {number(pairs.gap[i, j])}, corrected p = {number(pairs.adjusted_p[i, j])}"
                for j, other in enumerate(names)
            ]
            for i, name in enumerate(names)
        ]
        shades = [shade for _, shade in _STANDINGS.values()]
        heat = go.Heatmap(
            z=np.where(np.eye(len(names)), np.nan, standing).tolist(),
            zmin=-2.5,
            zmax=2.5,
            colorscale=[(edge / len(shades), shade) for step, shade in enumerate(shades) for edge in (step, step + 1)],
            showscale=False,
            hovertext=hover,
            hoverinfo="text",
            hoverongaps=False,
            xgap=2,
            ygap=2,
        )
        key = [marks.swatch(*each).update(marker_symbol="square") for each in reversed(_STANDINGS.values())]
        places = list(range(0, len(names), 1 + len(names) // _MOST_TICKS))
        numbers = {"tickvals": places, "ticktext": [place + 1 for place in places], "showgrid": False, "tickangle": 0}
        rows = style.named_rows([f"{name} ({place})" for place, name in enumerate(names, 1)], 20, xaxis=numbers)
        return style.figure([heat, *key], "…than the method with this number", legend=marks.FIXED_KEY, **rows)

    def table(self) -> pd.DataFrame:
        pairs = self.pairs
        names = self.names
        tests = {"gap": pairs.gap, "p": pairs.p, "holm_p": pairs.adjusted_p}
        chances = {"better": pairs.better, "equal": pairs.equal, "worse": pairs.worse}
        return pd.DataFrame(
            {"method": names[i], "against": names[j]} | {key: values[i, j] for key, values in (tests | chances).items()}
            for i, j in combinations(range(len(names)), 2)
        )
