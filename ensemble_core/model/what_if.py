"""One case's answer, its reasons, and how the answer would move with each leading column."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ensemble_core.analysis.columns import cell_text
from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.schema import label_of, matrix
from ensemble_core.data.task import Feature, Task
from ensemble_core.engine.running.calls import Call, Calls
from ensemble_core.methods.predictor import Predictor
from ensemble_core.model.cases import first_features, studied_cells
from ensemble_core.model.explainer import Cases, Explainer, predicting_seconds
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.new_rows import NewRows
from ensemble_core.model.reasons import explained_outputs
from ensemble_core.wording import KeyFigure, in_full, number, percent

CURVES = 6
_POINTS = 25
_MOST_LABELS = 8
_DIGITS = 5
_TAIL = 0.01
"""A curve leaves out this share of the rows at each end, so that one wild cell cannot flatten it."""


@dataclass(frozen=True, eq=False)
class Curve:
    """The answer as one column changes, and the case keeps its other values."""

    column: str
    values: pd.Series
    """Labels as text, or else numbers or dates in order."""
    answers: Array
    range: tuple[Array, Array] | None
    """The lows and highs, for a number."""
    own: Any
    """The case's value; None for a blank."""

    def label(self, point: int) -> str:
        value = self.values.iloc[point]
        return in_full(value, _DIGITS) if isinstance(value, float) else cell_text(value)


@dataclass(frozen=True, eq=False)
class WhatIf:
    case: NewRows
    columns: pd.Series
    """As a scored file would have them: `prediction`, the probabilities or the range, and `unusual`."""
    target: str
    subject: str
    """What `answer`, `average`, the pushes and the curves are of: the target's name, or that and a class."""
    is_chance: bool
    coverage: float
    """What a number's ranges can promise."""
    answer: float
    average: float
    """Of the studied rows."""
    pushes: pd.Series
    """By column, the largest first. They add up to `answer` less `average`, unless the table is very wide."""
    curves: tuple[Curve, ...]

    @property
    def caution(self) -> str:
        """Empty unless the case lies outside the studied rows."""
        unusual = self.columns["unusual"]
        return f"This case is unlike those studied, so trust it less: {unusual}." if unusual else ""

    def shown(self, answer: float) -> str:
        return percent(answer) if self.is_chance else number(answer)

    def figures(self) -> list[KeyFigure]:
        """The answer, to print large."""
        average = f"the average row gets {self.shown(self.average)}"
        if self.is_chance:
            return [
                KeyFigure(f"Chance of “{self.subject}”", percent(self.answer), average),
                KeyFigure(f"Predicted {self.target}", str(self.columns["prediction"])),
            ]
        limits = f"{number(self.columns['low'])} to {number(self.columns['high'])}"
        return [
            KeyFigure(f"Predicted {self.subject}", number(self.answer), average),
            KeyFigure("Likely range", limits, f"right for {percent(self.coverage)} of rows like those studied"),
        ]

    def value(self, column: str) -> Any:
        """The case's, as it was read."""
        return self.case.table.frame[column].iloc[0]

    def reasons_table(self) -> pd.DataFrame:
        """A row for each column: the case's `value` as text, and its `push`."""
        values = [cell_text(self.value(column)) for column in self.pushes.index]
        return pd.DataFrame({"column": self.pushes.index, "value": values, "push": self.pushes.to_numpy()})

    def curves_table(self) -> pd.DataFrame:
        """A row for each point: `column`, `value` and `answer`, and for a number `low` and `high`."""
        rows = [
            {"column": curve.column, "value": value, "answer": curve.answers[point]}
            | ({"low": curve.range[0][point], "high": curve.range[1][point]} if curve.range else {})
            for curve in self.curves
            for point, value in enumerate(curve.values)
        ]
        return pd.DataFrame(rows, columns=["column", "value", "answer", *(() if self.is_chance else ("low", "high"))])


def leading_columns(model: FittedModel, explainer: Explainer) -> list[str]:
    """Those that get a curve. Free text has no values to draw one through."""
    features = first_features(model.schema.features)
    return [column for column in explainer.leading if not features[column].text][:CURVES]


