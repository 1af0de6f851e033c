"""Stored outputs that a combination may learn from, paired with the held-out rows that it may then be scored on.

Other folds' held-out outputs will not do as a lesson: they come from models that trained on this fold.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.splits import Part
from ensemble_core.data.training import Training
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import Study, rows_of
from ensemble_core.methods.combiners.families import gather
from ensemble_core.methods.combiners.rules import Lesson
from ensemble_core.methods.spec import Method


class Sitting(NamedTuple):
    lesson: Lesson
    training: Training
    """The rows that the lesson is drawn from, without their columns."""
    scored: Array | slice
    """Positions among the fold's held-out rows."""


def stored_outputs(study: Study, members: Sequence[Method], part: Part) -> Array:
    """[member, row, output]"""
    return np.array([study.results[Fit(member, part)].outputs for member in members], float)


def inner_fits(study: Study, members: Sequence[Method]) -> list[Fit]:
    """The rehearsals within the training rows, which a combiner on the leaderboard learns from."""
    parts = (inner for part in study.splits.outer(study.design.repeats) for inner in study.splits.inner(part))
    return [Fit(member, part) for part in dict.fromkeys(parts) for member in members]


def sittings(study: Study, members: Sequence[Method], part: Part, learns: bool = True) -> Iterator[Sitting]:
    """They cover the fold's held-out rows once. Without rehearsals, each slice learns from the fold's other slices."""
    splits = study.splits
    if not learns or study.has(inner_fits(study, members)):
        train = splits.train(part)
        training, pieces = _without_columns(study, train), []
        places = np.full(len(study.task.y), -1)
        places[train] = np.arange(len(train))
        for inner in splits.inner(part) if learns else ():
            held = places[splits.test(inner)]
            ours = np.flatnonzero(held >= 0)
            pieces.append((stored_outputs(study, members, inner).take(ours, axis=1), held[ours]))
        yield Sitting(gather(pieces, len(members), training), training, slice(None))
        return
    outputs, test, slices = stored_outputs(study, members, part), splits.test(part), splits.slices(part)
    for place in np.unique(slices):
        taught = np.flatnonzero(slices < place if splits.ordered else slices != place)
        pieces = [(outputs.take(taught, axis=1), np.arange(len(taught)))]
        training = _without_columns(study, test[taught] if len(taught) else splits.train(part))
        yield Sitting(gather(pieces, len(members), training), training, np.flatnonzero(slices == place))


def _without_columns(study: Study, rows: Array) -> Training:
    blank = replace(rows_of(study.task), raw=np.zeros((len(study.task.y), 1)), levels=np.zeros(1, np.intp), texts={})
    return blank.take(rows).prepare(study.splits.seed)
