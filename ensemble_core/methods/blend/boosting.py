"""Gradient boosting that finds its own number of rounds, and suits its trees to the table."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import log
from typing import Any

import numpy as np

from ensemble_core.arrays import Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.size import output_count
from ensemble_core.data.training import Training
from ensemble_core.methods import native
from ensemble_core.methods.ensembles.gradient import Staged, score_histogram, score_lightgbm
from ensemble_core.methods.path import Path
from ensemble_core.methods.scaling import TargetScale
from ensemble_core.methods.spec import Method, Setting, Sketch, Spec
from ensemble_core.methods.stopping import fit_stopped

_GROWTH = 1.3
"""Each step has this many times the rounds of the one before. The first has 1 / the learning rate."""
_MOST_STEPS = 20
_USUAL_RATE = 0.1
_LOWEST_RATE = 0.05
_ROWS_FOR_A_LOWER_RATE = 2_000
"""Beyond this, smaller steps repay their time. The rate halves for eight times the rows."""
_HIGHEST_RATE = 0.3
_AFFORDABLE_CELLS = 4e9
"""Cells that one fit may visit at the usual rate, over all its trees: some ten seconds."""
_ROWS_WORTH_A_TREE = 2_000
"""However few the rows, a tree takes as long as visiting this many."""
_FEWEST_ROUNDS = 60
_USUAL_DISTANCE = 60
"""Rounds times the rate, by which most tables have stopped. Where that is unaffordable the rate is raised."""
_COLUMNS_PER_TREE = 150
_LEAST_COLUMN_SHARE = 0.1
_ROWS_FOR_FINE_BINS = 5_000
_MOST_HISTOGRAM_TREES = 600
"""Or one a row, before they are halved. On clear classes, scikit-learn's would go on gaining a trifle for long."""


@dataclass(frozen=True)
class Effort:
    """The trees for a table of some size."""

    rate: float
    steps: int
    leaves: int
    min_leaf: int
    column_share: float
    """Of the columns, for each tree."""
    bins: int

    @classmethod
    def of(cls, method: Method, rows: float, columns: int, classes: int) -> Effort:
        rows = max(rows, 1)
        column_share = float(np.clip(_COLUMNS_PER_TREE / columns, _LEAST_COLUMN_SHARE, 1))
        cells = (rows + _ROWS_WORTH_A_TREE) * columns * column_share * (classes if classes > 2 else 1)
        rounds = max(_AFFORDABLE_CELLS / cells, _FEWEST_ROUNDS)
        wanted_rate = np.clip(_USUAL_RATE * (_ROWS_FOR_A_LOWER_RATE / rows) ** (1 / 3), _LOWEST_RATE, _USUAL_RATE)
        rate = float(np.clip(_USUAL_DISTANCE / rounds, wanted_rate, _HIGHEST_RATE))
        return cls(
            rate=min(rate * method["pace"], _HIGHEST_RATE),
            steps=min(int(log(rounds * rate, _GROWTH)) + 1, _MOST_STEPS),
            leaves=max(round(method["tree_size"] * np.clip(rows**0.5 / 2.5, 6, 128)), 2),
            min_leaf=int(np.clip(rows**0.5 / 4, 2, 20)),
            column_share=column_share,
            bins=63 if column_share < 1 else 127 if rows < _ROWS_FOR_FINE_BINS else 255,
        )

    def rounds(self, step: float) -> int:
        return max(round(_GROWTH**step / self.rate), 1)


class _Rounds(Path):
    patience = 2
    tolerance = 0.005
    head_start = 0.5

    def __init__(self, method: Method, training: Training) -> None:
        self.classes = training.classes
        self.scale = TargetScale.of(training)
        if training.classes:
            self.seen, self.target = np.unique(training.y, return_inverse=True)
        else:
            self.seen = np.empty(0)
            self.target = self.scale.apply(training.y)
        self.effort = Effort.of(method, len(training), training.x.values.shape[1], len(self.seen))
        self.steps = self.effort.steps

    @abstractmethod
    def model(self, step: float) -> Staged: ...


