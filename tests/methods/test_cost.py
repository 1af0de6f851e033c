import made
import numpy as np
import pandas as pd
import pytest

from ensemble_core.data.size import TableSize
from ensemble_core.engine.plan import forecast_work, plan
from ensemble_core.engine.study import rows_of
from ensemble_core.errors import InputError
from ensemble_core.methods.cost import forecast
from ensemble_core.methods.ids import resolve
from ensemble_core.server.hosting import Hosting

WORDS = ["late", "broken", "parcel", "refund", "thanks", "great", "never", "again", "the", "was", "very", "box"]


def table(classes, levels, rows=2000):
    """A number, and a category for each count of levels."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"amount": rng.normal(size=rows)})
    for place, count in enumerate(levels):
        frame[f"kind{place}"] = [f"level {code}" for code in rng.integers(count, size=rows)]
    frame["y"] = [f"class {row % classes}" for row in range(rows)] if classes else rng.normal(size=rows)
    return frame


@pytest.mark.parametrize("classes", [0, 2, 7])
def test_the_size_is_that_of_the_encoded_rows(classes):
    frame = table(classes, levels=[2, 3, 32, 33], rows=600)
    frame["note"] = [" ".join(words) for words in np.random.default_rng(0).choice(WORDS, (600, 12))]
    task = made.task_of(frame)
    assert task.texts
    x = rows_of(task).prepare(seed=0).x
    assert (task.size.rows, task.size.columns) == x.values.shape
    assert task.size.columns + task.size.indicators == x.scaled.shape[1]


# Processor seconds of one fit with 10 members, from benchmarks/forecast.py.
MEASURED = {
    TableSize(3200, 20, 0, 2): {"bagging:tree": 0.05, "adaboost:tree": 0.04, "gbdt": 0.03, "xgboost": 0.04},
    TableSize(3200, 14, 290, 2): {"random_forest": 0.06, "bagging:tree": 0.38, "adaboost:tree": 0.07, "xgboost": 0.07},
    TableSize(1600, 4, 0, 200): {"bagging:tree": 0.14, "adaboost:tree": 0.23, "gbdt": 0.73, "xgboost": 0.36},
    TableSize(1600, 404, 0, 200): {"tree": 1.3, "linear": 0.64, "bagging:tree": 5.3, "gbdt": 11, "xgboost": 3.4},
}


@pytest.mark.parametrize("size", MEASURED)
def test_forecasts_are_within_a_factor_of_four_of_what_was_measured(size):
    _, *methods = resolve(list(MEASURED[size]), {}, 10, False, "accuracy")
    for method in methods:
        assert 1 / 4 < forecast(method, size) / MEASURED[size][method.id] < 4, method


def test_a_demo_refuses_a_small_table_that_many_classes_and_levels_make_wide(monkeypatch):
    monkeypatch.setenv("ENSEMBLE_LAB_HOSTED", "1")
    hosting = Hosting.from_environment()

    def check(classes, levels):
        study = made.planned(table(classes, levels), "tree,random_forest,bagging:tree")
        hosting.check_work(forecast_work(study, plan(study)))

    check(2, [50] * 8)
    check(200, [3] * 8)
    with pytest.raises(InputError, match="would compute for roughly"):
        check(200, [50] * 8)
