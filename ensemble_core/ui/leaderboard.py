"""The Results page's leaderboard, as a table with a mark in each row.

It needs no Plotly, so it shows before that has loaded, and a change of metric takes a quarter less time. The view's
figure has the same rows, for saved pictures, the report and Python.
"""

import math
from html import escape

from ensemble_core.analysis.scores import Entry
from ensemble_core.methods.spec import Method
from ensemble_core.server.workspace import Workspace
from ensemble_core.views import marks, pictures, style
from ensemble_core.views.results.leaderboard import Leaderboard
from ensemble_core.views.results.leaderboard_text import score_text
from ensemble_core.views.still import Scale, tick_text

_MOST_TICKS = 6
"""As many as a phone has room for."""
_TICK_DIGITS = 6
"""Where no method beats guessing, ticks differ only in their later digits."""


def drawn(view: Leaderboard, recommended: Method | None, space: Workspace) -> tuple[str, str]:
    """The HTML of the table, and of the buttons that save its picture."""
    chart = view.chart()
    return space.remember(
        view.study, (chart, recommended), lambda: (as_html(view, recommended), pictures.buttons(chart, view.id))
    )


def as_html(view: Leaderboard, recommended: Method | None) -> str:
    axis = marks.score_axis(view.metric, marks.padded(view.reach, 0.04, 0.04), _MOST_TICKS)
    across = Scale(*axis["range"])
    ticks = {across(tick): tick_text(tick, _TICK_DIGITS) for tick in axis["tickvals"]}
    guessing = {across(score): style.GUESSING.label for score in view.guessing}
    lines = [*(f"var(--guess) {place}% 0" for place in guessing), *(f"var(--tick) {place}% 0" for place in ticks)]
    rows = "".join(_row(view, entry, across, entry.method == recommended) for entry in view.drawn)
    return (
        f'<figure class="lab-board" style="--rows:{len(view.drawn)};--lines:{",".join(lines)}">{_key(view)}<table>'
        f"<thead>{_scale(ticks, marks.metric_title(view.metric))}</thead>"
        f"<tbody>{rows}</tbody>"
        f"<tfoot>{_scale(guessing)}</tfoot></table></figure>"
    )


def _key(view: Leaderboard) -> str:
    families = style.families_of(entry.method for entry in view.drawn)
    dots = "".join(f'<span><i style="color:{colour}"></i>{label}</span>' for label, colour in families)
    return f'<figcaption>{dots}<span><b style="color:{style.GREY}"></b>{style.LIKELY_RANGE}</span></figcaption>'


def _scale(labels: dict[float, str], title: str = "") -> str:
    """A row with labels at these percentages of the marks' column."""
    placed = "".join(f'<span style="left:{place}%">{label}</span>' for place, label in labels.items())
    return f'<tr><td></td><td class="lab-axis">{escape(title)}<div>{placed}</div></td><td></td></tr>'


def _row(view: Leaderboard, entry: Entry, across: Scale, is_recommended: bool) -> str:
    said = marks.interval_text(entry.score)
    badge = "<small>★ Recommended</small>" if is_recommended else ""
    return (
        f'<tr class="{"lab-recommended" if is_recommended else ""}" title="{said}">'
        f'<th scope="row"><div>{escape(entry.method.label)}{badge}</div></th>'
        f'<td class="lab-marks" style="color:{style.colour(entry.method)}" aria-label="{said}">'
        f"{_marks(view, entry, across)}</td><td>{score_text(view.metric, entry.score.mean)}</td></tr>"
    )


def _marks(view: Leaderboard, entry: Entry, across: Scale) -> str:
    if entry in view.off_scale:
        return f'<span style="{"left" if view.metric.higher_is_better else "right"}:0">{view.off_scale_mark}</span>'
    score = entry.score
    drawn = ""
    if math.isfinite(score.low) and math.isfinite(score.high):
        drawn += f'<b style="left:{across(score.low)}%;right:{100 - across(score.high):.2f}%"></b>'
    if math.isfinite(score.mean):
        drawn += f'<i style="left:{across(score.mean)}%"></i>'
    return drawn
