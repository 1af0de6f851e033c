"""A scikit-learn estimator as a model."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ensemble_core.arrays import Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.model import Model, softmax
from ensemble_core.methods.scaling import TargetScale

View = Literal["scaled", "for_trees", "values"]


@dataclass(frozen=True, eq=False)
class Adapted(Model):
    """Pads the classes that the training rows lacked, and undoes the scaling of a number target."""

    estimator: Any
    view: View
    classes: int
    scale: TargetScale

    def predict(self, x: Features) -> Outputs:
        matrix = getattr(x, self.view)
        if not self.classes:
            return self.scale.undo(self.estimator.predict(matrix)[:, None])
        if hasattr(self.estimator, "predict_proba"):
            seen = self.estimator.predict_proba(matrix)
        else:
            scores = self.estimator.decision_function(matrix)
            seen = softmax(np.column_stack([-scores, scores]) / 2 if scores.ndim == 1 else scores)
        outputs = np.zeros((len(x), self.classes))
        outputs[:, self.estimator.classes_] = seen
        return outputs


def adapt(estimator: Any, training: Training, view: View = "scaled") -> Adapted:
    """Fit the estimator. A number target is standardised, so that settings mean the same in any unit."""
    from scipy.linalg import LinAlgWarning
    from sklearn.exceptions import ConvergenceWarning

    matrix, y, weights = training.with_weight(getattr(training.x, view))
    scale = TargetScale.of(training)
    keywords = {} if weights is None else {"sample_weight": weights}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", LinAlgWarning)  # the solver says that it falls back to another
        warnings.filterwarnings("ignore", "The number of unique classes")
        estimator.fit(matrix, scale.apply(y), **keywords)
    return Adapted(estimator, view, training.classes, scale)
