"""A small diagram of an ensemble family, drawn from its spec's `idea` and `sketch`.

Three members stand side by side, each under a little table that shows what it learns from. The last column of a table
is the target.
"""

import base64
from collections.abc import Callable
from functools import cache
from html import escape

import streamlit as st

from ensemble_core.methods.spec import Idea, Sees, Sketch, Spec
from ensemble_core.views.style import BLUE, GREEN, GREY, ORANGE, SKY

_USUAL: dict[Idea, Sketch] = {
    "parallel": Sketch("rows", "Each gets different data", "Averaged"),
    "serial": Sketch("mistakes", "Each tree fixes the errors left so far", "Added up"),
    "mixed": Sketch("all", "Different learners, same data", "Combined"),
    "hybrid": Sketch("rows", "Each gets different data", "Learned weights"),
}
"""For a spec that declares no sketch of its own."""
_MEMBERS = range(3)
_CELLS = range(4)
_CELL_PIXELS = 6
_MEMBER_PIXELS = 36
_TARGET = _CELLS[-1]
_SEEN = SKY
_UNSEEN = f"{GREY}40"
_ROWS = ((0, 1, 3), (1, 2), (0, 2, 3))
"""By member, the rows that it happens to draw."""

_PAINT: dict[Sees, Callable[[int, int, int], str]] = {
    "all": lambda member, row, column: _SEEN,
    "rows": lambda member, row, column: _SEEN if row in _ROWS[member] else _UNSEEN,
    "columns": lambda member, row, column: _SEEN if column != member else _UNSEEN,
    "rows and columns": lambda member, row, column: _SEEN if row in _ROWS[member] and column != member else _UNSEEN,
    "own rows": lambda member, row, column: _SEEN if min(row, _MEMBERS[-1]) == member else _UNSEEN,
    "changed columns": lambda member, row, column: ORANGE if column not in (member, _TARGET) else _SEEN,
    "changed target": lambda member, row, column: ORANGE if column == _TARGET and row not in _ROWS[member] else _SEEN,
    "mistakes": lambda member, row, column: ORANGE if row in ((), (0, 2), (2,))[member] else _SEEN,
}
"""The colour of a cell in a member's table."""


def show(spec: Spec, answer: str = "") -> None:
    """`answer` replaces the sketch's own, for a family that is offered with more than one."""
    st.html(_html(spec, answer), width="content")


@cache
def _html(spec: Spec, answer: str) -> str:
    sketch = spec.sketch or _USUAL[spec.idea]
    picture = base64.b64encode(_svg(spec.idea, sketch.sees).encode()).decode()
    return (
        f'<div class="lab-sketch"><img src="data:image/svg+xml;base64,{picture}" alt="Diagram of {escape(spec.label)}">'
        f"<span>{escape(sketch.members)}</span><b>{escape(answer or sketch.answer)}</b></div>"
    )


def _svg(idea: Idea, sees: Sees) -> str:
    lines = "M12 40H107m-4-3 4 3-4 3"
    for member in _MEMBERS:
        middle = member * _MEMBER_PIXELS + 12
        lines += f"M{middle} 24V40"
        if idea == "serial" and member:
            lines += f"M{middle - 23} 12h9m-3-3 3 3-3 3"
    tables = "".join(_table(member, sees) for member in _MEMBERS)
    members = "".join(_member(member, idea) for member in _MEMBERS)
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="110" height="48" viewBox="0 0 110 48">'
        f'<path d="{lines}" fill="none" stroke="{GREY}" stroke-width="1.3"/>{tables}{members}</svg>'
    )


def _table(member: int, sees: Sees) -> str:
    return "".join(
        f'<rect x="{member * _MEMBER_PIXELS + column * _CELL_PIXELS}" y="{row * _CELL_PIXELS}" width="5" height="5" '
        f'fill="{_PAINT[sees](member, row, column)}"/>'
        for row in _CELLS
        for column in _CELLS
    )


def _member(member: int, idea: Idea) -> str:
    """Learners of different kinds have different shapes, and members that are trusted less are smaller."""
    middle = member * _MEMBER_PIXELS + 12
    if idea == "mixed" and member == 1:
        return f'<path d="M{middle - 5} 35h10v10h-10z" fill="{ORANGE}"/>'
    if idea == "mixed" and member == 2:
        return f'<path d="M{middle} 33l7 12h-14z" fill="{GREEN}"/>'
    radius = (7, 2.5, 5)[member] if idea == "hybrid" else 5.5
    return f'<circle cx="{middle}" cy="40" r="{radius}" fill="{BLUE}"/>'
