"""AdaBoost: SAMME for classes (Zhu et al. 2009) and AdaBoost.R2 for numbers (Drucker 1997)."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from math import log, log2

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.model import Ensemble, Model, Step, softmax
from ensemble_core.methods.spec import Method, Setting, Sketch, Spec, members_setting
from ensemble_core.methods.trees.members import member_fitter, shape_of
from ensemble_core.methods.trees.nodes import Shape

_NEGLIGIBLE = 1e-12
_DEPTH_FOR_TWO_CLASSES = 3
_DEPTH_PER_DOUBLING = 3
"""Of the other classes that each must be told from."""
_FEWEST_IN_A_LEAF = 3
"""So that a deep tree still makes some mistakes."""


@dataclass(frozen=True, eq=False)
class Boosted(Ensemble):
    """A weighted vote on labels, or the weighted median of numbers."""

    members: Sequence[Model]
    weights: Array
    classes: int
    history: dict[str, Array]

    def unfold(self, x: Features, sizes: Collection[int]) -> Iterator[Step]:
        tally = np.zeros((len(x), self.classes or len(self.members)))
        rows = np.arange(len(x))
        for size, (member, weight) in enumerate(zip(self.members, self.weights, strict=True), 1):
            outputs = member.predict(x)
            if self.classes:
                tally[rows, outputs.argmax(axis=1)] += weight
            else:
                tally[:, size - 1] = outputs[:, 0]
            wanted = size in sizes or size == len(self.members)
            yield Step(size, outputs, self._combine(tally, self.weights[:size]) if wanted else None)

    def facts(self) -> dict[str, Array]:
        return {"weights": self.weights, **self.history}

    def _combine(self, tally: Array, weights: Array) -> Outputs:
        if self.classes:
            return softmax(tally / weights.sum())
        order = np.argsort(tally[:, : len(weights)], axis=1)
        middle = (np.cumsum(weights[order], axis=1) >= weights.sum() / 2).argmax(axis=1, keepdims=True)
        return np.take_along_axis(tally, np.take_along_axis(order, middle, axis=1), axis=1)


def _fit(method: Method, training: Training) -> Model:
    """A member that is flawless, or no better than chance, leaves nothing to reweight.

    Boosting then restarts from a bootstrap sample (Breiman 1998), where stopping would leave one member.
    """
    rng = training.rng()
    count = len(training)
    shares = start = training.row_weights / training.row_weights.sum()
    present = len(np.unique(training.y[start > 0])) if training.classes else 0
    fit = member_fitter(_weakened(method.base, present))
    members = []
    weights = []
    errors = []
    effective_rows = []
    total = np.zeros(count)
    for _ in range(method["members"]):
        attention = shares * count if training.classes else rng.multinomial(count, shares).astype(float)
        member = fit(training.member(rng, attention))
        losses = _losses(member.predict(training.x), training, shares, method["loss"])
        error = float(shares @ losses)
        weight = method["learning_rate"] * _vote_weight(error, present, count)
        members.append(member)
        weights.append(max(weight, _NEGLIGIBLE))
        errors.append(error)
        effective_rows.append(1 / (shares @ shares))
        total += shares
        if min(error, weight) <= _NEGLIGIBLE:
            shares = rng.multinomial(count, start) / count
        else:
            shares = shares * np.exp(weight * (losses - 1))
            shares /= shares.sum()
    history = {
        "round_errors": np.array(errors),
        "effective_rows": np.array(effective_rows),
        "row_weights": total / total.mean(),
    }
    return Boosted(members, np.array(weights), training.classes, history)


def _vote_weight(error: float, classes: int, rows: int) -> float:
    """A member's weight in the vote. A flawless one counts as if it had missed half a row."""
    error = min(error, 1 - _NEGLIGIBLE) if error > _NEGLIGIBLE else 0.5 / (rows + 1)
    return log((1 - error) / error * max(classes - 1, 1))


def _weakened(base: Method, classes: int) -> Method | Shape:
    """An unlimited tree makes no mistakes to learn from, while a small one cannot tell many classes apart.

    For numbers it stays whole: it misses the rows left out of its resample. One that could not give a far target
    a leaf of its own would miss that row in every round, until the members learned from little else.
    """
    shape = shape_of(base)
    if shape is None or shape.max_depth or shape.max_leaves or not classes:
        return base
    if classes == 2:
        return replace(shape, max_depth=_DEPTH_FOR_TWO_CLASSES)
    depth = round(_DEPTH_FOR_TWO_CLASSES + _DEPTH_PER_DOUBLING * log2(classes - 1))
    return replace(shape, max_depth=depth, min_leaf=max(shape.min_leaf, _FEWEST_IN_A_LEAF))


def _losses(outputs: Outputs, training: Training, shares: Array, loss: str) -> Array:
    """Each row's loss, from 0 to 1."""
    if training.classes:
        return np.asarray(outputs.argmax(axis=1) != training.y, float)
    misses = np.where(shares > 0, np.abs(outputs[:, 0] - training.y), 0.0)
    misses /= misses.max() or 1.0
    return np.asarray({"linear": misses, "square": misses**2, "exponential": -np.expm1(-misses)}[loss])


ADABOOST = Spec(
    "adaboost",
    "AdaBoost",
    "Trains members one after another, each attending most to the rows that the earlier ones got wrong.",
    _fit,
    (
        members_setting(
            help="How many rounds are run; each adds one member. For classes, a tree without a limit is given "
            "one here: depth 3 for two, and deeper for more."
        ),
        Setting(
            "learning_rate",
            "Learning rate",
            1.0,
            "How strongly each round shifts attention to the mistakes. Lower is gentler on wrong labels.",
            0.001,
            2,
            grid=(0.03, 0.1, 0.3, 1.0),
        ),
        Setting(
            "loss",
            "Loss, for a number",
            "linear",
            "How a miss is counted when predicting a number. Square attends most to the largest misses; "
            "exponential is the least swayed by outliers.",
            choices=("linear", "square", "exponential"),
        ),
    ),
    role="family",
    idea="serial",
    sketch=Sketch("mistakes", "Missed rows count more for the next", "Weighted vote"),
    gives_scores=True,
    voters=True,
)
