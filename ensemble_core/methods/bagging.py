"""Bagging (Breiman 1996): each member learns from its own bootstrap sample of the rows."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.fitting import fit_member
from ensemble_core.methods.model import Committee, Model
from ensemble_core.methods.spec import Cost, Method, Spec, members_setting

_OUT_OF_BAG_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Bagged(Committee):
    rows: Array = field(kw_only=True)
    x: Features = field(kw_only=True)
    unseen: Array = field(kw_only=True)

    def facts(self) -> dict[str, Array]:
        votes = self.unseen.sum(axis=0)
        judged = votes > 0
        total = sum(m.predict(self.x) * u[:, None] for m, u in zip(self.members, self.unseen, strict=True))
        return {"oob_rows": self.rows[judged], "oob_outputs": np.asarray(total)[judged] / votes[judged, None]}


def bag(fit: Callable[[Training], Model], training: Training, size: int) -> Model:
    rng, count = training.rng(), len(training)
    chances = training.row_weights / training.row_weights.sum()
    rows = np.sort(rng.permutation(count)[:_OUT_OF_BAG_ROWS])
    members, unseen = [], []
    for _ in range(size):
        counts = rng.multinomial(count, chances).astype(float)
        members.append(fit(training.member(rng, counts)))
        unseen.append(counts[rows] == 0)
    return Bagged(members, rows=rows, x=training.x.take(rows), unseen=np.array(unseen))


def _fit(method: Method, training: Training) -> Model:
    return bag(lambda sample: fit_member(method.base, sample), training, method["members"])


BAGGING = Spec(
    "bagging",
    "Bagging",
    "Trains each member on its own random resample of the rows and averages them, which steadies "
    "an unsteady learner.",
    _fit,
    (members_setting(),),
    role="family",
    idea="parallel",
    voters=True,
    cost=Cost(0.0001, 0.0),
)