class _LightGBM(_Rounds):
    def __init__(self, method: Method, training: Training) -> None:
        super().__init__(method, training)
        lightgbm = native.load("lightgbm")
        effort = self.effort
        options: dict[str, Any] = {
            "objective": "binary" if self.classes else "l2",
            "learning_rate": effort.rate,
            "num_leaves": effort.leaves,
            "min_data_in_leaf": effort.min_leaf,
            "max_bin": effort.bins,
            "feature_fraction": effort.column_share,
            "feature_fraction_bynode": method["column_share"],
            "extra_trees": method["random_cuts"],
            "bagging_fraction": method["row_share"],
            "bagging_freq": 1,
            "lambda_l2": method["penalty"],
            # The defaults for bins and categories suppose thousands of rows.
            "min_data_in_bin": 1,
            "min_data_per_group": 10,
            "max_cat_to_onehot": 8,
            "force_col_wise": True,  # or it would choose a layout by timing both
            "seed": training.random_state,
            "num_threads": 1,
            "verbose": -1,
        }
        if len(self.seen) > 2:
            options |= {"objective": "multiclass", "num_class": len(self.seen)}
        categories = np.flatnonzero(training.x.columns.levels).tolist()
        rows = lightgbm.Dataset(
            training.x.values, self.target, weight=training.weights, categorical_feature=categories, params=options
        )
        self._booster = lightgbm.Booster(options, rows)
        self._kept = [0]
        """After each round, how many it has kept: one that finds no split is dropped."""

    def model(self, step: float) -> Staged:
        scorer = partial(score_lightgbm, self._booster)
        return Staged(scorer, self._grow(step), self.classes, self.seen, self.scale, view="values")

    def outputs(self, x: Features) -> Iterator[Outputs]:
        scores = score_lightgbm(self._booster, x.values, map(self._grow, range(self.steps)))
        return map(self.model(0).outputs, scores)

    def _grow(self, step: float) -> int:
        rounds = self.effort.rounds(step)
        while len(self._kept) <= rounds:
            self._booster.update()
            self._kept.append(self._booster.current_iteration())
        return self._kept[rounds]


class _Histogram(_Rounds):
    """Without LightGBM. Its trees take several times as long, so it takes half as many, at up to twice the rate."""

    def __init__(self, method: Method, training: Training) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        super().__init__(method, training)
        self._training = training
        trees = max(_MOST_HISTOGRAM_TREES, len(training))
        most_rounds = max(trees / output_count(len(self.seen)), _FEWEST_ROUNDS)
        self.steps = int(np.clip(log(most_rounds * self.effort.rate, _GROWTH) + 1, 1, self.steps))
        self._estimator = (HistGradientBoostingClassifier if self.classes else HistGradientBoostingRegressor)(
            learning_rate=min(2 * self.effort.rate, _HIGHEST_RATE),
            max_leaf_nodes=self.effort.leaves,
            min_samples_leaf=self.effort.min_leaf,
            max_bins=self.effort.bins,
            max_features=method["column_share"] * self.effort.column_share,
            l2_regularization=method["penalty"],
            early_stopping=False,
            warm_start=True,
            random_state=training.random_state,
        )

    def model(self, step: float) -> Staged:
        estimator = self._estimator
        rounds = max(self.effort.rounds(step) // 2, 1)
        if rounds > getattr(estimator, "n_iter_", 0):
            estimator.max_iter = rounds
            estimator.fit(self._training.x.for_trees, self.target, self._training.weights)
        stages = estimator.staged_decision_function if self.classes else estimator.staged_predict
        return Staged(partial(score_histogram, stages), rounds, self.classes, self.seen, self.scale)


def _path(method: Method, training: Training) -> Path:
    return (_LightGBM if native.load("lightgbm") else _Histogram)(method, training)


def _seconds(method: Method, rows: float, columns: int, classes: int) -> float:
    """Longer tables go on gaining for more rounds."""
    effort = Effort.of(method, rows, columns, classes)
    rounds = min(effort.rounds(effort.steps - 1), 1.1 * rows**0.3 / effort.rate)
    seen = columns * effort.column_share
    tree = 3e-5 + rows * (4e-8 + 3e-9 * seen) + effort.leaves * (5e-6 + 7e-9 * seen * effort.bins)
    return float(0.005 + 2e-7 * rows * columns + rounds * tree * (classes if classes > 2 else 1))


AUTO_BOOST = Spec(
    "auto_boost",
    "Self-stopping boosting",
    "Gradient boosting that sizes its trees to the table, splits categories as they are, and stops adding rounds "
    "when held-out rows stop gaining.",
    fit_stopped,
    (
        Setting("tree_size", "Tree size", 1.0, "Leaves, as a multiple of the number that suits the rows.", 0.05, 10),
        Setting("pace", "Pace", 1.0, "The learning rate, as a multiple of the usual one. Lower is slower.", 0.1, 3),
        Setting(
            "column_share", "Columns per split", 0.6, "The share of columns that a question chooses from.", 0.05, 1
        ),
        Setting("row_share", "Rows per tree", 0.8, "The share of rows that a tree sees. It needs LightGBM.", 0.1, 1),
        Setting("penalty", "Penalty", 1.0, "A higher penalty holds back leaves that rest on few rows.", 0.01, 1000),
        Setting("random_cuts", "Random cut points", False, "Gives smoother answers. It needs LightGBM."),
    ),
    role="ensemble",
    idea="serial",
    built_on="tree",
    seconds=_seconds,
    path=_path,
    sketch=Sketch("mistakes", "Trees are added until they stop helping", "Added up"),
)
