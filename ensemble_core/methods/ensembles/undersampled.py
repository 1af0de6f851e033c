"""Balanced bagging for a rare class. Over AdaBoost it is EasyEnsemble (Liu, Wu and Zhou 2009).

Its outputs are for classes that are equally common, which is how it finds more of the rare one. The probabilities
that a user is given are corrected to the true shares, as any method's are: see `analysis.calibration`.
"""

from dataclasses import replace

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.training import Training
from ensemble_core.methods.model import Committee, Model
from ensemble_core.methods.spec import Cost, Method, Sketch, Spec, members_setting
from ensemble_core.methods.trees.members import member_fitter

_FEWEST_ROWS = 10
"""Of each class that has as many. A stray class of one row would otherwise leave nothing to learn from."""
_CLEARLY_RARE = 2
"""Unless some class is this many times commoner, samples without replacement would all be much the same."""


def balanced_sample(training: Training, rng: np.random.Generator) -> Array:
    """The rarest class's rows, and as many of each other class. Row weights are the chances of being drawn."""
    weights = training.row_weights
    counted = np.flatnonzero(weights)
    classes = [counted[training.y[counted] == code] for code in np.unique(training.y[counted])]
    size = max(min(map(len, classes)), _FEWEST_ROWS)
    bootstrap = max(map(len, classes)) < _CLEARLY_RARE * size
    drawn = [rng.choice(rows, min(size, len(rows)), bootstrap, weights[rows] / weights[rows].sum()) for rows in classes]
    return np.sort(np.concatenate(drawn))


def _fit(method: Method, training: Training) -> Model:
    rng = training.rng()
    fit = member_fitter(method.base)
    samples = (training.member(rng).take(balanced_sample(training, rng)) for _ in range(method["members"]))
    return Committee([fit(replace(sample, weights=None)) for sample in samples])


UNDERSAMPLED = Spec(
    "undersampled",
    "Balanced bagging",
    "Each member sees the rows of the rarest class and equally few of the others, so it finds more of the rare ones.",
    _fit,
    (members_setting(),),
    role="family",
    idea="parallel",
    sketch=Sketch("rows", "Each gets equally many of every class", "Averaged"),
    regression=False,
    voters=True,
    cost=Cost(row_share=0.4),
)