def trying(
    task: Task,
    model: FittedModel,
    explainer: Explainer,
    case: NewRows,
    cutoff: float | None,
    coverage: float,
    about: int | None = None,
) -> Calls[WhatIf]:
    """Work for a pool. `about` is the class to speak of; by default that of interest, or else the predicted one."""
    features = first_features(task.features)
    own = case.table.frame.iloc[0]
    grids = {column: _grid(task, features[column], own[column]) for column in leading_columns(model, explainer)}
    tried = [_with_each(task.features, case.x[0], column, values) for column, values in grids.items()]
    x = np.vstack([case.x, *tried])
    starts = np.cumsum([1, *map(len, tried)])

    def gather(found: list[tuple[Outputs, Array]]) -> WhatIf:
        outputs, pushes = found[0]
        output = int(explained_outputs(model.schema, model.answers(outputs[:1], cutoff), about)[0])
        answers = model.probabilities(outputs)[:, output] if task.classes else outputs[:, 0]
        ends = None if task.classes else model.range(x, outputs, coverage)
        curves = []
        for (column, values), rows in zip(grids.items(), map(slice, starts[:-1], starts[1:], strict=True), strict=True):
            limits = ends and (ends[0][rows], ends[1][rows])
            curves.append(Curve(column, values, answers[rows], limits, _as_drawn(features[column], own[column])))
        by_column = pd.Series(pushes[: len(explainer.columns), output], explainer.columns)
        return WhatIf(
            case=case,
            columns=model.columns(case, outputs[:1], cutoff, coverage).iloc[0],
            target=task.options.target,
            subject=task.class_name(task.classes[output]) if task.classes else task.options.target,
            is_chance=bool(task.classes),
            coverage=min(coverage, model.ranges.most_coverage) if model.ranges else coverage,
            answer=float(answers[0]),
            average=float(explainer.average[output]),
            pushes=by_column.sort_values(key=abs, ascending=False, kind="stable"),
            curves=tuple(curves),
        )

    seconds = predicting_seconds(model, len(x) + explainer.predictions_for_a_row)
    calls = [Call(_answer, (explainer, Cases(x, case.texts)), seconds)]
    return Calls("answering the case", model.predictor, calls, gather, failed="The case was not answered.")


def _answer(predictor: Predictor, explainer: Explainer, cases: Cases) -> tuple[Outputs, Array]:
    """The outputs of all these rows, and the pushes of the first."""
    (pushes,) = explainer.pushes(predictor, Cases(cases.x[:1], cases.texts))
    return predictor.outputs(cases.x, cases.texts), pushes[0]


def _as_drawn(feature: Feature, cell: Any) -> Any:
    if pd.isna(cell):
        return None
    return label_of(cell) if feature.levels else cell


def _grid(task: Task, feature: Feature, own: Any) -> pd.Series:
    """The commonest labels, or values from low to high. The case's own is among them."""
    cells = studied_cells(task, feature.column).dropna()
    own = _as_drawn(feature, own)
    if feature.levels:
        common = {own, *map(label_of, cells.value_counts().index[:_MOST_LABELS])}
        return pd.Series([label for label in feature.levels if label in common], dtype="str")
    values = cells.drop_duplicates()
    if len(values) > _POINTS:
        low, high = cells.quantile([_TAIL, 1 - _TAIL])
        if low == high:  # nearly all the rows have one value
            low, high = cells.min(), cells.max()
        values = pd.Series(low + (high - low) * np.linspace(0, 1, _POINTS))
        if feature.part:
            values = values.dt.round("D") if cells.equals(cells.dt.normalize()) else values
        elif cells.equals(cells.round()):
            values = values.round()
    return pd.Series(sorted({*values, own} - {None}))


def _with_each(features: tuple[Feature, ...], row: Array, column: str, values: pd.Series) -> Array:
    """A copy of the row for each of the column's values."""
    places = [place for place, feature in enumerate(features) if feature.column == column]
    rows = np.tile(row, (len(values), 1))
    rows[:, places], _ = matrix(values.to_frame(column), [features[place] for place in places])
    return rows
