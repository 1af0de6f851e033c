"""The critical-difference diagram."""

import math
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.many_tables.verdict import leaders
from ensemble_core.methods.spec import Method
from ensemble_core.stats.ranks import cliques, critical_difference
from ensemble_core.views import style
from ensemble_core.views.many_tables.base import CollectionView
from ensemble_core.views.style import plain
from ensemble_core.wording import count, listed

_BAR_STEP = 0.4
"""Between two bars, in rows of names."""
_MOST_TICKS = 12
_ROW_PIXELS = 46
_NAME_LETTERS = 15
_NAME_PIXELS = 80
_NAME_SHARE = 0.12
"""The names have this share of the width and those pixels on each side, which suits a phone too."""


class MeanRanks(CollectionView):
    id = "ranks"
    tab = "Ranks"
    question = "Which method ranks best over the tables?"

    def finding(self) -> str:
        found = self.standings
        first = leaders(found)
        return (
            f"{listed(method.label for method in first)} {'has' if len(first) == 1 else 'share'} the best mean rank "
            f"over {count(len(found.tables), 'table')}, {found.mean_ranks[first[0]]:.2f}. "
            + (
                "With so few tables, one bar must join all the methods."
                if found.too_few
                else "A bar joins methods that these tables do not tell apart."
            )
        )

    def how_to_read(self) -> str:
        found = self.standings
        nemenyi = critical_difference(len(found.methods), len(found.tables))
        return (
            "On each table, the best method has rank 1. Bars follow Wilcoxon's test with Holm's correction, at 5%. "
            f"The critical difference of the older Nemenyi test is {nemenyi:.2f} ranks."
        )

    def groups(self) -> list[range]:
        """Of positions in the order of the ranks."""
        found = self.standings
        differ = [[a != b and found.pair(a, b).differs for b in found.methods] for a in found.methods]
        return cliques(np.array(differ))

    def figure(self) -> go.Figure:
        """As Demšar drew it: the better half of the names on the left, and the rest on the right."""
        found = self.standings
        methods = len(found.methods)
        groups = self.groups()
        first_row = _BAR_STEP * len(groups) + 0.9
        room = 0.08 * (methods - 1)
        traces = []
        names = []
        for place, (method, rank) in enumerate(found.mean_ranks.items()):
            on_left = place < math.ceil(methods / 2)
            row = first_row + (place if on_left else methods - 1 - place)
            edge = 1 - room if on_left else methods + room
            traces.append(_elbow(method, rank, row, edge))
            names += _labels(method, rank, row, edge, on_left)
        ranks = list(found.mean_ranks.values())
        traces += [_bar(ranks[group[0]], ranks[group[-1]], _BAR_STEP * (n + 1.3)) for n, group in enumerate(groups)]
        depth = first_row + math.ceil(methods / 2) - 0.4
        xaxis = style.axis("Mean rank (1 is best)", grid=False) | {
            "side": "top",
            "domain": [_NAME_SHARE, 1 - _NAME_SHARE],
            "range": [1 - room, methods + room],
            "tickvals": list(range(1, methods + 1, math.ceil(methods / _MOST_TICKS))),
            "showline": True,
            "linecolor": style.GREY,
            "ticks": "outside",
            "fixedrange": True,
        }
        return style.figure(
            traces,
            height=round(80 + _ROW_PIXELS * depth),
            xaxis=xaxis,
            yaxis={"visible": False, "range": [depth, 0], "fixedrange": True},
            annotations=names,
            margin={"l": _NAME_PIXELS, "r": _NAME_PIXELS},
            showlegend=False,
        )

    def table(self) -> pd.DataFrame:
        found = self.standings
        return pd.DataFrame(
            {"method": method.id, "label": method.label, "mean_rank": rank, "tables_best": found.firsts[method]}
            for method, rank in found.mean_ranks.items()
        )


def _elbow(method: Method, rank: float, row: float, edge: float) -> go.Scatter:
    return go.Scatter(
        x=[rank, rank, edge],
        y=[0, row, row],
        mode="lines+markers",
        name=plain(method.label),
        line={"color": style.colour(method), "width": 2},
        marker=style.marker(method) | {"size": [12, 0, 0]},
        cliponaxis=False,
        hovertemplate=f"{rank:.2f}",
    )


def _labels(method: Method, rank: float, row: float, edge: float, on_left: bool) -> list[dict[str, Any]]:
    """Its name beyond the end of its line, and its mean rank on the line."""
    outward, inward = ("right", "left") if on_left else ("left", "right")
    place = {"x": edge, "y": row, "showarrow": False}
    name = {"text": plain(method.label, _NAME_LETTERS), "xanchor": outward, "align": outward, "font": {"size": 14}}
    figure = {
        "text": f"<b>{rank:.2f}</b>",
        "xanchor": inward,
        "yanchor": "top",
        "font": {"color": style.colour(method)},
    }
    return [place | name | {"xshift": -4 if on_left else 4}, place | figure]


def _bar(start: float, end: float, depth: float) -> go.Scatter:
    return go.Scatter(
        x=[start, end],
        y=[depth, depth],
        mode="lines+markers",
        line={"color": style.GREY, "width": 6},
        marker={"color": style.GREY, "size": 10},
        hovertemplate="Not told apart<extra></extra>",
    )
