"""From a study to its fitted model, as work for a pool, where it can be stopped."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from ensemble_core.analysis.calibration import calibration
from ensemble_core.analysis.held_out import held_out
from ensemble_core.analysis.learned_rows import is_sample
from ensemble_core.arrays import Outputs
from ensemble_core.data.prepare import make_task
from ensemble_core.data.task import Task
from ensemble_core.data.training import Rows
from ensemble_core.engine.running.calls import Call, Calls
from ensemble_core.engine.study import Study, rows_of
from ensemble_core.methods.cost import forecast, forecast_training
from ensemble_core.methods.predictor import Predictor, train_predictor
from ensemble_core.methods.spec import Method
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.new_rows import NewRows, Schema
from ensemble_core.model.ranges import Misses, Ranges, learn_ranges
from ensemble_core.model.unusual import Studied
from ensemble_core.stats.correction import Correction

AFFORDABLE_SECONDS = 120.0
"""How long a user who chose a sample, to save time, is asked to wait for a model of all the rows."""
_AFFORDABLE_MEMBER_ROWS = 30_000_000
"""Members times rows. Full-grown trees take some 50 bytes for each, so this is about 1.5 GB."""
_RANGES_SECONDS = 0.5
"""They are learned from a sample, so the time hardly depends on the table."""


def model_key(study: Study, method: Method) -> Hashable:
    """Equal as long as a fitted model is still that of this study and method."""
    return study.key, method.key, method.label, study.task.options.target, len(study.task.table.frame)


def final_fit(study: Study, method: Method, most_seconds: float = AFFORDABLE_SECONDS) -> Calls[FittedModel]:
    """Work for a pool that trains the method. A study of a sample gives it all rows, if that takes no longer."""
    [task] = final_tasks(study.task, [method], most_seconds)
    scored = method in study.scored

    def gather(values: list[Any]) -> FittedModel:
        return FittedModel(
            key=model_key(study, method),
            method=method,
            schema=Schema.of(study.task, study.labels),
            predictor=values[0],
            correction=calibration(study, method).correction if scored else Correction(),
            ranges=values[1] if len(values) > 1 else None,
            studied=Studied.of(task),
            size=task.size,
            sampled=is_sample(task),
        )

    seconds = forecast_training(method, task)
    calls = [Call(train_predictor, (method, study.design.seed), seconds)]
    if scored and not task.classes:
        held = held_out(study, method)
        misses = Misses.of(study.task, held.rows, held.folds, held.outputs[:, 0])
        calls.append(Call(_learn_ranges, (misses,), _RANGES_SECONDS))
    return Calls(
        f"fitting {method.label} on {len(task.y):,} rows",
        rows_of(task),
        calls,
        gather,
        failed=f"{method.label} was not fitted.",
    )


def scoring(model: FittedModel, new: NewRows) -> Calls[Outputs]:
    """`model.outputs` as work for a pool. Some methods take long over a large file."""
    share_of_a_fit = min(len(new.x) / model.rows, 1)
    seconds = share_of_a_fit * forecast(model.method, model.size)
    return Calls(
        "scoring the rows",
        model.predictor,
        [Call(Predictor.outputs, (new.x, new.texts), seconds)],
        gather=lambda values: values[0],
        failed=f"{model.method.label} could not score these rows.",
    )


def _learn_ranges(_: Rows, misses: Misses) -> Ranges:
    return learn_ranges(misses)


def final_tasks(task: Task, methods: Sequence[Method], most_seconds: float) -> list[Task]:
    """For each method, the task on all of its table's rows, or the task itself if the method cannot afford them.

    It goes by the forecast and not by the clock, so that the same study always gives the same model.
    """
    rows = len(task.table.frame)
    affordable = [
        is_sample(task)
        and forecast_training(method, task, rows) <= most_seconds
        and _voters(method) * rows <= _AFFORDABLE_MEMBER_ROWS
        for method in methods
    ]
    whole = make_task(task.table, replace(task.options, sample_rows=None)) if any(affordable) else task
    # The checks may have changed since a study was saved, and the model must be the one that was scored.
    same = (whole.features, whole.classes, whole.positive) == (task.features, task.classes, task.positive)
    return [whole if same and can else task for can in affordable]


def _voters(method: Method) -> int:
    """How many models it holds that can each be as large as their rows."""
    own = int(method.settings.get("members", 1)) if method.spec.voters else 1
    return own * max(sum(map(_voters, method.bases)), 1)
