"""CatBoost (Prokhorenkova et al. 2018), from its own library, which is an optional extra."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.training import Training
from ensemble_core.errors import InputError
from ensemble_core.methods import native
from ensemble_core.methods.ensembles.gradient import Dataset, Scorer, boost
from ensemble_core.methods.model import Constant, Model
from ensemble_core.methods.spec import Cost, Method, Setting, Sketch, Spec, members_setting


def _fit(method: Method, training: Training) -> Model:
    if native.load("catboost") is None:
        problem = CATBOOST.missing or "The CatBoost library could not be loaded. Install it again."
        raise InputError(f"{problem} Gradient boosting (gbdt) is similar and works without it.")
    if not np.ptp(training.x.for_trees[training.row_weights > 0], axis=0).any():  # the library refuses such rows
        return Constant(np.average(training.targets, axis=0, weights=training.row_weights))
    return boost(_train, method, training)


def _train(method: Method, data: Dataset) -> Scorer:
    options = {
        "loss_function": {0: "RMSE", 2: "Logloss"}.get(data.classes, "MultiClass"),
        "iterations": method["members"],
        "depth": method["max_depth"],
        "random_seed": data.seed,
        "thread_count": 1,
        "logging_level": "Silent",
        "allow_writing_files": False,  # or it would leave a folder of logs wherever it runs
    }
    if method["learning_rate"]:
        options["learning_rate"] = method["learning_rate"]
    booster = native.load("catboost").CatBoost(options)
    booster.fit(data.matrix, data.target, sample_weight=data.weights)
    return partial(_score, booster)


def _score(booster: Any, matrix: Array, sizes: Sequence[int]) -> Iterator[Array]:
    return (booster.predict(matrix, "RawFormulaVal", ntree_end=size, thread_count=1) for size in sizes)


CATBOOST = Spec(
    "catboost",
    "CatBoost",
    "Gradient boosting with symmetric trees, which resist noise, from the optional CatBoost library.",
    _fit,
    (
        members_setting(300, "How many rounds of correction are run."),
        Setting(
            "max_depth",
            "Greatest depth",
            6,
            "How many questions a tree asks in a row. Deeper trees find finer patterns, and more noise.",
            1,
            12,
            grid=(2, 4, 6, 8),
        ),
        Setting(
            "learning_rate",
            "Learning rate",
            0.0,
            "How much of each correction is applied. Automatic lets CatBoost choose, by the rows and the rounds.",
            0,
            1,
            grid=(0.01, 0.03, 0.1, 0.3),
            zero="automatic",
        ),
    ),
    role="ensemble",
    idea="serial",
    built_on="tree",
    cost=Cost(0.0004, 2e-8, per_class=1, per_bin=2e-10),
    extra="catboost",
    sketch=Sketch("mistakes", "Each symmetric tree fixes errors", "Added up"),
)
