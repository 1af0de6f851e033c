"""Stored outputs that a combination may learn from, paired with the held-out rows that it may then be scored on.

Other folds' held-out outputs will not do for learning: they come from models that trained on this fold.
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
from ensemble_core.methods.combiners.families import join_inner_folds
from ensemble_core.methods.combining import OutOfFold
from ensemble_core.methods.spec import Method


class CombinerSplit(NamedTuple):
    out_of_fold: OutOfFold
    """The members' outputs to learn from."""
    training: Training
    """The rows that those are drawn from, without their columns."""
    scored: Array | slice
    """Positions among the fold's held-out rows."""


def stored_outputs(study: Study, members: Sequence[Method], part: Part) -> Array:
    """[member, row, output]"""
    return np.array([study.results[Fit(member, part)].outputs for member in members], float)


def inner_fits(study: Study, members: Sequence[Method]) -> list[Fit]:
    """The members on inner folds of the training rows, which a combiner on the leaderboard learns from."""
    parts = (inner for part in study.splits.outer(study.design.repeats) for inner in study.splits.inner(part))
    return [Fit(member, part) for part in dict.fromkeys(parts) for member in members]


def combiner_splits(study: Study, members: Sequence[Method], part: Part, learns: bool = True) -> list[CombinerSplit]:
    """They cover the fold's held-out rows once."""
    if not learns:
        return [_from_inner_folds(study, members, part, [])]
    if study.has(inner_fits(study, members)):
        return [_from_inner_folds(study, members, part, study.splits.inner(part))]
    return list(_from_other_slices(study, members, part))


def _from_inner_folds(
    study: Study, members: Sequence[Method], part: Part, inner_parts: Sequence[Part]
) -> CombinerSplit:
    train = study.splits.train(part)
    places = np.full(len(study.task.y), -1)
    places[train] = np.arange(len(train))
    pieces = []
    for inner in inner_parts:
        held = places[study.splits.test(inner)]
        ours = np.flatnonzero(held >= 0)
        pieces.append((stored_outputs(study, members, inner).take(ours, axis=1), held[ours]))
    training = _without_columns(study, train)
    return CombinerSplit(join_inner_folds(pieces, len(members), training), training, slice(None))


def _from_other_slices(study: Study, members: Sequence[Method], part: Part) -> Iterator[CombinerSplit]:
    """Each slice of the held-out rows learns from the others or, by time, from the earlier ones."""
    splits = study.splits
    outputs = stored_outputs(study, members, part)
    slices = splits.slices(part)
    for place in np.unique(slices):
        others = np.flatnonzero(slices < place if splits.ordered else slices != place)
        pieces = [(outputs.take(others, axis=1), np.arange(len(others)))]
        training = _without_columns(study, splits.test(part)[others] if len(others) else splits.train(part))
        yield CombinerSplit(join_inner_folds(pieces, len(members), training), training, np.flatnonzero(slices == place))


def _without_columns(study: Study, rows: Array) -> Training:
    blank = replace(rows_of(study.task), raw=np.zeros((len(study.task.y), 1)), levels=np.zeros(1, np.intp), texts={})
    return blank.take(rows).prepare(study.splits.seed)
