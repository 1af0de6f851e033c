"""The baseline, and the learners that come straight from scikit-learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.size import output_count
from ensemble_core.data.training import Training
from ensemble_core.methods.adapter import adapt
from ensemble_core.methods.model import Constant, Model, softmax
from ensemble_core.methods.spec import Cost, Method, Setting, Spec

_MOST_NEWTON_WEIGHTS = 100
_MOST_NEWTON_PRODUCTS = 2e7
"""Within these, Newton's few, costly steps are quicker than L-BFGS."""
_MOST_KD_TREE_COLUMNS = 8
"""In more, a tree rules out so few rows that comparing with all is quicker."""


def _penalty(default: float, grid: tuple[float, ...]) -> Setting:
    help = "Regularisation. A higher penalty gives a smoother, simpler model that follows noise less."
    return Setting("penalty", "Penalty", default, help, 1e-6, 1e6, grid=grid)


def _fit_baseline(method: Method, training: Training) -> Model:
    """Class weights are ignored, or it would no longer name the most common class."""
    return Constant(training.targets.mean(axis=0))


def _fit_linear(method: Method, training: Training) -> Model:
    from sklearn.linear_model import LogisticRegression, Ridge

    if not training.classes:
        return adapt(Ridge(alpha=method["penalty"]), training)
    weights = training.x.scaled.shape[1] * output_count(training.classes)
    small = weights <= _MOST_NEWTON_WEIGHTS and len(training) * weights**2 <= _MOST_NEWTON_PRODUCTS
    solver = "newton-cholesky" if small else "lbfgs"
    return adapt(LogisticRegression(alpha=method["penalty"], solver=solver, max_iter=500), training)


def _fit_knn(method: Method, training: Training) -> Model:
    from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

    estimator = KNeighborsClassifier if training.classes else KNeighborsRegressor
    search = "kd_tree" if training.x.scaled.shape[1] <= _MOST_KD_TREE_COLUMNS else "brute"
    return adapt(estimator(min(method["neighbours"], len(training)), algorithm=search), training)


def _fit_svm(method: Method, training: Training) -> Model:
    from sklearn.svm import SVC, SVR

    return adapt((SVC if training.classes else SVR)(C=1 / method["penalty"]), training)


def _fit_neural_net(method: Method, training: Training) -> Model:
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    estimator = (MLPClassifier if training.classes else MLPRegressor)(
        hidden_layer_sizes=(method["units"],),
        alpha=method["penalty"],
        solver="lbfgs",
        max_iter=method["steps"],
        random_state=training.random_state,
    )
    return adapt(estimator, training)


@dataclass(frozen=True, eq=False)
class NaiveBayes(Model):
    """A bell curve for each number and counts for each category. A bell curve on 0/1 columns would misjudge."""

    prior: Array
    varying: Array
    numbers: Any
    categories: Any

    def predict(self, x: Features) -> Outputs:
        seen = self.prior > 0
        logs = np.full((len(x), len(seen)), -np.inf)
        logs[:, seen] = log_prior = np.log(self.prior[seen])
        if self.numbers:
            logs[:, seen] += self.numbers.predict_joint_log_proba(x.scaled[:, self.varying]) - log_prior
        if self.categories:
            logs[:, seen] += self.categories.predict_joint_log_proba(_category_codes(x)) - log_prior
        return softmax(logs)


def _category_codes(x: Features) -> Array:
    return np.asarray(np.nan_to_num(x.values[:, x.columns.levels > 0] + 1).astype(np.intp))


def _fit_naive_bayes(method: Method, training: Training) -> Model:
    from sklearn.naive_bayes import CategoricalNB, GaussianNB

    if training.weights is not None:
        training = training.take(np.flatnonzero(training.weights))
    x = training.x
    y = training.y
    weights = training.weights
    varying = np.flatnonzero(np.ptp(x.scaled[:, : x.numbers], axis=0))
    levels = x.columns.levels[x.columns.levels > 0]
    numbers = categories = None
    if len(varying):
        numbers = GaussianNB(var_smoothing=method["smoothing"]).fit(x.scaled[:, varying], y, weights)
    if len(levels):
        categories = CategoricalNB(min_categories=levels + 1).fit(_category_codes(x), y, weights)
    prior = np.bincount(y, weights, training.classes)
    return NaiveBayes(prior / prior.sum(), varying, numbers, categories)


BASELINE = Spec(
    "baseline",
    "Baseline (guessing)",
    "Ignores every column and always gives the most common class, or the average. Anything useful must beat it.",
    _fit_baseline,
    cost=Cost(0.0005, 2e-8),
)
LINEAR = Spec(
    "linear",
    "Linear model",
    "Adds up the columns, each with a weight: logistic regression for classes, ridge regression for numbers.",
    _fit_linear,
    (_penalty(1.0, (10000.0, 1000.0, 100.0, 10.0, 1.0, 0.1, 0.01)),),
    cost=Cost(0.0025, 6e-8, per_class=0.2),
)
KNN = Spec(
    "knn",
    "Nearest neighbours",
    "Finds the most similar training rows and gives their answer (k-NN).",
    _fit_knn,
    (
        Setting(
            "neighbours",
            "Neighbours",
            5,
            "How many similar rows are asked. More gives smoother answers.",
            1,
            1000,
            grid=(101, 51, 25, 11, 5, 3, 1),
        ),
    ),
    takes_weights=False,
    cost=Cost(0.002, 1e-7, per_pair=5e-11),
)
NAIVE_BAYES = Spec(
    "naive_bayes",
    "Naive Bayes",
    "Weighs the evidence of each column as if the columns had nothing to do with each other.",
    _fit_naive_bayes,
    (
        Setting(
            "smoothing",
            "Smoothing",
            1e-9,
            "Widens each number's bell curve. More makes the model less sure of itself.",
            1e-12,
            100,
            grid=(10.0, 1.0, 0.1, 0.01, 1e-4, 1e-9),
        ),
    ),
    regression=False,
    cost=Cost(0.002, 6e-8, per_class=0.02),
)
SVM = Spec(
    "svm",
    "Support vector machine",
    "Draws a curved boundary with the widest possible gap around it (SVM). Slow on large tables.",
    _fit_svm,
    (_penalty(1.0, (100.0, 10.0, 1.0, 0.1, 0.01)),),
    gives_scores=True,
    cost=Cost(0.004, 3e-7, per_pair=1.5e-9, per_class=0.05),
)
NEURAL_NET = Spec(
    "neural_net",
    "Neural network",
    "One layer of hidden units that learn their own combinations of the columns.",
    _fit_neural_net,
    (
        _penalty(3.0, (100.0, 30.0, 10.0, 3.0, 1.0, 0.1, 0.01)),
        Setting(
            "units",
            "Hidden units",
            32,
            "More units can learn more intricate patterns.",
            1,
            512,
            grid=(2, 8, 32, 64),
        ),
        Setting("steps", "Training steps", 100, "How long the network is trained.", 1, 2000),
    ),
    cost=Cost(0.04, 3e-6, per_class=0.01),
)
