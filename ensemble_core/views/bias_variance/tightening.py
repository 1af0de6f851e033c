"""The further fits that would narrow the ranges of bias and variance."""

from typing import NamedTuple

from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import curve_fits, fitted_repeats
from ensemble_core.engine.study import Study
from ensemble_core.views.bias_variance.error import MOST_REPEATS, half_fits

MORE_REPEATS = 2
"""Fewer at a time would not narrow the intervals visibly."""


class Tightening(NamedTuple):
    about: str
    fits: tuple[Fit, ...]


def tightening(study: Study, most_repeats: int) -> Tightening | None:
    """The folds that a long table did without, or else the rows dealt again. None if neither can be had."""
    done = {method: repeats for method in study.scored if (repeats := fitted_repeats(study, method)) is not None}
    if not done or study.splits.ordered:
        return None
    if 0 in done.values():
        about = "This table is long, so only some folds were used. The rest narrow the ranges."
        return Tightening(about, tuple(curve_fits(study, tuple(done), 1)))
    repeats = min(done.values()) + MORE_REPEATS
    if repeats > min(MOST_REPEATS, most_repeats):
        return None
    about = f"Repeating the test on {repeats} shuffles of the rows narrows the ranges somewhat."
    return Tightening(about, tuple(half_fits(study, repeats)))
