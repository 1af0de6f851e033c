import io
import json
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import made
import numpy as np
import pandas as pd
import pytest

from ensemble_core import InputError, Results, compare, load
from ensemble_core.engine.decision import Decision
from ensemble_core.engine.plan import outstanding, plan
from ensemble_core.engine.storage.archive import open_study, pack_study
from ensemble_core.engine.storage.manifest import FORMAT_VERSION
from ensemble_core.engine.study import new_study
from ensemble_core.files import write_atomically
from ensemble_core.metrics import METRICS
from ensemble_core.versions import VERSION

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
        assert np.mean(opened.study.outputs_by_row(method).argmax(axis=1) == opened.study.task.y) == pytest.approx(
            saved[0]
        )


def edited(content, change):
    def edit(text):
        manifest = json.loads(text)
        change(manifest)
        return json.dumps(manifest)

    return rewritten(content, "study.json", edit)


def test_the_decision_the_name_and_the_identity_are_saved(done):
    study = replace(done.study, name="Spring").decide(method="knn", metric="f1", cutoff=0.2, costs=(0, 3))
    again = open_study(pack_study(study))
    assert (again.decision, again.name, again.identity) == (study.decision, "Spring", done.study.identity)
    assert load(SAVED / "format_2.zip").decision == Decision("tree", "f1", 0.3, (1, 4))


def test_a_metric_that_came_after_a_study_was_saved_is_worked_out(done):
    content = edited(pack_study(done.study), lambda saved: saved["metrics"].__setitem__(4, "retired"))
    again = Results(open_study(content))
    pd.testing.assert_frame_equal(again.leaderboard("f1"), done.leaderboard("f1").assign(out_of_bag=np.nan))
    assert again.summary("accuracy") == done.summary("accuracy")
    assert again.summary("f1")["methods"]["tree"]["learning_curve"][-1]["train"] is None


def test_scores_are_found_by_name_when_the_metrics_change_places(done, monkeypatch):
    content = pack_study(done.study)
    expected = done.leaderboard("log_loss").log_loss
    monkeypatch.setattr("ensemble_core.metrics.CLASS_METRICS", (METRICS["log_loss"], METRICS["accuracy"]))
    again = open_study(content)
    assert np.mean([result.scores[0] for result in again.outer_results(again.method("knn"))]) == expected["knn"]


def test_each_fit_records_the_libraries_that_made_it():
    old = load(SAVED / "format_1.zip").study
    design = replace(old.design, methods=(*old.design.methods, "stump"), scores_only=True)
    again = open_study(pack_study(made.finish(new_study(old.task, design, old))))
    made_by = {method.id: again.outer_results(method)[0].libraries["ensemble-lab"] for method in again.methods}
    assert (made_by["baseline"], made_by["stump"]) == ("0.1.0", VERSION)
    assert again.versions["ensemble-lab"] == f"0.1.0 and {VERSION}"


def test_a_library_that_is_installed_but_did_not_load_is_not_recorded(done, monkeypatch):
    assert "scipy" in done.study.versions
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    assert "lightgbm" not in made.finish(made.planned(made.table(2, 30), "stump", scores_only=True)).versions


@pytest.mark.parametrize(
    "change",
    [
        lambda saved: saved["task"]["options"].update(target="absent"),
        lambda saved: saved["task"]["options"].update(log_target=True),
        lambda saved: saved["task"].update(classes=["1", "absent"]),
        lambda saved: saved["task"].update(positive=2),
        lambda saved: saved["task"].update(positive=-1),
        lambda saved: saved["task"].update(classes=["1", "1"]),
        lambda saved: saved["task"].update(metric="rmse"),
        lambda saved: saved["task"]["features"][0].update(column="absent"),
        lambda saved: saved["decision"].update(cutoff=7),
        lambda saved: saved.update(identity="../elsewhere"),
        lambda saved: saved.update(own_methods=0),
    ],
)
def test_an_impossible_manifest_is_refused(done, change):
    with pytest.raises(InputError, match="damaged"):
        open_study(edited(pack_study(done.study), change))


def test_a_saved_study_is_compressed(done):
    assert len(pack_study(done.study)) < len(pack_study(done.study, compress=False)) / 3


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
        (lambda content: rewritten(content, "fits/outputs.float32.npy", lambda array: array[:-8]), "damaged"),
        (
            lambda content: rewritten(content, "study.json", lambda t: t.replace(b'"version":2', b'"version":99')),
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
