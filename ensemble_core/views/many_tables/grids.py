"""The scores of every method on every table, and every pair's wins, ties and losses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.many_tables.standings import Pair
from ensemble_core.analysis.many_tables.verdict import p_value
from ensemble_core.methods.spec import Method
from ensemble_core.views import style
from ensemble_core.views.many_tables.base import CollectionView
from ensemble_core.views.style import plain
from ensemble_core.views.view import Unavailable
from ensemble_core.wording import count, listed, number

_COLUMN_LETTERS = 13
_MOST_ROOMY_COLUMNS = 8
"""With more, a cell on a printed page is too narrow for the usual type."""


class Scores(CollectionView):
    id = "scores"
    tab = "Scores"
    question = "How does each method score on each table?"

    def check(self) -> None:
        if not any(self.standings.scores.values()):
            raise Unavailable("No method has a score yet.")

    @property
    def methods(self) -> list[Method]:
        """The ranked ones, best first, and then the rest."""
        return list(dict.fromkeys((*self.standings.methods, *self.collection.methods.values())))

    @property
    def only_metric(self) -> str:
        """Its label, if all the tables have the same one."""
        labels = {metric.label for metric in self.standings.metrics.values()}
        return labels.pop() if len(labels) == 1 else ""

    def finding(self) -> str:
        found = self.standings
        if len(found.methods) < 2:
            return f"Each cell is a mean {self.only_metric or 'score'} on unseen rows. Nothing can be ranked yet."
        most = max(found.firsts.values())
        best = [method.label for method, firsts in found.firsts.items() if firsts == most]
        verb = "has" if len(best) == 1 else "each have"
        score = self.only_metric or "score"
        return f"{listed(best)} {verb} the best {score} on {most} of {count(len(found.tables), 'table')}."

    def how_to_read(self) -> str:
        return "A stronger colour is a better rank on that table, and the best score is bold. Small gaps may be luck."

    def figure(self) -> go.Figure:
        found = self.standings
        methods = self.methods
        shades = np.full((len(found.scores), len(methods)), np.nan)
        texts = []
        for row, (name, scores) in enumerate(found.scores.items()):
            if name in found.tables:
                shades[row, : len(found.methods)] = found.ranks[found.tables.index(name)]
            best = shades[row] == np.nanmin([*shades[row], np.inf])
            cells = [number(scores[method.id]) if method.id in scores else "–" for method in methods]
            texts.append([f"<b>{cell}</b>" if is_best else cell for cell, is_best in zip(cells, best, strict=True)])
        rows = [name if self.only_metric else f"{name} · {metric.label}" for name, metric in found.metrics.items()]
        colours = [[0, style.faint(style.BLUE, 0.6)], [1, style.faint(style.BLUE, 0.03)]]
        scale: dict[str, Any] = {"colorscale": colours, "zmin": 1, "zmax": max(len(found.methods), 2)}
        return _grid(shades, texts, rows, methods, **scale, hovertemplate="Rank %{z}<extra></extra>")

    def table(self) -> pd.DataFrame:
        found = self.standings
        return pd.DataFrame(
            {"table": name, "metric": found.metrics[name].name} | {m.id: scores.get(m.id, np.nan) for m in self.methods}
            for name, scores in found.scores.items()
        )


class Pairs(CollectionView):
    id = "pairs"
    tab = "Head to head"
    question = "On how many tables does each method beat each other?"

    def finding(self) -> str:
        found = self.standings
        pair = found.pair(*found.methods[:2])
        record = (
            f"Against {pair.b.label}, {pair.a.label} wins on {count(pair.wins, 'table')}, ties on {pair.ties} and "
            f"loses on {pair.losses}."
        )
        if found.too_few:
            return f"{record} There are too few tables for any pair to rule out luck."
        real = sum(pair.differs for pair in found.pairs)
        return f"{record} Luck is ruled out (★) for {real} of {count(len(found.pairs), 'pair')}."

    def how_to_read(self) -> str:
        return (
            "Each cell has the wins, ties and losses of its row against its column; blue is more wins, and orange "
            "more losses. A star is a difference by Wilcoxon's test with Holm's correction, at 5%."
        )

    def figure(self) -> go.Figure:
        found = self.standings
        pairs = [[None if a == b else found.pair(a, b) for b in found.methods] for a in found.methods]
        leads = np.array([[pair.wins - pair.losses if pair else np.nan for pair in row] for row in pairs])
        tests = [[plain(_tested(pair)) if pair else "" for pair in row] for row in pairs]
        colours = [[0, style.faint(style.ORANGE, 0.6)], [0.5, style.faint(style.GREY, 0.08)]]
        colours.append([1, style.faint(style.BLUE, 0.6)])
        return _grid(
            leads,
            [[_record(pair) if pair else "" for pair in row] for row in pairs],
            [method.label for method in found.methods],
            found.methods,
            "Wins–ties–losses, against this method",
            colorscale=colours,
            zmin=-len(found.tables),
            zmax=len(found.tables),
            customdata=tests,
            hovertemplate="%{customdata}<extra></extra>",
        )

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(pair.described() for pair in self.standings.pairs)


def _record(pair: Pair) -> str:
    record = f"{pair.wins}–{pair.ties}–{pair.losses}"
    return f"<b>{record}</b><br>★" if pair.differs else record


def _tested(pair: Pair) -> str:
    return f"{p_value(pair.p)} alone, {p_value(pair.adjusted_p)} after Holm's correction"


def _grid(
    shades: Any,
    texts: Sequence[Sequence[str]],
    rows: Sequence[str],
    columns: Sequence[Method],
    title: str = "",
    **look: Any,
) -> go.Figure:
    """The texts are a trace of their own, since a heatmap prints none in a cell that has no shade."""
    cells = go.Heatmap(z=shades.tolist(), showscale=False, xgap=3, ygap=3, hoverongaps=False, **look)
    labels = go.Scatter(
        x=list(range(len(columns))) * len(rows),
        y=[row for row in range(len(rows)) for _ in columns],
        text=[text for row in texts for text in row],
        mode="text",
        textfont={"size": 13 if len(columns) <= _MOST_ROOMY_COLUMNS else 11},
        hoverinfo="skip",
    )
    xaxis = {
        "side": "top",
        "tickvals": list(range(len(columns))),
        "ticktext": [plain(method.label, _COLUMN_LETTERS) for method in columns],
        "range": [-0.5, len(columns) - 0.5],
        "showgrid": False,
    }
    return style.figure(
        [cells, labels], title, showlegend=False, **style.named_rows(rows, 60 + 6 * len(rows), xaxis=xaxis)
    )
