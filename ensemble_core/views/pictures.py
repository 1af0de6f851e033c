"""Buttons that save a chart as PNG or SVG. The browser draws the picture, so the server needs no renderer."""

from html import escape
from pathlib import Path

from ensemble_core.views.style import lines_in, plain
from ensemble_core.views.view import Chart, sentences

SCRIPT = Path(__file__).with_name("pictures.js").read_text("utf-8")
"""A page with such buttons must run this once."""
_FINDING_LETTERS = 150
"""As many as fit a line of the picture."""
_SMALL = "font-size:12px;color:#66707a"


def buttons(chart: Chart, name: str, plot: str = "") -> str:
    """HTML. `name` is the file's, and `plot` a CSS selector for the drawn chart or what holds it.

    Without a `plot`, the buttons carry the figure themselves.
    """
    context = plain(sentences(chart.source, chart.left_out), _FINDING_LETTERS)
    finding = plain(chart.finding, _FINDING_LETTERS) + (context and f'<br><span style="{_SMALL}">{context}</span>')
    source = {"plot": plot} if plot else {"figure": chart.figure.to_json()}
    data = source | {
        "name": name,
        "title": plain(chart.title),
        "finding": finding,
        "lines": str(lines_in(finding)),
    }
    attributes = "".join(f' data-{key}="{escape(value)}"' for key, value in data.items())
    each = "".join(
        f'<button type="button" data-picture="{kind}" title="Save the chart as {kind.upper()}">{kind.upper()}</button>'
        for kind in ("png", "svg")
    )
    return f'<span class="lab-pictures"{attributes}>{each}</span>'
