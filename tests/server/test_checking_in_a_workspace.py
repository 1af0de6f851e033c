from dataclasses import replace

import pytest
from decision_tables import churn, customers

from ensemble_core import InputError
from ensemble_core.engine.running.pool import Budget
from ensemble_core.engine.storage.archive import pack_study
from ensemble_core.server import checking
from ensemble_core.server.predicting import NewFile


@pytest.fixture
def opened(space):
    space.open_file("study.zip", pack_study(churn().study))
    return space


def bring(space, seed=1):
    return NewFile(space, space.study, "later.csv", customers(100, seed).to_csv(index=False).encode())


def every_method(space, file):
    assert space.run.finished.wait(60)
    return checking.every_method_checked(space, file, space.study, space.study.method("tree"))


def test_the_kept_model_and_the_trial_of_every_method_give_one_score(opened):
    file, study = bring(opened), opened.study
    tree = study.method("tree")
    assert checking.checked(file, study, tree).score is None
    file.score(study, tree)
    while not file.predictions(study, tree):
        assert opened.run.finished.wait(60)
    checking.ask_for_every_method(opened, file, study)
    every = every_method(opened, file)
    assert len(every.methods) == len(study.scored)
    assert every.score == checking.checked(file, study, tree).score == churn().check(customers(100, 1), "tree").score
    assert checking.checked(file, study, study.method("linear")).score is None
    assert every_method(opened, bring(opened, seed=2)) is None


def test_a_host_refuses_to_try_more_than_its_budget_allows(opened):
    file = bring(opened)
    opened.server.hosting = replace(opened.server.hosting, budget=Budget(run_seconds=1e-6))
    with pytest.raises(InputError, match="a run here may take"):
        checking.ask_for_every_method(opened, file, opened.study)
    assert not opened.busy


def test_a_host_refuses_a_later_file_with_too_many_rows(opened):
    opened.server.hosting = replace(opened.server.hosting, rows=99)
    assert "up to 99 rows" in bring(opened).setup.problem
