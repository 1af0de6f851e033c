"""One case's answer, as a Python program uses it."""

from __future__ import annotations  # so that inspect.signature works without the names that are imported for types

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from ensemble_core.export.case import describe_case
from ensemble_core.model.new_rows import Schema
from ensemble_core.model.what_if import WhatIf

if TYPE_CHECKING:
    from ensemble_core.views.view import Chart


@dataclass(frozen=True, eq=False)
class Case:
    """What `Results.what_if` gives."""

    prediction: Any
    """In the target's own labels."""
    probabilities: dict[Any, float]
    """By class; empty for a number."""
    range: tuple[float, float] | None
    """For a number."""
    unusual: str
    """What lies outside the studied rows; empty if nothing does."""
    reasons: pd.DataFrame
    """By column, the largest first: its `value`, and its `push` on the number or the chance."""
    curves: pd.DataFrame = field(repr=False)
    """For each leading `column`, the `answer` at each of some values."""
    _found: WhatIf = field(repr=False)

    @classmethod
    def of(cls, found: WhatIf, schema: Schema) -> Case:
        columns = found.columns
        labels = schema.labels.tolist()
        return cls(
            prediction=labels[schema.spellings.index(columns["prediction"])] if labels else found.answer,
            probabilities={
                label: float(columns[f"probability_{name}"]) for label, name in zip(labels, schema.classes, strict=True)
            },
            range=None if labels else (float(columns["low"]), float(columns["high"])),
            unusual=columns["unusual"],
            reasons=found.reasons_table().set_index("column"),
            curves=found.curves_table(),
            _found=found,
        )

    def summary(self) -> dict[str, Any]:
        """What `ensemble-lab what-if --json` prints."""
        return describe_case(self._found)

    def charts(self) -> dict[str, Chart]:
        """Under "reasons" and, unless every column is free text, "curves"."""
        from ensemble_core.views.predict.case import curves_chart, reasons_chart
        from ensemble_core.views.standalone import on_white

        charts = {"reasons": reasons_chart(self._found)}
        if self._found.curves:
            charts["curves"] = curves_chart(self._found)
        return {name: replace(chart, figure=on_white(chart)) for name, chart in charts.items()}
