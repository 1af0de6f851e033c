"""Runs on real worker processes, and what happens when those go wrong."""

import time
from dataclasses import replace

import made
import psutil
import pytest
import troublemakers

from ensemble_core import Results
from ensemble_core.data.splits import Part
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import outstanding, plan, slow_warning
from ensemble_core.engine.running.execute import run_jobs
from ensemble_core.engine.running.pool import Budget, Pool
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.timing import Timings
from ensemble_core.engine.running.work import Failure
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.study import new_study
from ensemble_core.methods.combiners.families import VOTING
from ensemble_core.methods.spec import Method

METHODS = "tree,linear,knn,bagging:tree,adaboost:tree,random_forest,gbdt,xgboost,voting,stacking"


@pytest.fixture(scope="module")
def pool():
    with Pool(start_workers(2)) as pool:
        yield pool


@pytest.fixture(scope="module")
def study():
    return made.planned(made.table(3, 200), METHODS, members=5, folds=3)


@pytest.fixture(scope="module")
def expected(study):
    return numbers(made.finish(study))


def numbers(study):
    return made.numbers(Results(study).summary())


def with_trouble(spec):
    study = made.planned(made.table(2, 60), "tree", folds=2, scores_only=True)
    return replace(study, methods=(*study.methods, Method(spec), Method(VOTING, (study.methods[1], Method(spec)))))


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


def test_one_worker_and_two_give_the_same_numbers_in_any_order(pool, study, expected):
    assert numbers(pool.finish(Run(study, plan(study)[::-1]))) == expected


def test_changing_one_method_refits_only_that_method(study):
    done = made.finish(study, [fit for fit in plan(study) if fit.is_outer])
    changed = new_study(study.task, replace(study.design, settings={"gbdt": {"members": 7}}, scores_only=True), done)
    assert {fit.method.id for fit in outstanding(changed, plan(changed))} == {"gbdt"}
    assert not new_study(study.task, replace(study.design, seed=1), done).results


def test_a_worker_killed_mid_study_changes_no_number(pool, study, expected):
    run = pool.submit(Run(study, plan(study)))
    wait_until(lambda: run.progress(2).done > 10)
    workers = [child for child in psutil.Process().children() if "popen_loky" in " ".join(child.cmdline())]
    assert len(workers) == 2 and not run.finished.is_set()
    for worker in workers:
        worker.kill()
    assert run.finished.wait(120)
    assert numbers(run.study()) == expected


@pytest.mark.parametrize(
    ("spec", "reason"), [(troublemakers.RAISES, "ZeroDivisionError"), (troublemakers.DIES, "kept ending the process")]
)
def test_a_method_that_fails_does_so_alone(pool, spec, reason):
    study = with_trouble(spec)
    done = pool.finish(Run(study, plan(study)))
    assert [method.id for method in done.scored] == ["baseline", "tree"]
    assert reason in done.failed[Method(spec)]
    assert "builds on" in done.failed[study.methods[-1]]


def test_stop_interrupts_a_fit_and_keeps_what_is_done(pool):
    study = with_trouble(troublemakers.HANGS)
    run = pool.submit(Run(study, plan(study)))
    wait_until(lambda: len(run.study().scored) == 2 and run.in_flight)
    run.stop()
    assert run.finished.wait(30)
    assert len(run.study().scored) == 2 and not run.study().failed


def test_a_long_run_does_not_hold_up_a_short_one(pool):
    long, short = with_trouble(troublemakers.DAWDLES), made.planned(made.table(2, 60), "tree", scores_only=True)
    long = replace(long, design=replace(long.design, repeats=50))
    first = pool.submit(Run(long, plan(long)))
    wait_until(lambda: first.busy > 0.5)
    assert len(pool.finish(Run(short, plan(short))).scored) == 2
    assert not first.finished.is_set()
    first.stop()


