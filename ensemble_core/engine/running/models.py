"""A fit's model: trained on its rows or, for a combiner, made from its bases' stored outputs."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Outputs
from ensemble_core.data.features import Features
from ensemble_core.engine.fits import Fit, Job, Problem, Result
from ensemble_core.engine.running.prepared import PreparedRows
from ensemble_core.methods.combiners.families import Combined, gather, learn_blend, needs_lesson
from ensemble_core.methods.fitting import fit_method, gives_scores
from ensemble_core.methods.model import Model


def train(problem: Problem, fit: Fit, rows: PreparedRows) -> Model:
    """A method that gives only scores learns its probabilities from the rows that a share leaves unused."""
    if problem.rows.classes and gives_scores(fit.method):
        spare = problem.splits.spare(fit.part)
        if len(spare):
            return fit_method(fit.method, rows.training, problem.rows.take(spare))
    return fit_method(fit.method, rows.training)


def combine_stored(problem: Problem, job: Job, rows: PreparedRows) -> Model:
    """The combiner, learned from its bases' out-of-fold predictions. No base is fitted again."""
    method, part, _ = job.fit
    out_of_fold = []
    for inner in problem.splits.inner(part) if needs_lesson(method) else ():
        held_out = problem.splits.test(inner)
        ours = np.isin(held_out, rows.train)
        outputs = np.array([job.inputs[Fit(base, inner)].outputs[ours] for base in method.bases])
        out_of_fold.append((outputs, np.searchsorted(rows.train, held_out[ours])))
    blend = learn_blend(method, gather(out_of_fold, len(method.bases), rows.training), rows.training)
    return Combined([_Stored(job.inputs[Fit(base, part)]) for base in method.bases], blend)


@dataclass(frozen=True, eq=False)
class _Stored(Model):
    """Stands in for a base's model, for the one set of rows that it is asked about: `PreparedRows.x`."""

    result: Result

    def predict(self, x: Features) -> Outputs:
        return np.concatenate([self.result.outputs, self.result.train_outputs], dtype=float)
