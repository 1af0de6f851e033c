"""Small training sets for the learners' tests."""

from dataclasses import replace

import numpy as np

from ensemble_core.data.training import Rows
from ensemble_core.methods.fitting import fit_member
from ensemble_core.methods.spec import Method


def training(raw, y, levels=None, weights=None, classes=None):
    raw, y = np.array(raw, float).reshape(len(y), -1), np.asarray(y)
    levels = np.zeros(raw.shape[1], int) if levels is None else np.array(levels)
    if classes is None:
        classes = int(y.max()) + 1 if y.dtype.kind == "i" else 0
    prepared = Rows(raw, levels, y, classes, np.arange(len(y)), False, False).prepare(0)
    return prepared if weights is None else replace(prepared, weights=np.array(weights, float))


def fit(spec, rows, **settings):
    return fit_member(Method(spec).set(**settings), rows)


def predict(model, rows, raw):
    return model.predict(rows.encoder.encode(np.array(raw, float).reshape(-1, rows.source.raw.shape[1])))
