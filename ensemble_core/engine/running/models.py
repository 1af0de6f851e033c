"""A fit's model: trained on its rows or, for a combiner, made from its bases' stored outputs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.splits import Part
from ensemble_core.engine.fits import Fit, FitResult, Job, Problem
from ensemble_core.engine.running.prepared import PreparedRows, add_label_noise
from ensemble_core.methods.blend.portfolio import train_blend
from ensemble_core.methods.combiners.families import Combined, fit_combiner, join_inner_folds
from ensemble_core.methods.fitting import fit_method, gives_scores
from ensemble_core.methods.model import Model
from ensemble_core.methods.spec import Method
from ensemble_core.methods.stopping import InnerOutputs, Stop, joined, walk


def model_for(problem: Problem, job: Job, rows: PreparedRows) -> Model:
    """The fit's model, made with whatever stored fits it needs."""
    method = job.fit.method
    if job.fit.combines_stored:
        return _combine_stored(problem, job, rows)
    if method.spec.path:
        stop = Stop.of(_stored_inner_outputs(problem, job, rows, method), rows.training)
        return stop.fit(method, rows.training)
    if method.spec.learn and job.fit.part.inner < 0:  # a probe that needs the members themselves
        found = [_stored_inner_outputs(problem, job, rows, base) for base in method.bases]
        return train_blend(method, rows.training, found)
    return _train(problem, job.fit, rows)


def _train(problem: Problem, fit: Fit, rows: PreparedRows) -> Model:
    """A method that gives only scores learns its probabilities from the rows that a share leaves unused."""
    if problem.rows.classes and gives_scores(fit.method):
        spare = problem.splits.spare(fit.part)
        if len(spare):
            return fit_method(fit.method, rows.training, problem.rows.take(spare))
    return fit_method(fit.method, rows.training)


def _combine_stored(problem: Problem, job: Job, rows: PreparedRows) -> Model:
    """The combiner, learned from its bases' out-of-fold predictions. No base is fitted again."""
    method, part, _ = job.fit
    out_of_fold = [
        (np.array([job.inputs[Fit(base, inner)].outputs[ours] for base in method.bases]), positions)
        for inner, ours, positions in _inner_rows(problem, job.fit, rows)
    ]
    combiner = fit_combiner(method, join_inner_folds(out_of_fold, len(method.bases), rows.training), rows.training)
    return Combined([_Stored(job.inputs[Fit(base, part)]) for base in method.bases], combiner)


def walk_inner(problem: Problem, fit: Fit, rows: PreparedRows) -> tuple[Outputs, Array]:
    """An inner fit of a learner that stops early. Each of a pair's folds is answered without the other's labels."""
    folds = problem.splits.folds(fit.part.repeat)[rows.test] == fit.part.fold
    y = problem.rows.y[rows.test]
    if fit.part.noise:  # these are training rows of the outer fit, so clean labels would flatter it
        for side in (folds, ~folds):
            y[side] = add_label_noise(y[side], problem.rows.classes, fit.part.noise / 100, rows.training.rng())
    return walk(fit.method, rows.training, rows.x, y, folds)


def _stored_inner_outputs(problem: Problem, job: Job, rows: PreparedRows, method: Method) -> InnerOutputs:
    """Of the job's own method, or of one of its bases."""
    pieces = []
    for inner, ours, positions in _inner_rows(problem, job.fit, rows):
        result = job.inputs[Fit(method, inner)]
        steps = result.facts["steps"][ours] if method.spec.path else np.zeros(len(positions))
        pieces.append(InnerOutputs(positions, result.outputs[ours], steps))
    return joined(pieces, rows.training)


def _inner_rows(problem: Problem, fit: Fit, rows: PreparedRows) -> Iterator[tuple[Part, Array, Array]]:
    """Each inner part, which of its held-out rows the fit may learn from, and their places in the fit's rows."""
    for inner in fit.inner_parts(problem.splits):
        held_out = problem.splits.test(inner)
        ours = np.isin(held_out, rows.train)
        yield inner, ours, np.searchsorted(rows.train, held_out[ours])


@dataclass(frozen=True, eq=False)
class _Stored(Model):
    """Stands in for a base's model, for the one set of rows that it is asked about: `PreparedRows.x`."""

    result: FitResult

    def predict(self, x: Features) -> Outputs:
        return np.concatenate([self.result.outputs, self.result.train_outputs], dtype=float)
