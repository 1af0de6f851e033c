"""Bagging (Breiman 1996): each member learns from its own bootstrap sample of the rows."""

from dataclasses import dataclass, field

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.model import Committee, Model
from ensemble_core.methods.spec import Method, Sketch, Spec, members_setting
from ensemble_core.methods.trees import onedal
from ensemble_core.methods.trees.members import member_fitter, shape_of
from ensemble_core.methods.trees.nodes import Shape

_OUT_OF_BAG_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Bagged(Committee):
    """A committee that keeps a few training rows, and which members did not see each, for out-of-bag outputs."""

    rows: Array = field(kw_only=True)
    x: Features = field(kw_only=True)
    unseen: Array = field(kw_only=True)

    def facts(self) -> dict[str, Array]:
        votes = self.unseen.sum(axis=0)
        judged = votes > 0
        total = sum(m.predict(self.x) * u[:, None] for m, u in zip(self.members, self.unseen, strict=True))
        return {"oob_rows": self.rows[judged], "oob_outputs": np.asarray(total)[judged] / votes[judged, None]}


def bag(base: Method | Shape, training: Training, size: int) -> Model:
    """Row weights are the chances of being drawn."""
    rng = training.rng()
    count = len(training)
    watched = np.sort(rng.permutation(count)[:_OUT_OF_BAG_ROWS])
    if isinstance(base, Shape) and onedal.can_bag(base, training, size):
        return onedal.bag(base, training, size, watched)
    fit = member_fitter(base)
    chances = training.row_weights / training.row_weights.sum()
    members = []
    unseen = []
    for _ in range(size):
        counts = rng.multinomial(count, chances).astype(float)
        members.append(fit(training.member(rng, counts)))
        unseen.append(counts[watched] == 0)
    return Bagged(members, rows=watched, x=training.x.take(watched), unseen=np.array(unseen))


def _fit(method: Method, training: Training) -> Model:
    return bag(shape_of(method.base) or method.base, training, method["members"])


BAGGING = Spec(
    "bagging",
    "Bagging",
    "Trains each member on its own random resample of the rows and averages them, which steadies an unsteady learner.",
    _fit,
    (members_setting(),),
    role="family",
    idea="parallel",
    sketch=Sketch("rows", "Each gets random rows", "Averaged"),
    voters=True,
)
