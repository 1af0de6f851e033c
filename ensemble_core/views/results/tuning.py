"""Tuning within a time budget, and what it chose."""

import math

import numpy as np

from ensemble_core.analysis.scores import fit_seconds
from ensemble_core.engine.study import Study
from ensemble_core.methods.ensembles.tuning import TUNED, TUNING_FOLDS
from ensemble_core.methods.ids import as_base
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric

_MOST_TRIALS = 60
_SLACK = 2.0
"""Other settings can be slower than the measured ones."""


def tuning_id(study: Study, method: Method, metric: Metric, seconds: float) -> str:
    """The id of the method, tuned as far as these seconds of workers' time allow; empty if they allow nothing.

    The budget becomes a number of trials, so that the study can be repeated. The clock is only a backstop.
    """
    fits = study.outer_fits(method)
    one_fit = float(np.median([fit_seconds(study, fit) for fit in fits]))
    per_fold = seconds / len(fits)
    trials = min(int((per_fold - one_fit) / (_SLACK * (TUNING_FOLDS - 1) * one_fit)), _MOST_TRIALS)
    if trials < 2:
        return ""
    limits = f"@trials={trials}@seconds={math.ceil(per_fold - one_fit)}"
    return f"{TUNED.name}:{as_base(method.id)}@metric={metric.name}{limits}"


def chosen_settings(study: Study, method: Method) -> list[str]:
    """In words, for each fold."""
    return ["; ".join(result.facts.get("tuned", ())) for result in study.outer_results(method)[: study.design.folds]]
