"""What a fit produces."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features


class Step(NamedTuple):
    """An ensemble after one more member or stage."""

    size: int
    member: Outputs | None
    """What that member says alone. None for a stage of gradient boosting, which is only a correction."""
    combined: Outputs | None
    """What the ensemble so far says. None unless this size was asked for or is the last."""


class Model(ABC):
    @abstractmethod
    def predict(self, x: Features) -> Outputs:
        """One column for each class of the task, seen in training or not, summing to 1; or one number."""

    def unfold(self, x: Features, sizes: Collection[int]) -> Iterator[Step]:
        """The ensemble as it grows, one member's outputs in memory at a time. Nothing for a single model."""
        return iter(())

    def facts(self) -> dict[str, Array]:
        """What else the charts may use, such as the members' "weights"."""
        return {}


@dataclass(frozen=True, eq=False)
class Constant(Model):
    output: Array

    def predict(self, x: Features) -> Outputs:
        return np.tile(self.output, (len(x), 1))


class Ensemble(Model):
    """A model whose prediction is its last step."""

    def predict(self, x: Features) -> Outputs:
        outputs = None
        for step in self.unfold(x, ()):
            outputs = step.combined
        assert outputs is not None
        return outputs


@dataclass(frozen=True, eq=False)
class Committee(Ensemble):
    """The mean of the members' outputs."""

    members: Sequence[Model]
    known: dict[str, Array] = field(default_factory=dict)

    def unfold(self, x: Features, sizes: Collection[int]) -> Iterator[Step]:
        total: Array | float = 0.0
        for size, member in enumerate(self.members, 1):
            outputs = member.predict(x)
            total = total + outputs
            wanted = size in sizes or size == len(self.members)
            yield Step(size, outputs, np.asarray(total / size) if wanted else None)

    def facts(self) -> dict[str, Array]:
        return self.known


def softmax(scores: Array) -> Outputs:
    shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True))


def normalise(shares: Array) -> Outputs:
    """Rows scaled to sum to 1. A row of zeros becomes even."""
    shares = np.where(shares.sum(axis=-1, keepdims=True) > 0, shares, 1.0)
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True))
