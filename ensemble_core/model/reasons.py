"""For each new row, the few columns that pushed its answer most, in the user's own names and values."""

from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from ensemble_core.analysis.columns import cell_text
from ensemble_core.arrays import Array
from ensemble_core.engine.running.calls import Call, Calls
from ensemble_core.methods.predictor import Predictor
from ensemble_core.model.explainer import Cases, Explainer, predicting_seconds
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.new_rows import NewRows, Schema
from ensemble_core.wording import count

USUAL_REASONS = 3
_FEWEST_ROWS_A_STEP = 20
_MOST_STEPS = 200
_LEAST_POINTS = 0.01
_ROUNDING_ERROR = 1e-9
"""A push under this share of the average answer is none."""


@dataclass(frozen=True, eq=False)
class Pushes:
    """Each row's largest, the largest first."""

    players: Array
    """[row, reason]: positions in the explainer's columns."""
    sizes: Array

    @property
    def nbytes(self) -> int:
        return int(self.players.nbytes + self.sizes.nbytes)


@dataclass(frozen=True, eq=False)
class Reasons:
    table: pd.DataFrame
    """`reason_1` and on, indexed by the rows' positions in the file."""
    note: str

    @property
    def nbytes(self) -> int:
        return int(self.table.memory_usage().sum())


def explained_outputs(schema: Schema, answers: Array, about: int | None = None) -> Array:
    """Which output each row's reasons speak of: the class `about`, the class of interest, or else its own class."""
    if not schema.classes:
        return np.zeros(len(answers), np.intp)
    shared = schema.positive if about is None else about
    return answers if shared is None else np.full(len(answers), shared)


def explaining(
    model: FittedModel, explainer: Explainer, new: NewRows, rows: Array, about: Array, most: int
) -> Calls[Reasons]:
    """Work for a pool that gives `most` reasons for these `rows`. `about` is `explained_outputs` for the file."""
    cases = Cases(new.x, new.texts)
    size = max(ceil(len(rows) / _MOST_STEPS), _FEWEST_ROWS_A_STEP)
    seconds = predicting_seconds(model, size * explainer.predictions_for_a_row)
    parts = np.split(rows, range(size, len(rows), size))

    def gather(found: list[Pushes]) -> Reasons:
        pushes = Pushes(np.vstack([part.players for part in found]), np.vstack([part.sizes for part in found]))
        table = _worded(model.schema, explainer, new, rows, about[rows], pushes)
        return Reasons(table, _note(model.schema, explainer, most))

    return Calls(
        f"finding reasons for {count(len(rows), 'row')}",
        model.predictor,
        [Call(largest_pushes, (explainer, cases.take(part), about[part], most), seconds) for part in parts],
        gather,
        failed="The reasons were not found.",
    )


def largest_pushes(predictor: Predictor, explainer: Explainer, cases: Cases, about: Array, most: int) -> Pushes:
    """On the output `about` of each row."""
    players = []
    sizes = []
    done = 0
    for batch in explainer.pushes(predictor, cases):
        pushes = batch[np.arange(len(batch)), : len(explainer.columns), about[done : done + len(batch)]]
        pushes[np.abs(pushes) <= _ROUNDING_ERROR * np.abs(explainer.average).max()] = 0
        players.append(np.argsort(-np.abs(pushes), axis=1, kind="stable")[:, :most])
        sizes.append(np.take_along_axis(pushes, players[-1], axis=1))
        done += len(batch)
    return Pushes(np.vstack(players), np.vstack(sizes))


def with_value(column: str, cell: object) -> str:
    """As in: Contract = One year."""
    text = " ".join(cell_text(cell).split())
    return f"{column} = {text}" if text else f"{column} is blank"


def signed(push: float, of_a_chance: bool) -> str:
    """As in: +12 points. A point is one percentage point."""
    if not of_a_chance:
        return f"{float(f'{push:.3g}'):+,.12g}"  # an estimate deserves no more digits
    points = 100 * push
    if abs(points) < _LEAST_POINTS:
        return f"under {_LEAST_POINTS} points"
    return f"{points:+.{0 if abs(points) >= 10 else 1 if abs(points) >= 0.1 else 2}f} points"


def _worded(
    schema: Schema, explainer: Explainer, new: NewRows, rows: Array, about: Array, pushes: Pushes
) -> pd.DataFrame:
    texts = np.full(pushes.sizes.shape, "", object)
    for player in np.unique(pushes.players):
        column = explainer.columns[player]
        places, reasons = np.nonzero(pushes.players == player)
        cells = new.cells.iloc[rows[places], new.table.frame.columns.get_loc(column)]
        found = zip(cells, pushes.sizes[places, reasons], about[places], strict=True)
        texts[places, reasons] = [f"{with_value(column, cell)} ({_effect(schema, *push)})" for cell, *push in found]
    texts[new.blank[rows]] = ""
    return pd.DataFrame(texts, rows, [f"reason_{place + 1}" for place in range(pushes.sizes.shape[1])], dtype="str")


def _effect(schema: Schema, push: float, about: int) -> str:
    if not push:
        return "no effect"
    if not schema.classes:
        return signed(push, of_a_chance=False)
    return f"{signed(push, of_a_chance=True)} for {schema.target}: {schema.classes[about]}"


def _note(schema: Schema, explainer: Explainer, most: int) -> str:
    moved = "the chance, in percentage points," if schema.classes else "the prediction"
    note = (
        f"Each reason says how far a value moves {moved} from the average row's. It describes the model, not a cause."
    )
    if len(explainer.columns) < len(schema.used):
        return f"{note} Reasons are drawn from the {len(explainer.columns)} columns that move the answers most."
    if len(explainer.columns) < most:
        return f"{note} The model reads only {count(len(explainer.columns), 'column')}, so there are no more reasons."
    return note
