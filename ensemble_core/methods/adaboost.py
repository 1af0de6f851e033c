"""AdaBoost: SAMME for classes (Zhu et al. 2009) and AdaBoost.R2 for numbers (Drucker 1997)."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.fitting import fit_member
from ensemble_core.methods.model import Ensemble, Model, Step, softmax
from ensemble_core.methods.spec import Cost, Method, Setting, Spec, members_setting
from ensemble_core.methods.trees import TREE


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
    rng, count = training.rng(), len(training)
    start = training.row_weights / training.row_weights.sum()
    present = len(np.unique(training.y[start > 0])) if training.classes else 2
    base, shares = _weakened(method.base, present if training.classes else 0), start
    members, weights, errors, effective_rows, total = [], [], [], [], np.zeros(count)
    for _ in range(method["members"]):
        member = fit_member(base, training.member(rng, shares * count))
        losses = _losses(member.predict(training.x), training, shares, method["loss"])
        error = float(shares @ losses)
        bounded = min(error, 1 - 1e-9) if error > 1e-12 else 0.5 / (count + 1)
        weight = method["learning_rate"] * np.log((present - 1) * (1 - bounded) / bounded)
        members.append(member)
        weights.append(max(weight, 1e-9))
        errors.append(error)
        effective_rows.append(1 / (shares @ shares))
        total += shares
        if error <= 1e-12 or weight <= 1e-9:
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


def _weakened(base: Method, classes: int) -> Method:
    """An unlimited tree makes no mistakes to learn from, while a small one cannot tell many classes apart."""
    if base.spec != TREE or base.chosen:
        return base
    return base.set(min_leaf=3, max_leaves=min(8 * (classes - 1) ** 2, 100_000) if classes else 0)


def _losses(outputs: Outputs, training: Training, shares: Array, loss: str) -> Array:
    """Each row's loss, from 0 to 1."""
    if training.classes:
        return np.asarray(outputs.argmax(axis=1) != training.y, float)
    misses = np.abs(outputs[:, 0] - training.y) * (shares > 0)
    misses /= misses.max() or 1.0
    return np.asarray({"linear": misses, "square": misses**2, "exponential": -np.expm1(-misses)}[loss])


ADABOOST = Spec(
    "adaboost",
    "AdaBoost",
    "Trains members one after another, each paying most attention to the rows that the earlier ones got wrong.",
    _fit,
    (
        members_setting(help="How many rounds are run; each adds one member."),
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
    gives_scores=True,
    voters=True,
    cost=Cost(0.0001, 0.0),
)
