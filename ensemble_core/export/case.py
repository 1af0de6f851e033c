"""One case's answer as JSON."""

from typing import Any

import pandas as pd

from ensemble_core.data.reading.cells import spell
from ensemble_core.model.what_if import WhatIf


def describe_case(found: WhatIf) -> dict[str, Any]:
    """What `ensemble-lab what-if --json` prints."""
    curves = {
        column: [
            {name: _plain(cell) for name, cell in point.items()} for point in points.iloc[:, 1:].to_dict("records")
        ]
        for column, points in found.curves_table().groupby("column", sort=False)
    }
    return {
        "values": {column: _plain(found.value(column)) for column in found.case.table.frame},
        **{str(name): _plain(cell) for name, cell in found.columns.items()},
        "about": found.subject,
        "average": found.average,
        "reasons": [{"column": column, "push": float(push)} for column, push in found.pushes.items()],
        "curves": curves,
    }


def _plain(cell: Any) -> float | str | None:
    if pd.isna(cell):
        return None
    return float(cell) if isinstance(cell, float) else spell(cell)
