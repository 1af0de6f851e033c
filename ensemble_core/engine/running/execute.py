"""What a worker does: fit, predict, and reduce to a small result."""

import threading
import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.splits import SLICES, Part
from ensemble_core.data.training import Training
from ensemble_core.engine.fits import MOST_TRAINING_ROWS, Fit, Job, Problem, Result, member_rows, spaced
from ensemble_core.engine.running.importance import measure_importance
from ensemble_core.errors import InputError
from ensemble_core.methods.combiners.families import Combined, gather, learn_blend, needs_lesson
from ensemble_core.methods.fitting import fit_method, gives_scores
from ensemble_core.methods.model import Model
from ensemble_core.metrics import answers, metrics_for, score

SIZES = frozenset((1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000, 1500))
_CACHED_CELLS = 4_000_000


class _Prepared(NamedTuple):
    training: Training
    train: Array
    test: Array
    shown: Array
    """The training rows that the training score is measured on, as positions in `training`."""
    x: Features
    """The held-out rows, then the shown ones, so that a model predicts once."""


class _Recent(threading.local):
    """The last few parts' prepared rows, which the methods of a study share."""

    def __init__(self) -> None:
        self.parts: OrderedDict[tuple[str, Part], _Prepared] = OrderedDict()

    def prepared(self, problem: Problem, part: Part) -> _Prepared:
        key = (problem.key, part)
        if key not in self.parts:
            held = sum(p.training.x.values.size + p.x.values.size for p in self.parts.values())
            while self.parts and (held + problem.rows.raw.size > _CACHED_CELLS or len(self.parts) > 64):
                _, oldest = self.parts.popitem(last=False)
                held -= oldest.training.x.values.size + oldest.x.values.size
                del oldest
            self.parts[key] = _prepare(problem, part)
        return self.parts[key]


_recent = _Recent()


def run_jobs(problem: Problem, jobs: Sequence[Job]) -> list[Result | str]:
    """A result for each job, or the reason that it failed."""
    import sklearn

    outcomes: list[Result | str] = []
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True, working_memory=128):
        for job in jobs:
            try:
                outcomes.append(_execute(problem, job))
            except InputError as error:
                outcomes.append(str(error))
            except MemoryError:
                outcomes.append("It ran out of memory. Try fewer members or a sample of the rows.")
            except Exception as error:  # one method's fault must not end the study
                outcomes.append(f"It could not be fitted: {type(error).__name__}: {error}"[:400])
    return outcomes


def _prepare(problem: Problem, part: Part) -> _Prepared:
    splits = problem.splits
    train, test = splits.train(part), splits.test(part)
    rows = problem.rows.take(train)
    if part.noise:
        rng = np.random.default_rng((splits.seed, part.repeat, part.fold))
        rows = replace(rows, y=_spoil(rows.y, rows.classes, part.noise / 100, rng))
    training = rows.prepare(splits.seed)
    shown = spaced(len(train), MOST_TRAINING_ROWS if part.inner < 0 else 0)
    x = training.encoder.encode(problem.rows.raw[np.concatenate([test, train[shown]])])
    if training.encoder.level_means:  # a training row is shown as it was learned
        x.values[len(test) :] = training.x.values[shown]
    return _Prepared(training, train, test, shown, x)


def _spoil(y: Array, classes: int, share: float, rng: np.random.Generator) -> Array:
    """A share of the targets changed to another class, or to another row's number."""
    wrong = (y + rng.integers(1, classes, len(y))) % classes if classes else rng.permutation(y)
    return np.where(rng.random(len(y)) < share, wrong, y)


