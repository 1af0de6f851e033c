"""One case's reasons and curves. They need a fitted model, so they are not views of a study."""

import re
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ensemble_core.model.reasons import signed, with_value
from ensemble_core.model.what_if import Curve, WhatIf
from ensemble_core.stats.inference import Interval
from ensemble_core.views import marks, panels, style
from ensemble_core.views.style import plain
from ensemble_core.views.view import Chart
from ensemble_core.wording import count

_MOST_BARS = 5
_LABEL_LETTERS = 26
"""A panel's labels share a line this long, on a phone."""
_SLANTED_LETTERS = 18


def reasons_chart(found: WhatIf) -> Chart:
    """A bar for each of the largest pushes, and one for all the rest."""
    largest = found.pushes.iloc[:_MOST_BARS]
    names = [with_value(column, found.value(column)) for column in largest.index]
    pushes = largest.tolist()
    finding = "No column moves this case away from the average."
    if pushes[0]:
        finding = f"“{names[0]}” {'raises' if pushes[0] > 0 else 'lowers'} it most."
    colours = [style.RED if push > 0 else style.BLUE for push in pushes]
    if others := len(found.case.table.columns) - len(largest):
        names.append(count(others, "other column"))
        pushes.append(found.answer - found.average - sum(pushes))
        colours.append(style.GREY)
    printed = [signed(push, found.is_chance) for push in pushes]
    bars = marks.bars(pushes, marker_color=colours, hoverinfo="skip")
    figure = marks.valued_rows([bars], names, "", printed, pushes, min(pushes), {"visible": False})
    figure.update_layout(height=36 * len(names) + 20, margin={"t": 4, "b": 4})
    return Chart(
        title="Why this answer?",
        finding=finding,
        left_out="",
        how_to_read=(
            f"The bars add up to the step from the average row's {found.shown(found.average)} to this case's "
            f"{found.shown(found.answer)}. They describe the model, and do not show a cause."
        ),
        figure=figure,
        table=found.reasons_table(),
        text_tables=(),
        footnote="",
    )


def curves_chart(found: WhatIf) -> Chart:
    """A panel for each leading column."""
    figure = panels.grid(
        [panels.Panel(curve.column, _traces(curve, found)) for curve in found.curves],
        "",
        f"Chance of {found.subject}" if found.is_chance else found.subject,
        yaxis={"tickformat": ".1~%", "rangemode": "tozero"} if found.is_chance else {},
        own_x=[_axis(curve) for curve in found.curves],
    )
    return Chart(
        title="How would the answer change?",
        finding=_widest_swing(found),
        left_out="",
        how_to_read=(
            "Each panel changes one column and keeps the others. The orange dot is this case."
            + ("" if found.is_chance else " The band is the likely range.")
        ),
        figure=figure,
        table=found.curves_table(),
        text_tables=(),
        footnote="",
    )


def _widest_swing(found: WhatIf) -> str:
    curve = max(found.curves, key=lambda curve: np.ptp(curve.answers))
    low, high = (found.shown(answer) for answer in (curve.answers.min(), curve.answers.max()))
    if low == high:
        return "No one of these columns moves this case's answer."
    return f"“{curve.column}” alone can move this case from {low} to {high}."


def _has_labels(curve: Curve) -> bool:
    return curve.values.dtype.kind not in "fM"


def _places(curve: Curve) -> list[Any]:
    if _has_labels(curve):
        return list(range(len(curve.values)))
    return [str(value) if curve.values.dtype.kind == "M" else value for value in curve.values]


def _axis(curve: Curve) -> dict[str, Any]:
    if not _has_labels(curve):
        return {"nticks": 5, "tickangle": 0, "separatethousands": False}  # it may be a year
    axis = {"tickvals": _places(curve), "tickfont": {"size": 11}, "range": [-0.5, len(curve.values) - 0.5]}
    letters = _LABEL_LETTERS // len(curve.values)
    if all(style.text_width(word) <= letters for label in curve.values for word in re.split("[ -]", label)):
        return axis | {"tickangle": 0, "ticktext": [plain(label, letters) for label in curve.values]}
    short = [label if len(label) <= _SLANTED_LETTERS else f"{label[: _SLANTED_LETTERS - 1]}…" for label in curve.values]
    return axis | {"tickangle": -35, "ticktext": list(map(plain, short))}


def _traces(curve: Curve, found: WhatIf) -> list[go.Scatter]:
    places = _places(curve)
    hover = [plain(f"{curve.label(point)}: {found.shown(answer)}") for point, answer in enumerate(curve.answers)]
    line = go.Scatter(x=places, y=curve.answers, hovertext=hover, hoverinfo="text", showlegend=False)
    ranges = list(map(Interval, curve.answers, *curve.range, strict=True)) if curve.range else []
    if _has_labels(curve):
        whiskers = style.whiskers(ranges, style.faint(style.BLUE, 0.4)) if ranges else None
        traces = [line.update(mode="markers", marker={"color": style.BLUE, "size": 10}, error_y=whiskers)]
    else:
        band = [style.band(places, ranges, style.BLUE)] if ranges else []
        traces = [*band, line.update(mode="lines", line={"color": style.BLUE, "width": 2.5})]
    own = [place for place, value in zip(places, curve.values, strict=True) if value == curve.own]
    dot = {"color": style.ORANGE, "size": 13, "line": {"color": "black", "width": 1}}
    mark = go.Scatter(x=own, y=[found.answer] * len(own), mode="markers", marker=dot, hoverinfo="skip")
    return [*traces, mark.update(showlegend=False, cliponaxis=False)]
