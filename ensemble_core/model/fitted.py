"""The model behind every prediction: in the dashboard, on the command line, in Python and in the estimator."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from ensemble_core.analysis.calibration import Correction, calibration
from ensemble_core.analysis.cutoff import decide, stated
from ensemble_core.analysis.held_out import HeldOut, held_out
from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.prepare import make_task
from ensemble_core.data.task import Task
from ensemble_core.engine.running.calls import Call, Calls
from ensemble_core.engine.running.predictor import Predictor, train_predictor
from ensemble_core.engine.study import Study, rows_of
from ensemble_core.errors import InputError
from ensemble_core.methods.cost import forecast
from ensemble_core.methods.spec import Method
from ensemble_core.model.new_rows import NewRows, Schema

AFFORDABLE_SECONDS = 120.0
"""How long a user who chose a sample, to save time, is asked to wait for a model of all the rows."""
_AFFORDABLE_MEMBER_ROWS = 30_000_000
"""Members times rows. Full-grown trees take some 50 bytes for each, so this is about 1.5 GB."""


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A method, trained once on all the rows that it may have. It can be pickled, and is never saved with a study."""

    key: Hashable
    """The `model_key` of the study and method that it was fitted for."""
    method: Method
    schema: Schema
    predictor: Predictor
    """The encoder and the model itself."""
    correction: Correction
    held_out: HeldOut | None
    """The method's answers for rows that it had not learned from; None if it was never cross-validated."""
    rows: int
    """How many it learned from."""
    sampled: bool
    """Whether those are only a sample of the table's."""

    @property
    def nbytes(self) -> int:
        return len(self.predictor.packed)

    @property
    def residuals(self) -> Array:
        """For a number: each held-out row's true value less its prediction."""
        if self.held_out is None or self.schema.classes:
            raise InputError("Residuals need a target that is a number, and a method that was cross-validated.")
        return np.asarray(self.held_out.y - self.held_out.outputs[:, 0])

    def outputs(self, new: NewRows) -> Outputs:
        """The method's own outputs for new rows, worked out in this process. See also `scoring`."""
        return self.predictor.outputs(new.x, new.texts)

    def probabilities(self, outputs: Outputs) -> Outputs:
        """Each class's probability, corrected and rounded as it is shown."""
        return stated(outputs, self.correction)

    def answers(self, outputs: Outputs, cutoff: float | None = None) -> Array:
        """Each row's number, or the position of its class."""
        return decide(outputs, self.correction, self.schema.positive, cutoff)

    def scoring(self, new: NewRows) -> Calls[Outputs]:
        """`outputs` as work for a pool, where it can be stopped. Some methods take long over a large file."""
        share_of_a_fit = min(len(new.x) / self.rows, 1)
        seconds = share_of_a_fit * forecast(self.method, self.rows, new.x.shape[1], len(self.schema.classes))
        return Calls(
            "scoring the rows",
            self.predictor,
            [Call(Predictor.outputs, (new.x, new.texts), seconds)],
            gather=lambda values: values[0],
            failed=f"{self.method.label} could not score these rows.",
        )


def model_key(study: Study, method: Method) -> Hashable:
    """Equal as long as a fitted model is still that of this study and method."""
    return study.key, method.key, method.label, study.task.options.target, len(study.task.table.frame)


def final_fit(study: Study, method: Method, most_seconds: float = AFFORDABLE_SECONDS) -> Calls[FittedModel]:
    """Work for a pool that trains the method. A study of a sample gives it all rows, if that takes no longer."""
    whole = _unsampled(study.task, method, most_seconds)
    task = whole or study.task
    scored = method in study.scored

    def gather(predictors: list[Predictor]) -> FittedModel:
        return FittedModel(
            key=model_key(study, method),
            method=method,
            schema=Schema.of(study),
            predictor=predictors[0],
            correction=calibration(study, method).correction if scored else Correction(),
            held_out=held_out(study, method) if scored else None,
            rows=len(task.y),
            sampled=whole is None,
        )

    seconds = forecast(method, len(task.y), len(task.features), len(task.classes))
    return Calls(
        f"fitting {method.label} on {len(task.y):,} rows",
        rows_of(task),
        [Call(train_predictor, (method, study.design.seed), seconds)],
        gather,
        failed=f"{method.label} was not fitted.",
    )


def _unsampled(task: Task, method: Method, most_seconds: float) -> Task | None:
    """The task on all of its table's rows, or None if the method cannot afford them.

    It goes by the forecast and not by the clock, so that the same study always gives the same model.
    """
    if not any(notice.kind == "sample" for notice in task.notices):
        return task
    rows = len(task.table.frame)
    if forecast(method, rows, len(task.features), len(task.classes)) > most_seconds:
        return None
    if _voters(method) * rows > _AFFORDABLE_MEMBER_ROWS:
        return None
    whole = make_task(task.table, replace(task.options, sample_rows=None))
    # The checks may have changed since a study was saved, and the model must be the one that was scored.
    same = (whole.features, whole.classes, whole.positive) == (task.features, task.classes, task.positive)
    return whole if same else None


def _voters(method: Method) -> int:
    """How many models it holds that can each be as large as their rows."""
    own = int(method.settings.get("members", 1)) if method.spec.voters else 1
    return own * max(sum(map(_voters, method.bases)), 1)
