"""How much there is to learn from, once the columns are encoded."""

from collections.abc import Sequence
from typing import NamedTuple

from ensemble_core.data.features import MOST_INDICATORS
from ensemble_core.data.text import text_width


class TableSize(NamedTuple):
    """What a fit's time follows from. Indicators of gaps are left out: they add little."""

    rows: float
    columns: int
    """Of `Features.values`, where a text or a category of many levels has a column for each output."""
    indicators: int
    """How many more `Features.scaled` has, since a category there is a column for each level."""
    classes: int

    @classmethod
    def of(cls, rows: float, levels: Sequence[int], texts: int, classes: int) -> TableSize:
        """`levels` are as in `Rows`: one for each feature, and 0 for a number or for one of the `texts`."""
        outputs = output_count(classes)
        averaged = sum(count > MOST_INDICATORS for count in levels)
        columns = len(levels) - averaged - texts + averaged * outputs + texts * text_width(outputs)
        indicators = sum(count - 1 for count in levels if 2 < count <= MOST_INDICATORS)
        return cls(rows, columns, indicators, classes)

    def with_rows(self, rows: float) -> TableSize:
        return self._replace(rows=rows)


def output_count(classes: int) -> int:
    """How many numbers say all that is predicted of a row. Of two classes, the second's probability does."""
    return classes if classes > 2 else 1
