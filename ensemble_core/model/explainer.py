"""How far each column pushes a row's answer away from the average answer: its Shapley value, for any method.

Few background rows are affordable, and their own peculiarities would tilt every row's values alike. True Shapley
values average zero over the table, so that tilt is measured once, on a large sample, and taken off. A model that only
adds up its columns then gets its exact values, and every row's values add up to its answer less the average.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ensemble_core.arrays import Array, Outputs, evenly_spaced
from ensemble_core.data.task import Task
from ensemble_core.data.text import Texts
from ensemble_core.engine.running.calls import Call, Calls
from ensemble_core.engine.running.importance import ModelOnRows, promising_columns
from ensemble_core.methods.cost import forecast
from ensemble_core.methods.predictor import Predictor
from ensemble_core.model.fitted import FittedModel
from ensemble_core.stats.correction import Correction
from ensemble_core.stats.shapley import Predict, Walks

_PREDICTIONS_FOR_A_ROW = 400
_FEWEST_BACKGROUND_ROWS = 6
_MOST_BACKGROUND_ROWS = 16
"""Between these, a row gets about `_PREDICTIONS_FOR_A_ROW`. `benchmarks/reasons.py` measures how close that comes."""
_SAMPLE_ROWS = 2_000
_SAMPLE_CELLS = 20_000
_FEWEST_SAMPLE_ROWS = 200
"""The sample costs a prediction for each of its cells, so a wide table's is smaller."""
_SCREENING_ROWS = 100
_CELLS_AT_ONCE = 2_000_000
_PREDICTING_SHARE = 0.1
"""Of the time that it takes to learn from a row, roughly."""


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows like those of `Task.x`, with what their text codes stand for."""

    x: Array
    texts: Mapping[int, Texts]

    def take(self, rows: Array) -> Cases:
        """These rows, with only their own texts."""
        x = self.x[rows]
        texts = {}
        for place, known in self.texts.items():
            written = ~np.isnan(x[:, place])
            codes, x[written, place] = np.unique(x[written, place].astype(np.intp), return_inverse=True)
            texts[place] = Texts([known.strings[code] for code in codes.tolist()])
        return Cases(x, texts)

    def after(self, texts: Mapping[int, Texts]) -> Cases:
        """The same rows, coded so that they can be mixed with rows that have these texts."""
        x = self.x.copy()
        for place, earlier in texts.items():
            x[:, place] += len(earlier.strings)
        return Cases(x, {place: Texts([*texts[place].strings, *own.strings]) for place, own in self.texts.items()})


@dataclass(frozen=True, eq=False)
class Explainer:
    """What a model's answers are compared with. It holds a few rows of the table, so it is never handed over."""

    columns: tuple[str, ...]
    """The players. Of a very wide table these are the leading columns, and one more player stands for the rest."""
    correction: Correction
    walks: Walks
    texts: Mapping[int, Texts]
    """Of the walks' starts."""
    weights: Array
    """Each walk's share of the sample."""
    tilt: Array
    """[player, output]"""
    average: Array
    """The sample's mean answer."""
    leading: tuple[str, ...]
    """The columns, from the one that moves the sample's answers most."""

    @property
    def nbytes(self) -> int:
        return int(self.walks.starts.nbytes + self.tilt.nbytes)

    @property
    def predictions_for_a_row(self) -> int:
        return len(self.walks) * self.walks.turns

    def pushes(self, predictor: Predictor, cases: Cases) -> Iterator[Array]:
        """[row, player, output], a few rows at a time. A row's pushes do not depend on the other rows."""
        walks = self.walks
        cases = cases.after(self.texts)
        predict = partial(_answers, predictor, self.correction, cases.texts)
        width = max(cases.x.shape[1], len(self.average))
        for rows in _batches(len(cases.x), self.predictions_for_a_row * width):
            ends = np.repeat(cases.x[rows], len(walks), axis=0)
            answers = np.repeat(predict(cases.x[rows]), len(walks), axis=0)
            credits = walks.credits(predict, ends, answers, np.arange(len(ends)) % len(walks))
            by_row = credits.reshape(len(rows), len(walks), *self.tilt.shape)
            yield np.einsum("w,rwpo->rpo", self.weights, by_row) - self.tilt


