"""What the views of an ensemble's members share."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from ensemble_core.methods.spec import Method
from ensemble_core.metrics import defined_mean
from ensemble_core.views.options import OneOf, one_method
from ensemble_core.views.view import View

COUNTS_CLASSES = "The vote counts the members' classes; a method that averages probabilities can differ from it."
_SIZES = (1, 3, 5, 9, 15, 25, 51, 151, 501)
"""Odd, since a tie between two classes would make a curve zigzag."""


def growing_sizes(members: int) -> list[int]:
    """The numbers of members at which a curve has a point."""
    return [*(size for size in _SIZES if size < members), members]


def mean_over_folds[Terms: Any](folds: Sequence[Terms]) -> Terms:
    """Field by field, of dataclasses of numbers. A fold in which a field is undefined does not count for it."""
    means = defined_mean(np.array([astuple(fold) for fold in folds]), 0)
    return type(folds[0])(*means.tolist())  # type: ignore[no-any-return]


def one_ensemble(key: str, among: Callable[[View], Sequence[Method]], lacking: str) -> OneOf[Method]:
    """An option whose default is a parallel ensemble, such as a forest, where the theory is plainest to see."""

    def parallel(view: View) -> str | None:
        return next((method.id for method in among(view) if method.spec.idea == "parallel"), None)

    return one_method("Ensemble", key, among, usual=parallel, lacking=lacking)
