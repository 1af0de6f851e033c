"""Gradient boosting (Friedman 2001): each stage corrects what the stages before it still get wrong."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise
from typing import Any

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.errors import InputError
from ensemble_core.methods import native
from ensemble_core.methods.adapter import View
from ensemble_core.methods.model import Model, Step, softmax
from ensemble_core.methods.scaling import TargetScale
from ensemble_core.methods.spec import Cost, Method, Setting, Sketch, Spec, members_setting
from ensemble_core.methods.trees.members import MIN_LEAF

Scorer = Callable[[Array, Sequence[int]], Iterator[Array]]
"""A matrix's raw scores, log odds or a number, after each of a rising list of rounds."""

_USUAL_MIN_LEAF = 20
"""The default of both LightGBM and scikit-learn."""
_FEWEST_LEAVES = 10
"""However few the rows, a tree has room for this many leaves."""
_ROWS_FOR_USUAL_LEAF = 40
_ROWS_PER_CLASS_FOR_USUAL_LEAF = 5
"""To XGBoost a row weighs a quarter at most, and less among many classes."""
_ROBUST_LEAF_ROWS = 10
_SMALL_COLUMNS = 100
_SMALL_CELLS = 250_000

_XGBOOST_LOSSES: dict[str, dict[str, Any]] = {
    "squared": {"objective": "reg:squarederror"},
    "absolute": {"objective": "reg:absoluteerror"},
    "huber": {"objective": "reg:pseudohubererror", "huber_slope": 0.25, "base_score": 0},
}


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows as the libraries want them: classes numbered without gaps, or a standardised number."""

    matrix: Array
    target: Array
    weights: Array | None
    classes: int
    seed: int

    @property
    def min_leaf(self) -> int:
        """The usual least size of a leaf, lowered where it would stop a tree from splitting or isolating a class."""
        return int(np.clip(len(self.target) // max(_FEWEST_LEAVES, 2 * self.classes), 1, _USUAL_MIN_LEAF))


@dataclass(frozen=True, eq=False)
class Staged(Model):
    """A boosted model that can answer after any of its rounds."""

    scorer: Scorer
    rounds: int
    classes: int
    seen: Array
    scale: TargetScale
    view: View = "for_trees"

    def predict(self, x: Features) -> Outputs:
        return self.outputs(next(self.scorer(getattr(x, self.view), [self.rounds])))

    def unfold(self, x: Features, sizes: Collection[int]) -> Iterator[Step]:
        wanted = [size for size in range(1, self.rounds + 1) if size in sizes or size == self.rounds]
        scores = self.scorer(getattr(x, self.view), wanted)
        for size in range(1, self.rounds + 1):
            yield Step(size, None, self.outputs(next(scores)) if size in wanted else None)

    def outputs(self, scores: Array) -> Outputs:
        """From the scorer's raw scores."""
        scores = np.column_stack([scores]).astype(float)
        if not self.classes:
            return self.scale.undo(scores)
        outputs = np.zeros((len(scores), self.classes))
        outputs[:, self.seen] = softmax(np.hstack([0 * scores, scores]) if len(self.seen) == 2 else scores)
        return outputs


def boost(train: Callable[[Method, Dataset], Scorer], method: Method, training: Training) -> Model:
    """A number is scaled by its quartiles, so that outliers do not set the bend of a robust loss."""
    matrix, y, weights = training.with_weight(training.x.for_trees)
    scale = TargetScale.of(training, robust=True)
    seen, target = np.unique(y, return_inverse=True) if training.classes else (np.empty(0), scale.apply(y))
    scorer = train(method, Dataset(matrix, target, weights, len(seen), training.random_state))
    return Staged(scorer, method["members"], training.classes, seen, scale)


def _fit_gbdt(method: Method, training: Training) -> Model:
    """LightGBM and scikit-learn's histogram boosting are one algorithm; the first is the quicker."""
    return boost(_train_lightgbm if native.load("lightgbm") else _train_histogram, method, training)


def _fit_xgboost(method: Method, training: Training) -> Model:
    if native.load("xgboost") is None:
        raise InputError(
            "The XGBoost library could not be loaded. On macOS, run 'brew install libomp' and start again; "
            "elsewhere, reinstall Ensemble Lab. Gradient boosting (gbdt) is similar and works without it."
        )
    return boost(_train_xgboost, method, training)


def _train_histogram(method: Method, data: Dataset) -> Scorer:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    regressor = partial(HistGradientBoostingRegressor, loss=method["loss"] + "_error")
    estimator = (HistGradientBoostingClassifier if data.classes else regressor)(
        max_iter=method["members"],
        learning_rate=method["learning_rate"],
        max_leaf_nodes=method["max_leaves"],
        min_samples_leaf=method["min_leaf"] or data.min_leaf,
        early_stopping=False,
        random_state=data.seed,
    )
    estimator.fit(data.matrix, data.target, sample_weight=data.weights)
    stages = estimator.staged_decision_function if data.classes else estimator.staged_predict
    return partial(score_histogram, stages)


def score_histogram(stages: Callable[[Array], Iterator[Array]], matrix: Array, sizes: Sequence[int]) -> Iterator[Array]:
    """A `Scorer`, given scikit-learn's staged predictions."""
    return (scores for size, scores in enumerate(stages(matrix), 1) if size in sizes)


