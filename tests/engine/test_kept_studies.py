import json
import os
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import made
import pytest

from ensemble_core import InputError, Results
from ensemble_core.engine.plan import plan
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.storage.store import Store
from ensemble_core.engine.study import new_study
from ensemble_core.versions import library_versions

SAVED = Path(__file__).parent / "saved"


def full_disk(*_):
    raise OSError(28, "No space left on device")


def run_with(store, study):
    store.begin(study)
    run = Run(store.fill(study, plan(study)), plan(study), keep=partial(store.keep, study))
    with Pool(start_workers(0)) as pool:
        return made.numbers(Results(pool.finish(run)).summary()), run.progress(1).total


def test_stored_fits_are_not_repeated_and_damaged_ones_are(tmp_path):
    store, study = Store(tmp_path / "store"), made.planned(made.table(2, 90), "tree,knn,stacking", folds=3)
    first, fitted = run_with(store, study)
    assert fitted > 20
    assert os.name == "nt" or store.root.stat().st_mode & 0o077 == 0  # on Windows, the user's folder is private already
    assert run_with(store, store.open(store.studies()[0])) == (first, 0)
    for path in [next(store.root.glob(f"*/{fit.digest}.*")) for fit in plan(study)[:3]]:
        path.write_bytes(path.read_bytes()[:100])
    assert run_with(store, study) == (first, 3)
    store.clear()
    assert store.studies() == []


def test_the_table_is_written_again_only_for_a_set_up_that_is_not_on_disk(tmp_path, monkeypatch):
    store, study = Store(tmp_path), made.planned(made.table(2, 90), "tree", folds=3)
    store.begin(study)
    with monkeypatch.context() as patched:
        patched.setattr(type(study.task.table.frame), "to_parquet", lambda *_, **__: pytest.fail("written again"))
        store.begin(made.finish(study))
    assert store.open_whole(store.studies()[0]).has(plan(study))

    settled = replace(study.task, options=replace(study.task.options, keep=("noise",)))
    for task in (settled, study.task):
        store.begin(replace(study, task=task))
        assert store.open(store.studies()[0]).task.options == task.options

    study.splits.folds(1)
    store.begin(study)
    assert set(store.open(store.studies()[0]).splits.assigned) == {0, 1}
    store.clear()
    store.begin(study)
    assert store.open(store.studies()[0]).key == study.key


def test_the_store_stays_within_its_size_and_drops_the_oldest(tmp_path):
    store = Store(tmp_path / "store", most_bytes=150_000)
    for seed in range(4):
        study = made.planned(made.table(2, 90, seed), "tree", folds=3)
        run_with(store, study)
    assert sum(path.stat().st_size for path in store.root.rglob("*") if path.is_file()) <= 150_000
    assert 0 < len(store.studies()) < 4
    assert run_with(store, study)[1] == 0


def test_a_full_disk_does_not_stop_a_study(tmp_path, monkeypatch):
    study = made.planned(made.table(2, 90), "tree", folds=3)
    monkeypatch.setattr(Path, "write_bytes", full_disk)
    assert run_with(Store(tmp_path), study)[0] == made.numbers(Results(made.finish(replace(study))).summary())


def carry_on(store, stored):
    """As the dashboard does: the numbers, and how many fits they took."""
    opened = store.open(stored)
    return run_with(store, new_study(opened.task, opened.design, opened))


def test_a_study_kept_by_the_first_release_opens_with_every_result(tmp_path):
    shutil.unpack_archive(SAVED / "kept_by_0.1.0.zip", tmp_path)
    store = Store(tmp_path)
    for _ in range(2):  # the second time, this version has written to its folder
        (stored,) = store.studies()
        (methods, _), fitted = carry_on(store, stored)
        assert (stored.name, fitted) == ("sales.csv: y", 0)
        for id, saved in json.loads((SAVED / "kept_by_0.1.0.json").read_text()).items():
            assert [methods[id]["scores"]["rmse"]["mean"], methods[id]["bias_variance"]["variance"]] == pytest.approx(
                saved
            )
    assert methods["gbdt"]["settings"]["min_leaf"] == 20
    assert methods["random_forest"]["settings"]["column_share"] == 1
    opened = store.open(stored)
    assert store.fill(opened, plan(opened)).versions["ensemble-lab"] == "0.1.0"


def test_a_second_design_is_kept_beside_the_first_and_outlives_it(tmp_path):
    store = Store(tmp_path)
    first = made.planned(made.table(2, 60), "tree", folds=2, scores_only=True)
    second = new_study(first.task, replace(first.design, methods=("tree", "knn")))
    run_with(store, first)
    numbers, fitted = run_with(store, second)
    kept = {stored.identity: stored for stored in store.studies()}
    assert (fitted, set(kept)) == (2, {first.identity, second.identity})
    assert store.open(kept[first.identity]).design == first.design
    store.delete(kept[first.identity])
    assert carry_on(store, *store.studies()) == (numbers, 0)


def test_a_kept_study_has_its_latest_name_and_decision(tmp_path):
    store = Store(tmp_path)
    study = made.planned(made.table(2, 60), "tree")
    store.begin(study)
    store.keep_decision(study.decide(method="tree", costs=(1, 5)))
    store.rename(*store.studies(), "Frühling")
    opened = store.open(*store.studies())
    assert (opened.name, opened.decision.method, opened.decision.costs.miss) == ("Frühling", "tree", 5)


def test_after_an_upgrade_a_kept_study_opens_whole_and_a_new_one_fits_afresh(tmp_path, monkeypatch):
    store = Store(tmp_path)
    study = made.planned(made.table(2, 60), "tree", folds=2, scores_only=True)
    numbers, fitted = run_with(store, study)
    monkeypatch.setitem(library_versions(), "numpy", "99.0")
    assert carry_on(store, *store.studies()) == (numbers, 0)
    assert run_with(store, new_study(study.task, study.design)) == (numbers, fitted)


def test_a_study_that_is_too_new_is_not_deleted(tmp_path, monkeypatch):
    store = Store(tmp_path)
    store.begin(made.planned(made.table(2, 60), "tree"))
    monkeypatch.setattr("ensemble_core.engine.storage.archive.FORMAT_VERSION", 1)
    with pytest.raises(InputError, match="newer"):
        store.open(*store.studies())
    assert len(store.studies()) == 1
