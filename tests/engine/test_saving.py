import io
import json
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import made
import numpy as np
import pandas as pd
import pytest

from ensemble_core import InputError, Results, compare, load
from ensemble_core.engine.plan import outstanding, plan
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.storage.archive import FORMAT_VERSION, open_study, pack_study
from ensemble_core.engine.storage.store import Store
from ensemble_core.files import write_atomically

SAVED = Path(__file__).parent / "saved"


@pytest.fixture(scope="module")
def done():
    frame = made.table(2, 90).assign(day=pd.date_range("2020-01-01", periods=90))
    return compare(frame, "y", "tree,knn,adaboost:tree,stacking,tuned:knn@trials=2", members=3, folds=3, workers=0)


def rewritten(content, name, change):
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as new:
        for entry in old.namelist():
            new.writestr(entry, change(old.read(entry)) if entry == name else old.read(entry))
    return copy.getvalue()


def test_a_saved_study_comes_back_whole(done, tmp_path):
    done.save(tmp_path / "study.zip")
    again = load(tmp_path / "study.zip")
    assert again.summary() == done.summary()
    assert not outstanding(again.study, plan(again.study))
    assert again.study.key == done.study.key
    pd.testing.assert_frame_equal(again.study.task.table.frame, done.study.task.table.frame)
    assert {Path(name).suffix for name in zipfile.ZipFile(tmp_path / "study.zip").namelist()} == {
        ".json",
        ".npy",
        ".parquet",
    }


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_study_of_every_format_version_opens(version):
    opened = load(SAVED / f"format_{version}.zip")
    assert not outstanding(opened.study, plan(opened.study))
    for id, saved in json.loads((SAVED / f"format_{version}.json").read_text()).items():
        found, method = opened.summary()["methods"][id], opened.study.method(id)
        assert [found["scores"]["accuracy"]["mean"], found["bias_variance"]["variance"]] == pytest.approx(saved)
        assert np.mean(opened.study.held_out(method).argmax(axis=1) == opened.study.task.y) == pytest.approx(saved[0])


class Bomb:
    def __reduce__(self):
        return pytest.fail, ("a pickle was loaded",)


def pickled(_):
    content = io.BytesIO()
    np.save(content, np.array([Bomb()]), allow_pickle=True)
    return content.getvalue()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: b"a,b\n1,2\n", "not a saved study"),
        (lambda content: rewritten(content, "study.json", lambda _: b"{}"), "not a saved study"),
        (lambda content: rewritten(content, "task/y.npy", pickled), "damaged"),
        (lambda content: rewritten(content, "fits/0/outputs.npy", lambda array: array[:-8]), "damaged"),
        (
            lambda content: rewritten(content, "study.json", lambda t: t.replace(b'"version":1', b'"version":99')),
            "newer",
        ),
        (lambda content: rewritten(content, "task/x.npy", lambda _: bytes(11_000_000)), "limit of 10 MB"),
    ],
)
def test_a_bad_file_is_refused(done, spoil, message):
    with pytest.raises(InputError, match=message):
        open_study(spoil(pack_study(done.study)), 10**7)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "study.zip"
    path.write_bytes(b"old")
    monkeypatch.setattr(Path, "write_bytes", full_disk)
    with pytest.raises(InputError, match="No space"):
        write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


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
    assert fitted > 20 and store.root.stat().st_mode & 0o077 == 0
    assert run_with(store, store.open(store.studies()[0])) == (first, 0)
    for path in [next(store.root.glob(f"*/{fit.digest}")) for fit in plan(study)[:3]]:
        path.write_bytes(path.read_bytes()[:100])
    assert run_with(store, study) == (first, 3)
    store.clear()
    assert store.studies() == []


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