def _train_lightgbm(method: Method, data: Dataset) -> Scorer:
    lightgbm = native.load("lightgbm")
    classes = data.classes
    options = {
        "objective": "binary" if classes else {"squared": "l2", "absolute": "l1"}[method["loss"]],
        "learning_rate": method["learning_rate"],
        "num_leaves": method["max_leaves"],
        "min_data_in_leaf": method["min_leaf"] or data.min_leaf,
        "force_row_wise": True,  # or it would choose a layout by timing both
        "seed": data.seed,
        "num_threads": 1,
        "verbose": -1,
    }
    if not method["min_leaf"] and data.min_leaf < _USUAL_MIN_LEAF:
        options["min_data_in_bin"] = 1  # the usual three rows to a bin would blur the cuts
    if classes > 2:
        step = method["learning_rate"] * classes / (classes - 1)  # it shortens its steps by this factor
        options |= {"objective": "multiclass", "num_class": classes, "learning_rate": step}
    rows = lightgbm.Dataset(data.matrix, data.target, weight=data.weights)
    # Shedding the training buffers means rewriting the model as text, which takes a sixth of a small fit.
    small = data.matrix.size <= _SMALL_CELLS and data.matrix.shape[1] <= _SMALL_COLUMNS
    return partial(score_lightgbm, lightgbm.train(options, rows, method["members"], keep_training_booster=small))


def score_lightgbm(booster: Any, matrix: Array, sizes: Iterable[int]) -> Iterator[Array]:
    """A `Scorer` that reads `sizes` one at a time, so the booster may still be growing."""
    total: Array | float = 0.0
    for start, stop in pairwise(chain([0], sizes)):
        total = total + booster.predict(matrix, start, stop - start, raw_score=True, num_threads=1)
        yield np.asarray(total)


def _train_xgboost(method: Method, data: Dataset) -> Scorer:
    xgboost = native.load("xgboost")
    options = {"eta": method["learning_rate"], "max_depth": method["max_depth"], "nthread": 1}
    options |= {"objective": "binary:logistic"} if data.classes else _XGBOOST_LOSSES[method["loss"]]
    if data.classes > 2:
        options |= {"objective": "multi:softprob", "num_class": data.classes}
    options["min_child_weight"] = _min_child_weight(method, data)
    rows = xgboost.QuantileDMatrix(data.matrix, data.target, weight=data.weights, nthread=1)
    booster = xgboost.Booster(options, [rows])
    for stage in range(method["members"]):  # a sixth quicker than xgboost.train on a small table
        booster.update(rows, stage)
    return partial(_score_xgboost, booster.reset())


def _min_child_weight(method: Method, data: Dataset) -> float:
    """XGBoost's least weight of a leaf, lowered where the rows are too few to reach it on both sides of a cut.

    No loss is robust in a leaf that an outlier has to itself, so the robust ones ask for ten rows' worth.
    """
    if data.classes:
        usual = 1
        rows_needed = max(_ROWS_FOR_USUAL_LEAF, _ROWS_PER_CLASS_FOR_USUAL_LEAF * data.classes)
    elif method["loss"] == "squared":
        return 1
    else:
        usual = _ROBUST_LEAF_ROWS
        rows_needed = _FEWEST_LEAVES * _ROBUST_LEAF_ROWS
    return usual * min(len(data.target) / rows_needed, 1) ** 2


def _score_xgboost(booster: Any, matrix: Array, sizes: Sequence[int]) -> Iterator[Array]:
    return (booster.inplace_predict(matrix, iteration_range=(0, size), predict_type="margin") for size in sizes)


def _learning_rate(default: float) -> Setting:
    help = "How much of each correction is applied. Lower is steadier, but needs more rounds."
    return Setting("learning_rate", "Learning rate", default, help, 0.001, 1, grid=(0.01, 0.03, 0.1, 0.3, 1.0))


def _loss(*robust: str) -> Setting:
    help = "How a miss is counted when predicting a number. Squared is the most swayed by outliers."
    return Setting("loss", "Loss, for a number", "squared", help, choices=("squared", *robust))


_ROUNDS = members_setting(help="How many rounds of correction are run.")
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
        replace(
            MIN_LEAF,
            default=0,
            low=0,
            help=f"{MIN_LEAF.help} Automatic is {_USUAL_MIN_LEAF}, or fewer for a small table or small classes.",
            zero="automatic",
        ),
        _loss("absolute"),
    ),
    role="ensemble",
    idea="serial",
    built_on="tree",
    cost=Cost(0.00015, 2e-8, per_class=0.8, per_bin=1.5e-10),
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
            "How many questions a tree may ask in a row. Deeper trees find finer patterns, and more noise.",
            1,
            20,
            grid=(1, 2, 3, 4, 6, 9),
        ),
        _learning_rate(0.3),
        _loss("absolute", "huber"),
    ),
    role="ensemble",
    idea="serial",
    built_on="tree",
    cost=Cost(0.00015, 2e-8, per_class=0.4, per_bin=1e-10),
    sketch=Sketch("mistakes", "Each tree fixes errors, in cautious steps", "Added up"),
)
