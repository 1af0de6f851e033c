import pytest

from ensemble_core.data.prepare import make_task, suggest_target
from ensemble_core.data.reading import read_table
from ensemble_core.data.samples import SAMPLES
from ensemble_core.data.task import TaskOptions

PUBLISHED = {
    "german_credit.csv": (1000, 20, {"bad": 300, "good": 700}, "roc_auc"),
    "penguins.csv": (344, 7, {"Adelie": 152, "Chinstrap": 68, "Gentoo": 124}, "accuracy"),
    "vehicle.csv": (846, 18, {"bus": 218, "opel": 212, "saab": 217, "van": 199}, "accuracy"),
    "breast_cancer.csv": (569, 30, {"benign": 357, "malignant": 212}, "accuracy"),
    "hypothyroid.csv": (3163, 25, {"hypothyroid": 151, "negative": 3012}, "roc_auc"),
    "concrete.csv": (1030, 8, {}, "rmse"),
}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_a_sample_has_its_published_shape_a_credit_and_no_open_question(sample):
    table = read_table(sample.path)
    task = make_task(table, TaskOptions(sample.target))
    assert (*task.x.shape, task.class_counts, task.metric) == PUBLISHED[sample.name]
    assert suggest_target(table) == sample.target
    assert not any(notice.doubt for notice in task.notices)
    assert sample.name in sample.path.with_name("README.md").read_text(encoding="utf-8")
