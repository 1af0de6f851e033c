"""Families whose members differ in their columns, their starting point or their targets."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.model import Committee, Ensemble, Model, Step, softmax
from ensemble_core.methods.spec import Method, Setting, Sketch, Spec, members_setting
from ensemble_core.methods.trees.members import member_fitter


@dataclass(frozen=True, eq=False)
class OnColumns(Model):
    """A member that sees only some of the columns."""

    model: Model
    columns: Array

    def predict(self, x: Features) -> Outputs:
        return self.model.predict(x.select(self.columns))


def _fit_subspace(method: Method, training: Training) -> Model:
    rng = training.rng()
    width = training.x.values.shape[1]
    fit = member_fitter(method.base)
    members = []
    for _ in range(method["members"]):
        columns = np.sort(rng.choice(width, max(1, round(method["column_share"] * width)), replace=False))
        members.append(OnColumns(fit(training.member(rng).select(columns)), columns))
    return Committee(members)


def _nearby(method: Method, rng: np.random.Generator) -> Method:
    """The method with each setting that is on its grid moved at most one step along it."""
    for setting in method.offered:
        if method.value(setting.name) in setting.grid:
            place = setting.grid.index(method.value(setting.name))
            near = setting.grid[max(place - 1, 0) : place + 2]
            method = method.set(**{setting.name: near[rng.integers(len(near))]})
    return method


def _fit_restarts(method: Method, training: Training) -> Model:
    rng = training.rng()
    bases = [_nearby(method.base, rng) if method["vary_settings"] else method.base for _ in range(method["members"])]
    return Committee([member_fitter(base)(training.member(rng)) for base in bases])


def _fit_flipping(method: Method, training: Training) -> Model:
    rng = training.rng()
    y = training.y
    rate = method["flip_rate"]
    members = []
    fit = member_fitter(method.base)
    for _ in range(method["members"]):
        if training.classes:  # drawing from the labels themselves keeps a rare class from being swamped
            changed = np.where(rng.random(len(y)) < rate, rng.choice(y, len(y)), y)
        else:
            changed = y + rng.normal(0, rate * y.std(), len(y))
        members.append(fit(training.member(rng).retarget(changed, training.classes)))
    return Committee(members)


@dataclass(frozen=True, eq=False)
class CodeBook(Ensemble):
    """Error-correcting output codes (Dietterich and Bakiri 1995)."""

    members: Sequence[Model]
    codes: Array
    """[member, class]: the side of the member's split that the class is on."""
    seen: Array

    def unfold(self, x: Features, sizes: Collection[int]) -> Iterator[Step]:
        agreement = np.tile(np.where(self.seen, 0.0, -np.inf), (len(x), 1))
        for size, (member, code) in enumerate(zip(self.members, self.codes, strict=True), 1):
            agreement += member.predict(x)[:, code]
            wanted = size in sizes or size == len(self.members)
            yield Step(size, None, softmax(agreement / size) if wanted else None)


def _fit_output_codes(method: Method, training: Training) -> Model:
    rng = training.rng()
    seen = np.bincount(training.y, minlength=training.classes) > 0
    codes = np.zeros((method["members"], training.classes), np.intp)
    present = int(seen.sum())
    for code in codes:
        code[seen] = rng.permutation(present) < rng.integers(max(1, present // 3), present // 2 + 1)
    fit = member_fitter(method.base)
    members = [fit(training.member(rng).retarget(code[training.y], 2)) for code in codes]
    return CodeBook(members, codes, seen)


SUBSPACE = Spec(
    "subspace",
    "Random subspace",
    "Each member sees all the rows but only some of the columns; their answers are averaged.",
    _fit_subspace,
    (
        members_setting(),
        Setting(
            "column_share",
            "Share of columns",
            0.5,
            "The share of the columns that each member sees. Fewer makes members weaker but more different.",
            0.01,
            1,
            grid=(0.1, 0.25, 0.5, 0.75, 1.0),
        ),
    ),
    role="family",
    idea="parallel",
    sketch=Sketch("columns", "Each gets random columns", "Averaged"),
    voters=True,
)
RESTARTS = Spec(
    "restarts",
    "Restarts",
    "Each member sees the same data but starts from other random weights and slightly other settings. "
    "Over a neural network or an ELM, this is the classic network ensemble.",
    _fit_restarts,
    (
        members_setting(),
        Setting("vary_settings", "Vary the settings", True, "Also nudge each member's settings up or down a step."),
    ),
    role="family",
    idea="parallel",
    sketch=Sketch("all", "Same data, another random start", "Averaged"),
    voters=True,
)
FLIPPING = Spec(
    "flipping",
    "Output flipping",
    "Each member sees some answers changed at random, so members err differently; their answers are averaged.",
    _fit_flipping,
    (
        members_setting(),
        Setting(
            "flip_rate",
            "Amount of change",
            0.3,
            "The share of labels redrawn at random or, for numbers, the noise as a share of the target's spread.",
            0,
            0.9,
            grid=(0.7, 0.5, 0.3, 0.15, 0.05),
        ),
    ),
    role="family",
    idea="parallel",
    sketch=Sketch("changed target", "Each gets a few answers changed", "Averaged"),
    gives_scores=True,
    voters=True,
)
OUTPUT_CODES = Spec(
    "output_codes",
    "Output codes",
    "Each member learns one random two-way split of the classes; the class that fits their answers best wins. "
    "It needs three or more classes to do better than its base.",
    _fit_output_codes,
    (members_setting(),),
    role="family",
    idea="parallel",
    sketch=Sketch("changed target", "Each splits the classes in two its own way", "Best match wins"),
    regression=False,
    gives_scores=True,
)
