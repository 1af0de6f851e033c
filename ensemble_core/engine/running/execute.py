"""What a worker does with a batch: run each job, and turn a fault into a reason."""

import time
import traceback
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ensemble_core.engine.fits import FitResult, Job, Problem
from ensemble_core.engine.running.calls import Call, Returned
from ensemble_core.engine.running.importance import measure_importance
from ensemble_core.engine.running.measuring import measure_inner_fit, measure_members, measure_scores
from ensemble_core.engine.running.models import model_for, walk_inner
from ensemble_core.engine.running.prepared import prepared_rows
from ensemble_core.engine.running.work import Failure
from ensemble_core.errors import InputError
from ensemble_core.versions import loaded_versions

_LONGEST_REASON = 400


def run_jobs(shared: Any, jobs: Sequence[Job | Call]) -> list[Any]:
    """For each fit its `FitResult`, and for each call what it `Returned`; or else a `Failure`."""
    import sklearn

    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True, working_memory=128):
        return [_attempt(shared, job) for job in jobs]


def _attempt(shared: Any, job: Job | Call) -> FitResult | Returned | Failure:
    try:
        if isinstance(job, Call):
            return job.run(shared)
        result = _fit(shared, job)
        return replace(result, libraries=loaded_versions())
    except InputError as error:
        return Failure(str(error), traceback.format_exc())
    except MemoryError:
        return Failure("It ran out of memory. Try fewer members or a sample of the rows.", traceback.format_exc())
    except Exception as error:  # one method's fault must not end the study
        reason = f"It could not be fitted: {type(error).__name__}: {error}"
        return Failure(reason[:_LONGEST_REASON], traceback.format_exc())


def _fit(problem: Problem, job: Job) -> FitResult:
    fit = job.fit
    rows = prepared_rows(problem, fit.part)
    started = time.perf_counter()
    if fit.method.spec.path and fit.part.inner >= 0:
        outputs, steps = walk_inner(problem, fit, rows)
        return measure_inner_fit(outputs, rows, started, steps=steps)
    model = model_for(problem, job, rows)
    if fit.probe == "importance":
        facts = measure_importance(model, rows.training, problem, rows.test)
        return FitResult(time.perf_counter() - started, len(rows.training), np.empty(0), facts=facts)
    if fit.part.inner >= 0:
        return measure_inner_fit(model.predict(rows.x), rows, started)
    if fit.is_outer or fit.probe == "members":
        return measure_members(model, problem, fit, rows, started)
    return measure_scores(model, problem, fit, rows, started)
