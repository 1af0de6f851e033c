"""Gradient boosting (Friedman 2001): each stage corrects what the stages before it still get wrong."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.errors import InputError
from ensemble_core.methods.model import Model, Step, softmax
from ensemble_core.methods.spec import Cost, Method, Setting, Spec, members_setting


@dataclass(frozen=True, eq=False)
class Staged(Model):
    booster: Any
    rounds: int
    seen: Array
    classes: int
    centre: float
    scale: float

    def predict(self, x: Features) -> Outputs:
        return self._after(x, self.rounds)

    def unfold(self, x: Features, sizes: Collection[int]) -> Iterator[Step]:
        for size in range(1, self.rounds + 1):
            yield Step(size, None, self._after(x, size) if size in sizes or size == self.rounds else None)

    def _after(self, x: Features, size: int) -> Outputs:
        scores = (
            self.booster.inplace_predict(x.for_trees, (0, size), "margin").reshape(len(x), -1).astype(float)
        )
        if not self.classes:
            return np.asarray(scores * self.scale + self.centre)
        outputs = np.zeros((len(x), self.classes))
        outputs[:, self.seen] = softmax(np.pad(scores, ((0, 0), (len(self.seen) - scores.shape[1], 0))))
        return outputs


def _boost(method: Method, training: Training, **options: Any) -> Model:
    try:
        import xgboost
    except Exception as error:
        raise InputError("XGBoost could not be loaded. On macOS, run: brew install libomp") from error
    kept = training.row_weights > 0
    y = training.y[kept]
    seen, codes = np.unique(y, return_inverse=True)
    centre, scale = float(y.mean()), float(y.std()) or 1.0
    if not training.classes:
        losses = {"squared": "squarederror", "absolute": "absoluteerror", "huber": "pseudohubererror"}
        options["objective"] = "reg:" + losses[method["loss"]]
    elif len(seen) == 2:
        options["objective"] = "binary:logistic"
    else:
        options |= {"objective": "multi:softprob", "num_class": len(seen)}
    label = codes if training.classes else (y - centre) / scale
    matrix = xgboost.DMatrix(training.x.for_trees[kept], label, weight=training.row_weights[kept], nthread=1)
    options |= {"eta": method["learning_rate"], "nthread": 1}
    booster = xgboost.train(options, matrix, method["members"])
    return Staged(booster, method["members"], seen, training.classes, centre, scale)


def _fit_gbdt(method: Method, training: Training) -> Model:
    return _boost(method, training, max_depth=0, max_leaves=method["max_leaves"], grow_policy="lossguide")


def _fit_xgboost(method: Method, training: Training) -> Model:
    return _boost(method, training, max_depth=method["max_depth"])


def _learning_rate(default: float) -> Setting:
    help = "How much of each correction is applied. Lower is steadier, but needs more rounds."
    return Setting(
        "learning_rate", "Learning rate", default, help, 0.001, 1, grid=(0.01, 0.03, 0.1, 0.3, 1.0)
    )


_ROUNDS = members_setting(help="How many rounds of correction are run.")
_LOSS = Setting(
    "loss",
    "Loss, for a number",
    "squared",
    "How a miss is counted when predicting a number. Absolute and huber are less swayed by outliers.",
    choices=("squared", "absolute", "huber"),
)

GBDT = Spec(
    "gbdt",
    "Gradient boosting",
    "Adds small trees one after another, each correcting the errors that remain (GBDT).",
    _fit_gbdt,
    (
        _ROUNDS,
        Setting(
            "max_leaves",
            "Most leaves",
            31,
            "How detailed each correction may be. More leaves find finer patterns, and more noise.",
            2,
            4096,
            grid=(2, 4, 8, 16, 31, 64),
        ),
        _learning_rate(0.1),
        _LOSS,
    ),
    role="ensemble",
    idea="serial",
    built_on="tree",
    cost=Cost(0.0002, 1e-8, per_class=True),
)
XGBOOST = Spec(
    "xgboost",
    "XGBoost",
    "Gradient boosting with a penalty on large corrections, from the XGBoost library.",
    _fit_xgboost,
    (
        _ROUNDS,
        Setting(
            "max_depth",
            "Greatest depth",
            6,
            "How many questions each tree may ask in a row. Deeper trees find finer patterns, and more noise.",
            1,
            20,
            grid=(1, 2, 3, 4, 6, 9),
        ),
        _learning_rate(0.3),
        _LOSS,
    ),
    role="ensemble",
    idea="serial",
    built_on="tree",
    cost=Cost(0.0002, 1e-8, per_class=True),
)
