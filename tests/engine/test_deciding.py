from dataclasses import replace

import pytest
from decision_tables import churn, plans

from ensemble_core import InputError
from ensemble_core.analysis.verdict import verdict
from ensemble_core.data.prepare import make_task
from ensemble_core.engine.decision import Costs, Decision
from ensemble_core.engine.study import new_study
from ensemble_core.model.choice import chosen_method

CHOICES = {"method": "tree", "metric": "f1", "cutoff": 0.2, "costs": Costs(0, 5)}


def test_a_decision_changes_the_method_in_use_but_not_the_verdict():
    study = churn().study
    decided = study.decide(method=" Tree", metric="f1").decide(cutoff=0.2, costs=(0, 5))
    assert decided.decision == Decision(**CHOICES)
    assert (chosen_method(study).id, chosen_method(decided).id) == ("linear", "tree")
    assert (decided.chosen_metric.name, decided.metric()) == ("f1", study.metric())
    assert verdict(decided, study.metric()) == verdict(study, study.metric())
    assert decided.undecided is study


@pytest.mark.parametrize(
    ("results", "change", "message"),
    [
        (churn, {"method": "knn"}, "no method 'knn'"),
        (churn, {"metric": "rmse"}, "The metric is one of"),
        (churn, {"cutoff": 20}, "from 0 to 1"),
        (churn, {"costs": (1, float("nan"))}, "from 0 up"),
        (plans, {"cutoff": 0.2}, "exactly two classes"),
        (plans, {"costs": (1, 2)}, "exactly two classes"),
    ],
)
def test_an_impossible_decision_is_refused(results, change, message):
    with pytest.raises(InputError, match=message):
        results().study.decide(**change)


def test_a_rerun_keeps_what_still_applies_of_the_decision():
    study = churn().study.decide(**CHOICES)

    def rerun(design=study.design, **options):
        task = make_task(study.task.table, replace(study.task.options, **options))
        return new_study(task, design, study).decision

    assert rerun(replace(study.design, seed=1)) == study.decision
    assert rerun(replace(study.design, methods=("linear",))) == replace(study.decision, method=None)
    assert rerun(positive="no") == Decision("tree", "f1")
    assert rerun(target="plan") == Decision()
