from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from ensemble_core.data.prepare import make_task
from ensemble_core.data.reading import read_table
from ensemble_core.data.table import ReadOptions
from ensemble_core.data.task import TaskOptions


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def noise(rng):
    """Four measurements that say nothing about a coin-flip target `y`."""

    def make(rows=200, **columns):
        frame = pd.DataFrame(rng.normal(size=(rows, 4)).round(3), columns=list("abcd"))
        return frame.assign(**{"y": rng.choice(["no", "yes"], rows), **columns})

    return make


@pytest.fixture
def task_of():
    def make(frame, target="y", kinds=None, **options):
        table = read_table(pd.DataFrame(frame), ReadOptions(kinds=kinds or {}))
        return make_task(table, TaskOptions(target, **options))

    return make


@pytest.fixture
def said():
    return lambda task, kind: [notice for notice in task.notices if notice.kind == kind]


@pytest.fixture
def after():
    """The task after one click on a remedy."""
    return lambda task, remedy: make_task(task.table, replace(task.options, **remedy.changes))


@pytest.fixture
def accuracy():
    """What a tree that remembers its training rows scores, on folds that keep the task's units whole."""

    def score(task):
        folds = GroupKFold(5, shuffle=True, random_state=0)
        tree = DecisionTreeClassifier(random_state=0)
        return np.mean(cross_val_predict(tree, task.x, task.y, groups=task.units, cv=folds) == task.y)

    return score
