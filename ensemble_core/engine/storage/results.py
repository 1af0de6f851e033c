"""A fit's result as named arrays, and back, whichever metrics there were when it was stored."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.engine.fits import Fit, FitResult, jackknife
from ensemble_core.engine.study import Study
from ensemble_core.metrics import score

_OWN = ("outputs", "scores", "jackknife", "train_outputs", "train_scores", "sizes", "size_scores", "votes")
_FACT = "facts."
_BY_METRIC = ("scores", "jackknife", "train_scores", "size_scores", "facts.oob_scores", "facts.changes")
"""Their last axis runs over the metrics."""


def arrays_of(result: FitResult) -> dict[str, Array]:
    """Whatever the fit measured."""
    own = {name: array for name in _OWN if (array := getattr(result, name)).shape != (0,)}
    return own | {_FACT + name: array for name, array in result.facts.items()}


def restore_result(
    study: Study, fit: Fit, bare: FitResult, arrays: Mapping[str, Array], metrics: Sequence[str]
) -> FitResult:
    """`bare` with its arrays, whose scores were stored for these metrics. ValueError if they are not the fit's.

    A metric that came later is worked out from the held-out outputs. Where those do not tell, it is undefined.
    """
    wanted = [metric.name for metric in study.metrics]
    named = {name: _by_name(a, metrics, wanted) if name in _BY_METRIC else a for name, a in arrays.items()}
    own: dict[str, Any] = {name: named[name] for name in _OWN if name in named}
    facts = {name.removeprefix(_FACT): array for name, array in named.items() if name.startswith(_FACT)}
    result = replace(bare, **own, facts=facts)
    if fit.is_outer:
        _check_outer(study, fit, result)
    if result.scores.size and not set(wanted) <= set(metrics):
        result = _rescored(study, fit, result)
    return result


def _by_name(scores: Array, stored: Sequence[str], wanted: Sequence[str]) -> Array:
    if scores.shape[-1] != len(stored):
        raise ValueError("the scores do not match their names")
    if list(stored) == list(wanted):
        return scores
    undefined = np.full(scores.shape[:-1], np.nan)
    return np.stack([scores[..., stored.index(name)] if name in stored else undefined for name in wanted], axis=-1)


def _check_outer(study: Study, fit: Fit, result: FitResult) -> None:
    shape = (len(study.splits.test(fit.part)), len(study.task.classes) or 1)
    if result.outputs.shape != shape or result.scores.shape != (len(study.metrics),) or result.jackknife.ndim != 2:
        raise ValueError("a result does not match its fold")


def _rescored(study: Study, fit: Fit, result: FitResult) -> FitResult:
    y = study.task.y[study.splits.test(fit.part)]
    positive = study.task.positive
    result = replace(result, scores=score(y, result.outputs, positive))
    if fit.is_outer:
        result = replace(result, jackknife=jackknife(y, result.outputs, positive, study.splits.slices(fit.part)))
    return result
