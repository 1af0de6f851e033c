"""The tables that a visitor had open before, each with its choices and results."""

from dataclasses import dataclass, field
from typing import Any

from ensemble_core.server.memo import Memo
from ensemble_core.server.runs import Runs
from ensemble_core.server.setup import Setup

_MOST_TABLES = 8
"""A longer list is of little use, and each table holds memory."""


@dataclass(eq=False)
class OpenTable:
    """All that belongs to one table."""

    setup: Setup
    runs: Runs
    memo: Memo = field(default_factory=Memo)
    kept: dict[str, Any] = field(default_factory=dict)
    """What pages keep: the view shown, a file to score. Whatever has `nbytes` counts as the visitor's memory."""

    @property
    def nbytes(self) -> int:
        kept = sum(getattr(value, "nbytes", 0) for value in list(self.kept.values()))
        return self.setup.nbytes + self.runs.nbytes + kept


def within(earlier: tuple[OpenTable, ...], room: float) -> tuple[OpenTable, ...]:
    """Those that fit in so many bytes. The newest come first, and have the first claim."""
    staying: list[OpenTable] = []
    for opened in earlier:
        if opened.nbytes <= room and len(staying) < _MOST_TABLES:
            staying.append(opened)
            room -= opened.nbytes
    return tuple(staying)
