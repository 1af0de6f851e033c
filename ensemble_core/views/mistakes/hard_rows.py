"""The held-out rows that most methods miss."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ensemble_core.analysis.columns import as_text, cells_of, side_by_side
from ensemble_core.analysis.held_out import held_out
from ensemble_core.arrays import Array, Outputs
from ensemble_core.metrics import answers
from ensemble_core.views.options import ranked
from ensemble_core.views.view import NeedsMethod, View, sentences
from ensemble_core.wording import count, number

_ROWS_LISTED = 200
_ROWS_PRINTED = 15
_COLUMNS_PRINTED = 60


class Misses(NamedTuple):
    rows: Array
    """Positions in the task."""
    missed_by: Array
    """How many methods miss each."""
    mean_outputs: Outputs


class HardRows(View):
    id = "hard_rows"
    tab = "Hard rows"
    question = "Which rows do most methods miss?"
    expert = True
    is_table = True

    def check(self) -> None:
        if not ranked(self):
            raise NeedsMethod("No method of this study has a score.")

    @cached_property
    def misses(self) -> Misses:
        """A number counts as missed when the method is further off than the target's standard deviation."""
        methods = ranked(self)
        first = held_out(self.study, methods[0])
        allowed = 0 if self.study.task.classes else first.y.std()
        missed_by = np.zeros(len(first.y), np.intp)
        total = np.zeros(first.outputs.shape)
        for method in methods:
            outputs = held_out(self.study, method).outputs
            missed_by += np.abs(answers(outputs) - first.y) > allowed
            total += outputs
        return Misses(first.rows, missed_by, total / len(methods))

    @property
    def missed_by_most(self) -> int:
        return int(np.count_nonzero(2 * self.misses.missed_by > len(ranked(self))))

    def finding(self) -> str:
        if not self.missed_by_most:
            return "No row is missed by most of the methods. These come nearest."
        methods = len(ranked(self))
        by_all = int(np.count_nonzero(self.misses.missed_by == methods))
        most = (
            f"Most of the {count(methods, 'method')} miss {self.missed_by_most:,} of the {len(self.misses.rows):,} rows"
        )
        return f"{most}, and all of them miss {by_all:,}." if by_all else f"{most}."

    def how_to_read(self) -> str:
        return sentences(
            "Look for wrong entries, or for a column that is lacking.",
            ""
            if self.study.task.classes
            else "A miss here is larger than the target's usual distance from its average.",
        )

    def table(self) -> pd.DataFrame:
        """The worst first: the row's number, what the methods made of it, and its cells."""
        task = self.study.task
        rows, missed_by, outputs = self.misses
        y = task.y[rows]
        said = answers(outputs)
        distance = -outputs[np.arange(len(y)), y] if task.classes else np.abs(said - y)
        worst = np.lexsort((-distance, -missed_by))[: np.clip(self.missed_by_most, _ROWS_PRINTED, _ROWS_LISTED)]
        ours = {
            "Row": task.rows[rows[worst]] + 1,
            "Missed by": missed_by[worst],
            "Truth": np.array(task.classes)[y[worst]] if task.classes else y[worst],
            "Methods say": np.array(task.classes)[said[worst]] if task.classes else said[worst],
        }
        return side_by_side(pd.DataFrame(ours), cells_of(task, rows[worst]), ours_first=True)

    def text_tables(self) -> tuple[pd.DataFrame, ...]:
        corner = self.table().iloc[:_ROWS_PRINTED, :_COLUMNS_PRINTED]
        if not self.study.task.classes:
            corner = corner.assign(**{name: corner[name].map(number) for name in ("Truth", "Methods say")})
        return (as_text(corner),)

    def footnote(self) -> str:
        return (
            f"The worst come first, and the download has {len(self.table()):,} with every column. "
            "“Row” counts the table's rows from 1, without the header."
        )
