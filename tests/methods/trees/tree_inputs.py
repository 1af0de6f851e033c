import numpy as np
from sklearn.datasets import make_classification, make_friedman1

from ensemble_core.data.training import Rows
from ensemble_core.methods.ensembles.adaboost import ADABOOST
from ensemble_core.methods.ensembles.bagging import BAGGING
from ensemble_core.methods.ensembles.forests import EXTRA_TREES, RANDOM_FOREST
from ensemble_core.methods.ensembles.gradient import GBDT, XGBOOST
from ensemble_core.methods.spec import Method
from ensemble_core.methods.trees.members import TREE

tree = Method(TREE)
bagging, adaboost = Method(BAGGING, (tree,)), Method(ADABOOST, (tree,))
forest, extra_trees, gbdt, xgboost = map(Method, (RANDOM_FOREST, EXTRA_TREES, GBDT, XGBOOST))


def prepared(x, y, classes, seed=0):
    return Rows(x, np.zeros(x.shape[1], np.intp), y, classes, np.arange(len(y)), False, False).prepare(seed)


def problem(classes, rows=300, held_out=1000):
    """Training rows, and the features and targets of held-out ones. A column has under 256 values."""
    if classes:
        x, y = make_classification(rows + held_out, 8, n_informative=5, n_classes=classes, random_state=0)
    else:
        x, y = make_friedman1(rows + held_out, 8, noise=0.5, random_state=0)
        x *= 10
    training = prepared(x[:rows].round(1), y[:rows], classes)
    return training, training.encoder.encode(x[rows:].round(1)), y[rows:]


def answers(outputs):
    return outputs.argmax(axis=1) if outputs.shape[1] > 1 else outputs[:, 0]


def quality(predicted, y):
    """Accuracy, or R²."""
    return np.mean(predicted == y) if y.dtype.kind == "i" else 1 - np.mean((predicted - y) ** 2) / y.var()
