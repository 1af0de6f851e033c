"""A fit, what it needs and what is kept of it. Workers import this, so it knows nothing of tables."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from ensemble_core.arrays import Array, Outputs, evenly_spaced
from ensemble_core.data.splits import SLICES, Part, Splits
from ensemble_core.data.training import Rows
from ensemble_core.methods.combiners.families import needs_out_of_fold
from ensemble_core.methods.spec import Method
from ensemble_core.methods.stopping import folds_wanted
from ensemble_core.metrics import class_count, metrics_for, score

MOST_MEMBER_ROWS = 10_000
"""Each member's answers are kept for this many rows, over all the folds."""
MOST_TRAINING_ROWS = 1_000
"""The training score of a fit is measured on this many of its rows."""
PRECISE_ROWS = 2_400
"""An accuracy that rests on this many rows is within 0.02, and a squared error within 6%, 19 times in 20."""
SCORED_SIZES = frozenset((1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000, 1500))
"""The numbers of members at which an ensemble is scored: about evenly spread on a log axis."""

Probe = Literal["", "members", "importance"]


class Fit(NamedTuple):
    """A method on one part's rows."""

    method: Method
    part: Part
    probe: Probe = ""
    """Something more to measure than usual."""

    @property
    def digest(self) -> str:
        """A name for it on disk, which a change of defaults leaves alone."""
        described = json.dumps([_in_full(self.method), [int(number) for number in self.part], self.probe])
        return hashlib.sha256(described.encode()).hexdigest()

    @property
    def is_outer(self) -> bool:
        return self.part == Part(*self.part[:2]) and not self.probe

    @property
    def is_for_score(self) -> bool:
        return self.part.share == 1 and not self.part.noise and not self.probe

    @property
    def combines_stored(self) -> bool:
        """A combiner that is made from its bases' stored outputs."""
        return self.method.spec.role == "combiner" and self.probe in ("", "members") and self.part.inner < 0

    def inner_parts(self, splits: Splits) -> list[Part]:
        """The parts whose held-out outputs it learns from.

        Where a few are enough, each fold takes its neighbours, which take it in turn, so that they share their fits.
        """
        spec = self.method.spec
        fold = self.part.fold
        if not (spec.path or spec.learn):
            return splits.inner(self.part) if needs_out_of_fold(self.method) else []
        parts = splits.inner(self.part)
        wanted = folds_wanted(splits.strata[splits.train(self.part)], len(parts))
        if not splits.pairs(self.part):
            return parts[::-1][:wanted]

        def remoteness(part: Part) -> tuple[bool, int]:
            other = part.inner if part.fold == fold else part.fold
            return other // 2 != fold // 2, min((other - fold) % splits.count, (fold - other) % splits.count)

        return sorted(parts, key=remoteness)[:wanted]

    def needs(self, splits: Splits) -> list[Fit]:
        """The fits that it reads: a combiner's bases, or the inner fits that tell a learner when to stop."""
        if self.combines_stored:
            return [Fit(base, part) for part in (self.part, *self.inner_parts(splits)) for base in self.method.bases]
        if self.method.spec.path and self.part.inner < 0:
            return [Fit(self.method, part) for part in self.inner_parts(splits)]
        if self.method.spec.learn and self.part.inner < 0:
            return [Fit(base, part) for part in self.inner_parts(splits) for base in self.method.bases]
        return []


def _in_full(method: Method) -> list[object]:
    return [method.spec.name, sorted(method.settings.items()), [_in_full(base) for base in method.bases]]


def _nothing() -> Array:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class FitResult:
    """Scores are in the order of `metrics_for`. What a fit does not measure is empty."""

    seconds: float
    rows: int
    outputs: Outputs
    """For `splits.test(part)`."""
    scores: Array = field(default_factory=_nothing)
    jackknife: Array = field(default_factory=_nothing)
    """[slice, metric], for an outer fit and for any of a long table: see `jackknife`."""
    train_outputs: Outputs = field(default_factory=_nothing)
    train_scores: Array = field(default_factory=_nothing)
    sizes: Array = field(default_factory=_nothing)
    size_scores: Array = field(default_factory=_nothing)
    """[size, metric]"""
    votes: Array = field(default_factory=_nothing)
    """[member, row]: each member's class or number, for `member_rows` of the held-out rows."""
    facts: dict[str, Array] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)
    """The versions of those that had loaded where it was fitted."""

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (self.outputs, self.train_outputs, self.votes, *self.facts.values()))


@dataclass(frozen=True, eq=False)
class Problem:
    """What every fit of a run shares. It travels once to each worker."""

    key: str
    rows: Rows
    splits: Splits
    sources: Array
    """For each feature, the number of the table column that it comes from."""


class Job(NamedTuple):
    """A fit, with the results of the fits that it needs."""

    fit: Fit
    inputs: dict[Fit, FitResult]


def member_rows(held_out: int, folds: int) -> Array:
    """The positions, among so many held-out rows, for which each member's answers are kept."""
    return evenly_spaced(held_out, MOST_MEMBER_ROWS // folds)


def jackknife(y: Array, outputs: Outputs, positive: int | None, slices: Array) -> Array:
    """[slice, metric]: the scores without each slice of a fold's held-out rows; NaN where slices ran out."""
    scores = np.full((SLICES, len(metrics_for(class_count(outputs)))), np.nan)
    count = slices.max() + 1
    if count > 1:
        for place in range(count):
            scores[place] = score(y[slices != place], outputs[slices != place], positive)
    # A slice that holds a fold's only row of a class hides how much the score owes to that row.
    return np.where(np.isnan(scores[:count]).any(axis=0), np.nan, scores)
