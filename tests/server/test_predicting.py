"""Scoring a file in a workspace, without a browser."""

from dataclasses import replace

import pandas as pd
import pytest
import troublemakers
from decision_tables import churn, customers

from ensemble_core import InputError
from ensemble_core.engine.running.pool import Budget
from ensemble_core.engine.storage.archive import pack_study
from ensemble_core.methods.spec import Method
from ensemble_core.model.choice import chosen_method
from ensemble_core.server.hosting import Hosting
from ensemble_core.server.predicting import NewFile, kept_model
from ensemble_core.server.server import Server
from ensemble_core.server.workspace import Workspace


def bring(space, seed=1):
    return NewFile(space, space.study, "new.csv", customers(60, seed).to_csv(index=False).encode())


def offered(space, file):
    file.follow(space.study)
    return file.predictions(space.study, chosen_method(space.study))


def score(space, file):
    file.score(space.study, chosen_method(space.study))
    for _ in ("fitting", "scoring"):
        assert space.run.finished.wait(60)
        offered(space, file)
    return offered(space, file).table


@pytest.fixture
def decided(space):
    space.open_file("study.zip", pack_study(churn().study))
    space.decide(method="bagging:tree", cutoff=0.2)
    return space


def test_a_reopened_study_gives_the_same_file(decided):
    first = score(decided, bring(decided))
    colleague = Workspace(decided.server)
    colleague.open_file("study.zip", pack_study(decided.study))
    pd.testing.assert_frame_equal(score(colleague, bring(colleague)), first)
    assert (first.prediction == "yes").equals(first.probability_yes >= 0.2)


def test_a_second_file_fits_nothing(decided, monkeypatch):
    score(decided, bring(decided))
    monkeypatch.setattr("ensemble_core.methods.predictor.fit_method", None)
    assert len(score(decided, bring(decided, seed=2))) == 60


def test_old_predictions_are_not_offered_after_a_change(decided):
    file = bring(decided)
    score(decided, file)
    decided.decide(cutoff=0.7)
    table = offered(decided, file).table
    assert (table.prediction == "yes").equals(table.probability_yes >= 0.7)
    decided.decide(method="tree")
    assert offered(decided, file) is None
    score(decided, file)
    decided.redesign(seed=1)
    decided.start()
    assert decided.run.finished.wait(60)
    assert decided.study.decision.method == "tree"
    assert offered(decided, file) is None


def test_a_model_larger_than_a_visitors_room_is_not_kept(decided):
    file = bring(decided)
    decided.server.hosting = replace(decided.server.hosting, visitor_bytes=decided.nbytes + 100)
    with pytest.raises(InputError, match="more than one visitor may keep"):
        score(decided, file)
    assert kept_model(decided).nbytes == 0


def test_a_final_fit_can_be_stopped_and_keeps_to_the_budget():
    endless = Method(troublemakers.HANGS)
    server = Server(Hosting(workers=1, budget=Budget(fit_seconds=1.5)))
    with server.pool:
        space = Workspace(server)
        space.open_file("study.zip", pack_study(churn().study))
        for end, reason in ((space.stop, "You stopped it"), (lambda: None, "more than the 1.5 seconds")):
            kept_model(space).fit(space.study, endless)
            end()
            assert space.run.finished.wait(60)
            with pytest.raises(InputError, match=reason):
                kept_model(space).model(space.study, endless)
