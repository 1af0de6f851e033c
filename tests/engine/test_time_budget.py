"""The Best preset's time budget. The clock is the test's own, so nothing here depends on the machine's speed."""

from functools import partial
from types import SimpleNamespace

import made
import numpy as np
import pytest

from ensemble_core import InputError, compare, load
from ensemble_core.api.results import Results
from ensemble_core.engine.plan import plan
from ensemble_core.engine.running import budgeted
from ensemble_core.engine.running.budgeted import main_run
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.storage.store import Store
from ensemble_core.engine.study import new_study
from ensemble_core.engine.widening import budget_left, repeatable_design

BEST = "blend@effort=best"


def width(study):
    return len(study.method(BEST).bases)


@pytest.fixture(scope="module")
def standard():
    """A Best study whose plan is done, and which has not widened yet."""
    return made.finish(made.planned(made.table(2, 80), f"tree,{BEST}", folds=2, scores_only=True, budget=1000))


def run_until(study, members, then, keep=lambda fit, result: None):
    """The run, in which `then` is called with it once the blend of that many members has its last fold."""

    def watch(fit, result):
        keep(fit, result)
        if len(fit.method.bases) == members and fit.part.fold == 1:
            then(run)

    run = main_run(study, 1, watch)
    return run


def finish(run, watch=None):
    with Pool(start_workers(0)) as pool:
        return pool.finish(run, watch)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Store(tmp_path_factory.mktemp("kept"))


@pytest.fixture(scope="module")
def widened(standard, store):
    """The time runs out as the ninth member is done."""
    clock = SimpleNamespace(monotonic=lambda: 0.0)
    store.begin(standard)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(budgeted, "time", clock)
        out_of_time = lambda run: patch.setattr(clock, "monotonic", lambda: 1001.0)  # noqa: E731
        return finish(run_until(standard, 9, out_of_time, partial(store.keep, standard)))


def test_when_the_time_is_up_the_study_has_the_widest_finished_blend(standard, widened):
    assert (width(standard), width(widened)) == (7, 9)
    assert widened.has(plan(widened)) and not widened.failed
    assert "9 of its 24 members" in Results(widened).view("blend").finding


def test_a_spent_budget_still_gives_the_standard_blend(monkeypatch):
    monkeypatch.setattr(budgeted, "budget_left", lambda *_: -1.0)
    study = compare(made.table(0, 60), "y", BEST, folds=2, scores_only=True, budget=1, workers=0).study
    assert width(study) == 7 and study.method(BEST) in study.scored


def test_the_width_survives_saving_keeping_and_running_again(widened, store, tmp_path):
    Results(widened).save(tmp_path / "study.zip")
    again = new_study(widened.task, widened.design, widened)
    kept = store.studies()[0]
    for study in (load(tmp_path / "study.zip").study, again, store.open_scores(kept), store.open_whole(kept)):
        assert width(study) == 9 and study.identity == widened.identity
        assert study.method(BEST) in study.scored


def test_finished_fits_count_against_the_budget(standard, widened):
    assert budget_left(widened, 1) < budget_left(standard, 1) < 1000


def test_the_exported_design_repeats_it_without_a_clock(widened):
    repeated = finish(main_run(new_study(widened.task, repeatable_design(widened)), 1))
    np.testing.assert_array_equal(
        repeated.outputs_by_row(repeated.method(BEST)), widened.outputs_by_row(widened.method(BEST))
    )


def test_stop_keeps_the_blend_so_far(standard):
    run = run_until(standard, 8, lambda run: run.stop())
    with pytest.raises(InputError, match="stopped"):
        finish(run)
    assert width(run.study()) == 8


def test_ctrl_c_hands_over_the_study(standard):
    def interrupt(progress):
        raise KeyboardInterrupt

    study = finish(main_run(standard, 1), interrupt)
    assert width(study) < 24 and study.method(BEST) in study.scored


@pytest.mark.parametrize(
    ("methods", "budget", "message"), [("standard", 60, "for the preset best"), ("best", 0, "from 1 to")]
)
def test_a_budget_that_cannot_be_used_is_refused(methods, budget, message):
    with pytest.raises(InputError, match=message):
        compare(made.table(2), "y", methods, budget=budget, workers=0)
