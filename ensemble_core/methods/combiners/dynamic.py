"""Dynamic selection by KNORA-Union (Ko, Sabourin and Britto 2008): each row has its own weights for the members."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.combiners.selective import fit_and_validate
from ensemble_core.methods.model import Committee, Ensemble, Model, Step, normalise
from ensemble_core.methods.spec import Cost, Method, Setting, Sketch, Spec, members_setting
from ensemble_core.metrics import answers


@dataclass(frozen=True, eq=False)
class LocalVote(Ensemble):
    """A member has one vote for each nearby row that it got right. Where none has a vote, all count alike."""

    members: Sequence[Model]
    search: Any
    """Finds a row's neighbours among those that were set aside."""
    hits: Array
    """[member, row set aside]: the row's weight if the member got it right, or else 0."""

    def unfold(self, x: Features, sizes: Collection[int]) -> Iterator[Step]:
        neighbours = self.search.kneighbors(x.scaled, return_distance=False)
        weighted: Outputs | float = 0.0
        plain: Outputs | float = 0.0
        for size, (member, hits) in enumerate(zip(self.members, self.hits, strict=True), 1):
            outputs = member.predict(x)
            weighted = weighted + outputs * hits[neighbours].sum(axis=1, keepdims=True)
            plain = plain + outputs
            combined = None
            if size in sizes or size == len(self.members):
                combined = normalise(np.where(np.any(weighted, axis=1, keepdims=True), weighted, plain))
            yield Step(size, outputs, combined)


def _fit(method: Method, training: Training) -> Model:
    from sklearn.neighbors import NearestNeighbors

    members, judged = fit_and_validate(method.base, method["members"], training)
    if judged is None:
        return Committee(members)
    search = NearestNeighbors(n_neighbors=min(method["region"], len(judged.rows)), algorithm="brute")
    search.fit(training.x.take(judged.rows).scaled)
    hits = np.where(answers(judged.outputs) == judged.y, judged.weights, 0.0)
    return LocalVote(members, search, hits)


DYNAMIC = Spec(
    "dynamic",
    "Dynamic selection",
    "Trains members as bagging does, and for each row trusts those that did best on similar rows set aside (KNORA-U).",
    _fit,
    (
        members_setting(),
        Setting("region", "Similar rows", 7, "How many similar rows judge the members.", 1, 200, grid=(31, 15, 7, 3)),
    ),
    role="family",
    idea="hybrid",
    sketch=Sketch("rows", "Each gets random rows", "Best on similar rows"),
    regression=False,
    voters=True,
    cost=Cost(row_share=0.75),
)
