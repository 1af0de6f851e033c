"""Whether a study's methods hold up on a later file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ensemble_core.analysis.held_out import held_out
from ensemble_core.analysis.scores import fold_scores, score_of
from ensemble_core.analysis.shift import Shift
from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.text import Texts
from ensemble_core.data.training import Rows
from ensemble_core.engine.running.calls import Call, Calls
from ensemble_core.engine.study import Study, rows_of
from ensemble_core.errors import InputError
from ensemble_core.methods.cost import forecast_training
from ensemble_core.methods.predictor import train_predictor
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric, score
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.later_file import LaterFile, later_file
from ensemble_core.model.new_rows import NewRows
from ensemble_core.model.request import Finish
from ensemble_core.model.training import AFFORDABLE_SECONDS, final_tasks, scoring
from ensemble_core.stats.inference import LEVEL, Interval
from ensemble_core.stats.resampling import score_range
from ensemble_core.wording import count, listed, number

Scores = Mapping[Method, Array | str]
"""Every metric of the task on the file's rows, or why the method has none."""

_STUDY_ERROR = 2
"""A cross-validated score varies about this many times as much as that of so many independent rows would, since the
model varies too (Nadeau and Bengio)."""
_FEW_ROWS = 30


@dataclass(frozen=True)
class MethodCheck:
    method: Method
    score: float
    """NaN if the metric is undefined on the file's rows."""
    expected: Interval
    """The study's score, and the range for a file of this size from the same source."""
    held_up: bool | None


@dataclass(frozen=True, eq=False)
class Check:
    """How a later file compares with the study. `score`, `expected` and `held_up` are None without a score."""

    method: Method
    metric: Metric
    rows: int
    scored_rows: int
    learned_rows: int
    """Rows that the study learned from. They are kept out of the score and of the shifts."""
    methods: tuple[MethodCheck, ...]
    """Each that was scored, best first."""
    shifted: tuple[Shift, ...]
    """Most first. Each has its `column` and a `message`."""
    notes: tuple[str, ...]

    @property
    def own(self) -> MethodCheck | None:
        return next((each for each in self.methods if each.method == self.method and not np.isnan(each.score)), None)

    @property
    def score(self) -> float | None:
        return self.own.score if self.own else None

    @property
    def expected(self) -> Interval | None:
        return self.own.expected if self.own else None

    @property
    def held_up(self) -> bool | None:
        return self.own.held_up if self.own else None

    @property
    def headline(self) -> str:
        """Whether the model held up, with the figures; empty without a score."""
        if self.own is None:
            return ""
        expected = self.own.expected
        return (
            f"{self.method.label} {'held up' if self.held_up else 'did not hold up'}: {self.metric.label} is "
            f"{number(self.own.score)} on {count(self.scored_rows, 'row')}, where {number(expected.low)} to "
            f"{number(expected.high)} was to be expected."
        )

    @property
    def text(self) -> str:
        """All of it in words."""
        shifts = [shift.message for shift in self.shifted] or ["No column has clearly shifted."]
        return "\n".join(filter(None, (self.headline, *shifts, *self.notes)))

    def __repr__(self) -> str:
        return self.text

    def table(self) -> pd.DataFrame:
        """By method id, best first: its score here and in the study, the range to expect, and whether it held up."""
        rows = {
            each.method.id: (each.method.label, each.score, *vars(each.expected).values(), each.held_up)
            for each in self.methods
        }
        columns = ["label", "score", "in_study", "low", "high", "held_up"]
        return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="method"), columns)

    def summary(self) -> dict[str, Any]:
        """What `ensemble-lab check --json` prints."""
        return {
            "rows": self.rows,
            "scored_rows": self.scored_rows,
            "learned_rows": self.learned_rows,
            "method": self.method.id,
            "metric": self.metric.name,
            **_described(self.own),
            "shifted": [{"column": shift.column, "message": shift.message} for shift in self.shifted],
            "methods": {each.method.id: _described(each) for each in self.methods},
            "notes": list(self.notes),
        }


def _described(checked: MethodCheck | None) -> dict[str, Any]:
    if checked is None or np.isnan(checked.score):
        return {"score": None, "expected": None, "held_up": None}
    ends = {"low": checked.expected.low, "high": checked.expected.high}
    finite = {name: end if np.isfinite(end) else None for name, end in ends.items()}
    return {"score": checked.score, "expected": finite, "held_up": checked.held_up}


def scores_of(study: Study, later: LaterFile, outputs: Outputs) -> Array:
    """Every metric, from a model's outputs for all of the file's rows."""
    return score(later.y, outputs[later.scored], study.task.positive)


