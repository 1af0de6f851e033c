"""Reasons, one case and the hand-over in a workspace: their limits, Stop, and what is done only once."""

from dataclasses import replace

import numpy as np
import pytest
from decision_tables import churn, customers

from ensemble_core import InputError
from ensemble_core.engine.storage.archive import pack_study
from ensemble_core.model.cases import typical_values
from ensemble_core.model.new_rows import read_new
from ensemble_core.server import explaining
from ensemble_core.server.aside import try_again
from ensemble_core.server.workspace import Workspace


@pytest.fixture
def visitor(server):
    space = Workspace(server)
    space.open_file("study.zip", pack_study(churn().study))
    return space


def awaited(space, result):
    while (found := result()) is None:
        assert space.run.finished.wait(60)
    return found


def reasons(space, new, most=2):
    rows = np.arange(len(new.x))
    return lambda: explaining.reasons_of(space, space.study, churn().model("linear"), new, rows, 0 * rows + 1, most)


def new_rows(count):
    return read_new(churn().model("linear").schema, customers(count, 1))


def test_a_demo_refuses_reasons_for_too_many_rows_before_any_work(visitor):
    with pytest.raises(InputError, match="up to 2,000 rows, not 2,001"):
        reasons(visitor, new_rows(2001))()
    assert visitor.run is None


def test_reasons_have_steps_can_be_stopped_and_are_then_found_once(visitor, monkeypatch):
    awaited(visitor, lambda: explaining.explainer_of(visitor, visitor.study, churn().model("linear")))
    finding = reasons(visitor, new_rows(100))
    with monkeypatch.context() as queued:
        queued.setattr("ensemble_core.server.aside.BRIEF_SECONDS", 0)
        queued.setattr(visitor.server.pool, "submit", lambda work: work)
        assert finding() is None
        assert visitor.busy and visitor.run.progress(1).total == 5
        visitor.stop()
    for _ in range(2):
        with pytest.raises(InputError, match="You stopped it"):
            finding()
    try_again(visitor)
    found = awaited(visitor, finding)
    assert found.table.equals(churn().predict(customers(100, 1), "linear", reasons=2).filter(like="reason_"))
    assert finding() is found


def test_a_case_follows_its_values_and_the_cutoff(visitor):
    model = churn().model("linear")
    explainer = awaited(visitor, lambda: explaining.explainer_of(visitor, visitor.study, model))
    start = typical_values(visitor.study.task)

    def answer(**changes):
        asked = (model, explainer, start, changes, 0.9, None)
        return awaited(visitor, lambda: explaining.what_if_of(visitor, visitor.study, *asked))

    assert answer(tenure=1.0).answer > answer(tenure=59.0).answer
    assert answer(tenure=59.0).columns["prediction"] == "no"
    visitor.decide(cutoff=0.001)
    assert answer(tenure=59.0).columns["prediction"] == "yes"


def test_a_packed_model_counts_against_a_visitors_memory(visitor):
    model = churn().model("bagging:tree")
    visitor.server.hosting = replace(visitor.server.hosting, visitor_bytes=visitor.nbytes + 100)
    with pytest.raises(InputError, match="more memory than one visitor"):
        awaited(visitor, lambda: explaining.handover_of(visitor, visitor.study, model))
    assert visitor.nbytes <= visitor.server.hosting.visitor_bytes
