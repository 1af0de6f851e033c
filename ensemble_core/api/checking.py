"""The check of a later file, with its charts."""

from typing import Any

from ensemble_core.model.check import Check


class FileCheck(Check):
    """What `Results.check` gives: `score`, `expected`, `held_up` and `shifted`; `text`, `table` and `summary`."""

    def figures(self) -> dict[str, Any]:
        """Plotly figures: under "score" if there is one, and under "shift: COLUMN" for each column that has shifted."""
        from ensemble_core.views.predict.later_file import figures

        return figures(self)
