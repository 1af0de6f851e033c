"""A fit's model, reduced to the small result that the study keeps. `started` is when its training began."""

import time
from dataclasses import replace

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.engine.fits import PRECISE_ROWS, SCORED_SIZES, Fit, FitResult, Problem, jackknife, member_rows
from ensemble_core.engine.running.prepared import PreparedRows
from ensemble_core.methods.model import Model
from ensemble_core.methods.predictor import check_finite
from ensemble_core.metrics import answers, score


def measure_inner_fit(outputs: Outputs, rows: PreparedRows, started: float, **facts: Array) -> FitResult:
    """Only the out-of-fold predictions, for a combiner to learn from."""
    return FitResult(time.perf_counter() - started, len(rows.training), _as_stored(outputs), facts=facts)


def measure_scores(model: Model, problem: Problem, fit: Fit, rows: PreparedRows, started: float) -> FitResult:
    """The outputs and the scores, on the held-out rows and on some training rows."""
    return _scored(_as_stored(model.predict(rows.x)), problem, fit, rows, started)


def measure_members(model: Model, problem: Problem, fit: Fit, rows: PreparedRows, started: float) -> FitResult:
    """As `measure_scores`, and for an ensemble also its members' votes and its scores as it grows."""
    y = problem.rows.y[rows.test]
    watched = member_rows(len(y), problem.splits.count)
    outputs = None
    scores_by_size = {}
    votes = []
    for step in model.unfold(rows.x, SCORED_SIZES):
        if step.member is not None:
            votes.append(answers(step.member[watched]))
        if step.combined is not None:
            outputs = _as_stored(step.combined)
            scores_by_size[step.size] = score(y, outputs[: len(y)], problem.rows.positive)
    if outputs is None:
        outputs = _as_stored(model.predict(rows.x))
    return replace(
        _scored(outputs, problem, fit, rows, started),
        sizes=np.array(list(scores_by_size), np.intp),
        size_scores=np.array(list(scores_by_size.values())),
        votes=np.array(votes, np.uint8 if problem.rows.classes else float),
        facts=_facts(model, problem, rows),
    )


def _scored(outputs: Outputs, problem: Problem, fit: Fit, rows: PreparedRows, started: float) -> FitResult:
    seconds = time.perf_counter() - started
    y = problem.rows.y[rows.test]
    positive = problem.rows.positive
    held_out, seen = np.split(outputs, [len(y)])
    sliced = fit.is_outer or len(problem.rows.y) > PRECISE_ROWS  # there, a figure may rest on only two folds
    return FitResult(
        seconds,
        len(rows.training),
        held_out,
        scores=score(y, held_out, positive),
        jackknife=jackknife(y, held_out, positive, problem.splits.slices(fit.part)) if sliced else np.empty(0),
        train_outputs=seen,
        train_scores=score(rows.training.y[rows.checked], seen, positive),
    )


def _as_stored(outputs: Outputs) -> Outputs:
    """Scores are taken from the stored precision, so that every view of a study agrees."""
    check_finite(outputs)
    return outputs.astype(np.float32 if outputs.shape[1] > 1 else float)


def _facts(model: Model, problem: Problem, prepared: PreparedRows) -> dict[str, Array]:
    facts = dict(model.facts())
    rows = facts.pop("oob_rows", None)
    outputs = facts.pop("oob_outputs", None)
    # Out-of-bag rows are fair only where no other row of their group, or of a later time, was in the bag.
    independent = not problem.rows.ordered and np.bincount(prepared.training.source.units).max() == 1
    if rows is not None and outputs is not None and len(rows) and independent:
        facts["oob_scores"] = score(problem.rows.y[prepared.train[rows]], outputs, problem.rows.positive)
    return facts