def preparing(task: Task, model: FittedModel) -> Calls[Explainer]:
    """Work for a pool, once for each fitted model."""
    size = np.clip(_SAMPLE_CELLS // len(task.used), _FEWEST_SAMPLE_ROWS, _SAMPLE_ROWS)
    sample = Cases(task.x, task.texts).take(np.random.default_rng(0).permutation(len(task.y))[:size])
    numbers = {column: number for number, column in enumerate(task.used)}
    sources = np.array([numbers[feature.column] for feature in task.features])
    return Calls(
        "measuring the average answer",
        model.predictor,
        [Call(_learn, (model.correction, sample, task.used, sources), predicting_seconds(model, _SAMPLE_CELLS))],
        gather=lambda values: values[0],
        failed=f"{model.method.label} could not be explained.",
    )


def predicting_seconds(model: FittedModel, rows: int) -> float:
    """A rough forecast."""
    fitting = forecast(model.method, model.size)
    return _PREDICTING_SHARE * fitting * rows / model.rows


def _learn(
    predictor: Predictor, correction: Correction, sample: Cases, used: tuple[str, ...], sources: Array
) -> Explainer:
    rng = np.random.default_rng(0)
    predict = partial(_answers, predictor, correction, sample.texts)
    singled_out = promising_columns(ModelOnRows(predict, sample.x[:_SCREENING_ROWS], sources), rng)
    players = np.full(len(used), len(singled_out))
    players[singled_out] = np.arange(len(singled_out))

    answers = predict(sample.x)
    low_to_high = np.lexsort((answers[:, -1], answers.argmax(axis=1)))
    wanted = np.clip(_PREDICTIONS_FOR_A_ROW // (2 * len(singled_out)), _FEWEST_BACKGROUND_ROWS, _MOST_BACKGROUND_ROWS)
    background = low_to_high[evenly_spaced(len(answers), 2 * wanted)[1::2]]  # the middle of each slice
    walks = Walks.draw(sample.x[background], answers[background], players[sources], rng)
    walk_of_row = np.argsort(low_to_high) % len(walks)
    tilt, sizes = _mean_credits(walks, predict, sample.x, answers, walk_of_row)

    columns = tuple(used[column] for column in singled_out)
    starts = Cases(walks.starts, sample.texts).take(np.arange(len(walks)))
    return Explainer(
        columns=columns,
        correction=correction,
        walks=replace(walks, starts=starts.x),
        texts=starts.texts,
        weights=np.bincount(walk_of_row, minlength=len(walks)) / len(walk_of_row),
        tilt=tilt,
        average=answers.mean(axis=0),
        leading=tuple(columns[player] for player in np.argsort(-sizes[: len(columns)], kind="stable")),
    )


def _mean_credits(walks: Walks, predict: Predict, x: Array, answers: Outputs, walked: Array) -> tuple[Array, Array]:
    """With one walk to each row: the mean credits [player, output], and each player's total size."""
    total = np.zeros((walks.turns, answers.shape[1]))
    sizes = np.zeros(walks.turns)
    for rows in _batches(len(x), walks.turns * max(x.shape[1], answers.shape[1])):
        credits = walks.credits(predict, x[rows], answers[rows], walked[rows])
        total += credits.sum(axis=0)
        sizes += np.abs(credits).sum(axis=(0, 2))
    return total / len(x), sizes


def _answers(predictor: Predictor, correction: Correction, texts: Mapping[int, Texts], x: Array) -> Outputs:
    """The numbers or the probabilities that the user sees."""
    return correction(predictor.outputs(x, texts)).astype(float)


def _batches(rows: int, cells_for_a_row: int) -> Iterator[Array]:
    size = max(_CELLS_AT_ONCE // cells_for_a_row, 1)
    return (np.arange(start, min(start + size, rows)) for start in range(0, rows, size))