@pytest.mark.parametrize(
    ("spec", "budget", "reason"),
    [
        (troublemakers.HANGS, Budget(fit_seconds=1), "1 seconds"),
        (troublemakers.HOARDS, Budget(fit_bytes=5e8), "500 MB"),
    ],
)
def test_a_fit_over_budget_fails_with_the_limit_named(spec, budget, reason):
    study = with_trouble(spec)
    with Pool(start_workers(1), budget) as pool:
        done = pool.finish(Run(study, plan(study)))
    assert reason in done.failed[Method(spec)]
    assert len(done.scored) == 2


def test_a_run_over_budget_stops(study):
    with Pool(start_workers(0), Budget(run_seconds=0)) as pool:
        run = pool.submit(Run(study, plan(study)))
        assert run.finished.wait(60)
    assert "seconds of computing" in run.stopped


def test_workers_use_one_thread_each(pool):
    study = with_trouble(troublemakers.COUNTS_THREADS)
    assert "threads: {1}" in pool.finish(Run(study, plan(study))).failed[study.methods[2]]


def test_a_fit_for_a_chart_that_fails_takes_no_score_down():
    study = made.planned(made.table(2, 120), "tree,knn,stacking")
    run = Run(study, sorted(plan(study), key=lambda fit: -fit.part.share))
    while jobs := run.take():
        spoiled = [fit.method.id == "knn" and fit.part.share == 2 for fit, _ in jobs]
        outcomes = run_jobs(run.shared, jobs)
        run.deliver(jobs, [Failure("No room.") if bad else good for bad, good in zip(spoiled, outcomes, strict=True)])
    assert run.finished.is_set() and len(run.study().scored) == 4
    assert run.study().failed[study.method("knn")] == "One of its further fits: No room."


def test_long_fits_leave_a_worker_for_short_ones():
    long, short = with_trouble(troublemakers.HANGS), made.planned(made.table(2, 60), "tree", scores_only=True)
    with Pool(start_workers(2), Budget(long_seconds=0.5)) as pool:
        first = pool.submit(Run(long, plan(long)))
        wait_until(lambda: len(first.study().scored) == 2)
        assert pool.submit(Run(short, plan(short))).finished.wait(60)


def test_learners_that_cannot_scale_are_flagged_on_a_long_table_only():
    long, short = (made.planned(made.noise(rows), "linear,svm") for rows in (100_000, 1_000))
    assert "Support vector machine (roughly" in slow_warning(long, 2)
    assert "Linear" not in slow_warning(long, 2) and not slow_warning(short, 2)


def test_a_fit_is_expected_to_go_as_the_nearest_measured_one_did():
    study = made.planned(made.table(2, 60), "tree,knn")
    tree, knn = study.method("tree"), study.method("knn")
    timings = Timings()
    assert timings.factor(Fit(tree, Part(0, 0))) == 1
    timings.record(Fit(tree, Part(0, 0)), 8, 2)
    assert timings.factor(Fit(tree, Part(0, 1))) == timings.factor(Fit(tree, Part(0, 1, share=4))) == 4
    timings.record(Fit(tree, Part(0, 0, share=2)), 1, 2)
    assert (timings.factor(Fit(tree, Part(0, 1))), timings.factor(Fit(tree, Part(0, 1, share=4)))) == (4, 0.5)
    assert 1 < timings.factor(Fit(knn, Part(0, 0))) < 9 / 4


@pytest.mark.parametrize("give_way", [False, True])
def test_workers_have_another_priority_only_if_they_are_to_give_way(give_way):
    own = psutil.Process()
    earlier = set(own.children(recursive=True))
    study = made.planned(made.table(2, 60), "tree", folds=2, scores_only=True)
    with Pool(start_workers(1, give_way=give_way)) as pool:
        pool.finish(Run(study, plan(study)))
        priorities = {worker.nice() for worker in set(own.children(recursive=True)) - earlier}
    assert (priorities != {own.nice()}) == give_way