def check(study: Study, later: LaterFile, method: Method, scores: Scores) -> Check:
    """By the study's chosen metric. As on the leaderboard, a score is of the method's outputs without a cut-off."""
    metric = study.chosen_metric
    notes = list(later.notes)
    checked = []
    for each, found in scores.items():
        if isinstance(found, str):
            notes.append(f"{each.label} failed. {found}")
            continue
        value = float(found[study.metrics.index(metric)])
        expected = expected_score(study, each, metric, len(later.y), later.groups)
        worst = expected.low if metric.higher_is_better else expected.high
        fell_short = metric.sign * (value - worst) < 0 and number(value) != number(worst)  # as the figures are shown
        held_up = None if np.isnan(value) else not fell_short
        checked.append(MethodCheck(each, value, expected, held_up))
    checked.sort(key=lambda each: np.nan_to_num(-metric.sign * each.score, nan=np.inf))
    if undefined := listed(each.method.label for each in checked if np.isnan(each.score)):
        notes.append(f"{metric.label} is undefined on these rows for {undefined}. Choose another metric.")
    elif checked and len(later.y) < _FEW_ROWS:
        notes.append("So few rows can show only a very large change.")
    rows = len(later.new.x)
    return Check(method, metric, rows, len(later.y), later.learned, tuple(checked), later.shifted, tuple(notes))


def checking(
    study: Study, new: NewRows, method: Method, all_methods: bool, model: Callable[[], FittedModel], finish: Finish
) -> Check:
    """The whole check. `model` gives the method's fitted model, and is asked only if the file has rows to score."""
    later = later_file(study.task, new)
    scores: Scores = {}
    if len(later.y) and all_methods:
        scores = finish(trying(study, later, study.scored))
    elif len(later.y):
        scores = {method: scores_of(study, later, finish(scoring(model(), new)))}
    return check(study, later, method, scores)


def expected_score(study: Study, method: Method, metric: Metric, rows: int, groups: int | None = None) -> Interval:
    """The study's score, and the range for 95% of files of so many rows from the same source.

    Held-out rows are resampled at a size whose luck equals the file's and the study's together.
    """
    held = held_out(study, method)
    units = study.task.units[held.rows]
    independent = float(rows) if groups is None else min(rows, groups * len(units) / len(np.unique(units)))
    size = 1 / (1 / independent + _STUDY_ERROR / len(held.y))
    sampled = score_range(metric, held.y, held.outputs, study.task.positive, units, size)
    own = score_of(study, method, metric)
    ends = [own.low, own.high, *(metric.bounds if np.isnan(sampled.low) else (sampled.low, sampled.high))]
    if study.splits.ordered:
        ends += _next_period(fold_scores(study, [method], metric)[0][0])
    low, high = np.clip([np.nanmin(ends), np.nanmax(ends)], *metric.bounds)
    return Interval(own.mean, float(low), float(high))


def _next_period(scores: Array) -> list[float]:
    """Student's prediction interval. Periods can differ by more than the luck of their rows."""
    scores = scores[~np.isnan(scores)]
    if len(scores) < 2:
        return []
    reach = special.stdtrit(len(scores) - 1, 1 - LEVEL / 2) * scores.std(ddof=1) * np.sqrt(1 + 1 / len(scores))
    return [scores.mean() - reach, scores.mean() + reach]


@dataclass(frozen=True, eq=False)
class _Trial:
    """What the workers share."""

    rows: dict[int, Rows]
    """To learn from, by how many they are."""
    x: Array
    texts: Mapping[int, Texts]
    y: Array
    seed: int


def trying(
    study: Study, later: LaterFile, methods: Sequence[Method], most_seconds: float = AFFORDABLE_SECONDS
) -> Calls[Scores]:
    """Work for a pool that fits each method as `final_fit` does, and keeps only its scores on the file."""
    tasks = final_tasks(study.task, methods, most_seconds)
    rows = {len(task.y): rows_of(task) for task in tasks}
    calls = [
        Call(_try, (method, len(task.y)), forecast_training(method, task))
        for method, task in zip(methods, tasks, strict=True)
    ]
    return Calls(
        f"trying {count(len(methods), 'method')} on the file",
        _Trial(rows, later.new.x[later.scored], later.new.texts, later.y, study.design.seed),
        calls,
        gather=lambda values: dict(zip(methods, values, strict=True)),
        failed="The file was not checked.",
    )


def _try(trial: _Trial, method: Method, size: int) -> Array | str:
    rows = trial.rows[size]
    try:
        outputs = train_predictor(rows, method, trial.seed).outputs(trial.x, trial.texts)
    except InputError as error:
        return str(error)
    return score(trial.y, outputs, rows.positive)
