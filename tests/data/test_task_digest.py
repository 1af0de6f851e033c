from dataclasses import fields, replace

import made
import numpy as np
import pytest

from ensemble_core.data.task import Feature
from ensemble_core.data.training import Rows
from ensemble_core.engine.study import rows_of


def with_options(task, **changes):
    return replace(task, options=replace(task.options, **changes))


def with_first_feature(task, **facts):
    return replace(task, features=(Feature("x0", **facts), *task.features[1:]))


CHANGES = {
    "raw": lambda task: replace(task, x=task.x + 1),
    "levels": lambda task: with_first_feature(task, levels=("a", "b")),
    "y": lambda task: replace(task, y=1 - task.y),
    "classes": lambda task: replace(task, classes=(*task.classes, "edge")),
    "units": lambda task: replace(task, units=task.units // 2),
    "ordered": lambda task: replace(task, found_time="x0"),
    "balance": lambda task: with_options(task, balance=True),
    "positive": lambda task: replace(task, positive=1 - task.positive),
    "texts": lambda task: with_first_feature(task, text=True),
    "log_target": lambda task: with_options(task, log_target=True),
}


@pytest.mark.parametrize("name", [field.name for field in fields(Rows)])
def test_whatever_a_fit_can_see_changes_the_digest(name):
    """Or a study would silently take over fits that no longer hold. A new field of `Rows` needs a change above."""
    task = made.task_of(made.noise(40).assign(x0=np.arange(40) % 2))
    changed = CHANGES[name](task)
    assert not np.array_equal(getattr(rows_of(changed), name), getattr(rows_of(task), name))
    assert changed.digest != task.digest
