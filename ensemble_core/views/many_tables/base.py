"""A view whose question is about a collection, and what such views share."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ensemble_core.analysis.many_tables.standings import Standings, standings
from ensemble_core.engine.collection import Collection, Fits
from ensemble_core.methods.spec import Method
from ensemble_core.views import marks, style
from ensemble_core.views.style import plain
from ensemble_core.views.view import Remember, Unavailable, View

Shares = Mapping[Method, Mapping[str, float]]
"""By method, and then by table. NaN where undefined."""

_WIDEST_SHARE = 1.0
"""A share beyond all of it comes from a divisor near zero. It is drawn at the edge, so as not to flatten the rest."""
_NARROWEST_SHARE = 0.2
"""An axis reaches at least this far, so that small shares look small."""


class CollectionView(View):
    """It is declared like any view, but reads `collection`, and names its fits table by table."""

    def __init__(self, collection: Collection, remember: Remember | None = None) -> None:
        super().__init__(None, {}, remember)
        self.collection = collection

    def table_fits(self) -> Fits:
        """Those that it needs beyond the scores'."""
        return {}

    def missing_table_fits(self) -> Fits:
        """The fits that are still to run. Raises Unavailable if running them would not give a chart."""
        self.check()
        missing: Fits = self._remember((self.id, "table fits"), lambda: self.collection.missing(self.table_fits()))
        return missing

    def check(self) -> None:
        if len(self.standings.methods) < 2:
            raise Unavailable("This needs two or more methods with a score on the same tables.")

    def computed[T](self, function: Callable[..., T], *args: Hashable) -> T:
        """`function(collection, *args)`, worked out once for all views."""
        value: T = self._remember((function, args), lambda: function(self.collection, *args))
        return value

    @property
    def standings(self) -> Standings:
        return self.computed(standings)

    def by_method[T](self, measure: Callable[..., Sequence[T]], method_of: Callable[[T], Method]) -> dict[Method, Any]:
        """What `measure` finds in each ranked table's study: by method in the design's order, and then by table."""
        found: dict[str, dict[str, T]] = {id: {} for id in self.collection.methods}
        for name in self.standings.tables:
            for each in measure(self.collection.studies[name]):
                found[method_of(each).id][name] = each
        return {self.collection.methods[id]: tables for id, tables in found.items() if tables}


def typical(shares: Mapping[str, float]) -> float:
    """The median over the tables where it is defined, since one easy table can have a wild share."""
    defined = [share for share in shares.values() if not np.isnan(share)]
    return float(np.median(defined)) if defined else np.nan


def whole_percent(share: float) -> str:
    """A median of a few tables is too rough for decimals."""
    return f"{round(100 * share)}%"


def share_bars(shares: Shares, end: float, axis: str = "x") -> list[Any]:
    """For each of `style.named_rows`, a bar to the typical share, a dot for each table, and the figure at `end`."""
    medians = [typical(by_table) for by_table in shares.values()]
    colours = [style.colour(method) for method in shares]
    dots = [
        (row, name, share, colours[row])
        for row, by_table in enumerate(shares.values())
        for name, share in by_table.items()
        if not np.isnan(share)
    ]
    bars = marks.bars(
        np.clip(medians, -_WIDEST_SHARE, _WIDEST_SHARE).tolist(),
        xaxis=axis,
        width=0.62,
        marker={"color": [style.faint(colour, 0.4) for colour in colours]},
        customdata=medians,
        hovertemplate="Median: %{customdata:.0%}<extra></extra>",
        showlegend=False,
    )
    tables = go.Scatter(
        x=[float(np.clip(share, -_WIDEST_SHARE, _WIDEST_SHARE)) for _, _, share, _ in dots],
        y=[row for row, *_ in dots],
        xaxis=axis,
        mode="markers",
        marker={"color": [colour for *_, colour in dots], "size": 7, "opacity": 0.8},
        text=[plain(f"{name}: {share:.0%}") for _, name, share, _ in dots],
        hovertemplate="%{text}<extra></extra>",
        showlegend=False,
    )
    texts = ["" if np.isnan(median) else f"<b>{plain(whole_percent(median))}</b>" for median in medians]
    labels = marks.printed([end] * len(medians), range(len(medians)), texts)
    labels.update(xaxis=axis, textfont_size=15, marker_size=12)  # clear of the furthest dot
    return [bars, tables, labels]


def reach(*all_shares: Shares) -> tuple[float, float]:
    """The least and the most that `share_bars` draws of these."""
    values = [share for shares in all_shares for by_table in shares.values() for share in by_table.values()]
    return max(np.nanmin([*values, 0]), -_WIDEST_SHARE), min(np.nanmax([*values, _NARROWEST_SHARE]), _WIDEST_SHARE)


def share_axis(title: str, low: float, high: float, panels: int = 1) -> dict[str, Any]:
    """An axis for `share_bars`, with room for their figures when so many panels share a phone's width."""
    step = 0.5 if high - low > 1 else 0.25 if high - low > 0.5 else 0.1
    return style.axis(title) | {
        "range": marks.padded([low, high], 0.03, 0.33 * panels),
        "tickvals": [tick for tick in np.arange(-1, 1.01, step * panels).round(2).tolist() if low <= tick <= high],
        "tickformat": ".0%",
        "tickangle": 0,
        "zeroline": True,
        "zerolinecolor": style.GREY,
    }
