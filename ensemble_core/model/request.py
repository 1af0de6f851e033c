"""A file's answers with a list and reasons, as the command line and Python ask for them."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from ensemble_core.analysis.payoff import Stakes, class_to_find, stakes_of, track_record, values_of
from ensemble_core.arrays import Outputs
from ensemble_core.data.task import Task
from ensemble_core.engine.running.calls import Calls
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.model.explainer import preparing
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.new_rows import NewRows
from ensemble_core.model.predictions import Predictions, predictions
from ensemble_core.model.ranges import check_coverage
from ensemble_core.model.reasons import explained_outputs, explaining
from ensemble_core.model.shortlist import Shortlist, highest, likeliest

Finish = Callable[[Calls[Any]], Any]
"""Does a piece of work, and gives its result."""


@dataclass(frozen=True)
class Request:
    """What is wanted beside each row's answer. `of` checks it."""

    coverage: float
    top: int | None
    about: int | None
    """The class that a list looks for and that reasons speak of, if one was named or a list needs one."""
    stakes: Stakes | None
    reasons: int | None

    @classmethod
    def of(
        cls,
        task: Task,
        new: NewRows,
        *,
        coverage: float,
        top: int | None,
        about: object,
        value: float | str | None,
        cost: float | None,
        success: float | None,
        reasons: int | None,
    ) -> Request:
        check_coverage(coverage)
        _check_count("rows on the list", top)
        _check_count("reasons", reasons)
        stakes = stakes_of(task, value, cost, success)
        values_of(task, new.table.frame, stakes)  # refuses a file that lacks their column
        needs_class = about is not None or (task.classes and (top or stakes))
        return cls(coverage, top, class_to_find(task, about) if needs_class else None, stakes, reasons)


def fulfil(
    request: Request, study: Study, model: FittedModel, new: NewRows, outputs: Outputs, finish: Finish
) -> Predictions:
    """The model's `outputs` for the new rows, with all that is requested."""
    reasons = None
    if request.reasons:
        about = explained_outputs(model.schema, model.answers(outputs), request.about)
        explainer = finish(preparing(study.task, model))
        reasons = finish(explaining(model, explainer, new, np.arange(len(new.x)), about, request.reasons))
    shortlist = _shortlist(request, study, model, new, outputs)
    return predictions(study, model, new, outputs, request.coverage, shortlist, reasons)


def _shortlist(request: Request, study: Study, model: FittedModel, new: NewRows, outputs: Outputs) -> Shortlist | None:
    if request.about is not None and (request.top or request.stakes):
        return likeliest(track_record(study, model.method, request.about), new, outputs, request.top, request.stakes)
    return highest(study, model.method, new, outputs, request.top) if request.top else None


def _check_count(noun: str, count: object) -> None:
    if count is not None and (isinstance(count, bool) or not isinstance(count, Integral) or int(count) < 1):
        raise InputError(f"The number of {noun} is a whole number from 1 up, not {count!r}.")