def _execute(problem: Problem, job: Job) -> Result:
    fit, rows = job.fit, problem.rows
    if fit.probe == "predict":
        return _predict_new(problem, fit)
    prepared = _recent.prepared(problem, fit.part)
    training, test = prepared.training, prepared.test
    started = time.perf_counter()
    model = _blend(problem, job, prepared) if job.inputs else _train(problem, fit, training)
    if fit.probe == "importance":
        facts = measure_importance(model, training, problem, test)
        return Result(time.perf_counter() - started, len(training), np.empty(0), facts=facts)
    y, detailed = rows.y[test], fit.is_outer or fit.probe == "members"
    outputs, curve, votes = None, {}, []
    watched = member_rows(len(test), problem.splits.count)
    for step in model.unfold(prepared.x, SIZES) if detailed else ():
        if step.member is not None:
            votes.append(answers(step.member[watched]))
        if step.combined is not None:
            outputs = _compact(step.combined)
            curve[step.size] = score(y, outputs[: len(test)], problem.rows.positive)
    outputs = _compact(model.predict(prepared.x)) if outputs is None else outputs
    result = Result(time.perf_counter() - started, len(training), outputs[: len(test)])
    if fit.part.inner >= 0:
        return result
    return replace(
        result,
        scores=score(y, result.outputs, problem.rows.positive),
        jackknife=_jackknife(problem, fit.part, y, result.outputs) if fit.is_outer else np.empty(0),
        train_outputs=outputs[len(test) :],
        train_scores=score(training.y[prepared.shown], outputs[len(test) :], problem.rows.positive),
        sizes=np.array(list(curve), np.intp),
        size_scores=np.array(list(curve.values())),
        votes=np.array(votes, np.uint8 if rows.classes else float),
        facts=_facts(model, problem, training) if detailed else {},
    )


def _jackknife(problem: Problem, part: Part, y: Array, outputs: Outputs) -> Array:
    slices = problem.splits.slices(part)
    scores = np.full((SLICES, len(metrics_for(problem.rows.classes))), np.nan)
    for place in range(slices.max() + 1) if slices.max() > 0 else ():
        scores[place] = score(y[slices != place], outputs[slices != place], problem.rows.positive)
    # A slice that holds a fold's only row of a class hides how much the score owes to that row.
    return np.where(np.isnan(scores[: slices.max() + 1]).any(axis=0), np.nan, scores)


def _compact(outputs: Outputs) -> Outputs:
    """Scores are taken from the stored precision, so that every view of a study agrees."""
    if not np.isfinite(outputs).all():
        raise InputError("Its answers were not finite numbers. Check the table for extremely large values.")
    return outputs.astype(np.float32 if outputs.shape[1] > 1 else float)


def _train(problem: Problem, fit: Fit, training: Training) -> Model:
    spare = problem.splits.spare(fit.part) if problem.rows.classes and gives_scores(fit.method) else ()
    return fit_method(fit.method, training, problem.rows.take(np.asarray(spare)) if len(spare) else None)


@dataclass(frozen=True, eq=False)
class _Stored(Model):
    result: Result

    def predict(self, x: Features) -> Outputs:
        return np.concatenate([self.result.outputs, self.result.train_outputs], dtype=float)


def _blend(problem: Problem, job: Job, prepared: _Prepared) -> Model:
    method, part, _ = job.fit
    pieces = []
    for inner in problem.splits.inner(part) if needs_lesson(method) else ():
        held = problem.splits.test(inner)
        ours = np.isin(held, prepared.train)
        outputs = np.array([job.inputs[Fit(base, inner)].outputs[ours] for base in method.bases])
        pieces.append((outputs, np.searchsorted(prepared.train, held[ours])))
    blend = learn_blend(method, gather(pieces, len(method.bases), prepared.training), prepared.training)
    return Combined([_Stored(job.inputs[Fit(base, part)]) for base in method.bases], blend)


def _facts(model: Model, problem: Problem, training: Training) -> dict[str, Array]:
    facts = dict(model.facts())
    rows, outputs = facts.pop("oob_rows", None), facts.pop("oob_outputs", None)
    # Out-of-bag rows are fair only where no other row of their group, or of a later time, was in the bag.
    independent = not problem.rows.ordered and np.bincount(training.source.units).max() == 1
    if rows is not None and outputs is not None and len(rows) and independent:
        facts["oob_scores"] = score(training.y[rows], outputs, problem.rows.positive)
    return facts


def _predict_new(problem: Problem, fit: Fit) -> Result:
    assert problem.new is not None
    started, training = time.perf_counter(), problem.rows.prepare(problem.splits.seed)
    outputs = fit_method(fit.method, training).predict(training.encoder.encode(problem.new))
    return Result(time.perf_counter() - started, len(training), outputs)
