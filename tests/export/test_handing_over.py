import io
import json
import pickle
import re
import subprocess
import sys
import zipfile
from functools import cache
from importlib import metadata

import made
import numpy as np
import pandas as pd
import pytest
from decision_tables import quick

from ensemble_core.engine.study import rows_of
from ensemble_core.export.scored_file import scored_csv
from ensemble_core.methods.catalog import SPECS
from ensemble_core.methods.ids import resolve, serves
from ensemble_core.methods.portable import portable
from ensemble_core.methods.predictor import train_predictor
from ensemble_core.model.new_rows import read_new

ROWS = 83
"""A prime, so that no other array has this length by chance."""
IDS = [
    *(
        name + {"family": ":tree", "combiner": ":tree+linear"}.get(spec.role, "") + "@trials=2" * (name == "tuned")
        for name, spec in SPECS.items()
        if not spec.missing
    ),
    *("blend@effort=light", "bagging:bagging:linear", "bagging:knn", "stacking:tree+linear@meta=random_forest"),
    *("voting:tree+linear@rule=weighted_mean", "voting:tree+linear@rule=bayesian"),
]
COMPARE_WITH_ROWS = {"knn", "svm", "weighted_knn", "kernel_ridge", "dynamic:tree", "bagging:knn"}

AS_IF_INSTALLED = """
import runpy, sys

class Absent:
    def find_spec(self, name, path, target=None):
        if name.partition(".")[0] in {absent}:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Absent())
sys.path.insert(0, ".")
program = runpy.run_path("predict.py")
assert [program["main"](arguments) for arguments in {runs}] == {codes}
ours = [module.__file__ for name, module in sys.modules.items() if name.startswith("ensemble_core")]
assert all(file.startswith({folder!r}) or file.startswith(".") for file in ours), ours
"""


def arrays_in(packed):
    found = []

    class Finder(pickle.Pickler):
        def reducer_override(self, part):
            if isinstance(part, np.ndarray):
                found.append(part)
            return NotImplemented

    Finder(io.BytesIO(), 5).dump(pickle.loads(packed))
    return found


@cache
def task_of(classes):
    return made.task_of(made.table(classes, ROWS))


@pytest.mark.parametrize("id", IDS)
@pytest.mark.parametrize("classes", [2, 0])
def test_every_method_leaves_with_the_same_digits_and_no_rows_unless_it_says_so(classes, id):
    task = task_of(classes)
    method = resolve([id], {}, 3, not classes, task.metric)[-1]
    if not serves(method, not classes) or (not classes and "bayesian" in id):
        return
    predictor = train_predictor(rows_of(task), method, 0)
    packed = portable(predictor)
    x = np.random.default_rng(0).permuted(task.x, axis=0)
    np.testing.assert_array_equal(packed.predictor.outputs(x), predictor.outputs(x))
    assert "daal4py" not in packed.libraries
    assert packed.holds_targets == ("bayesian" in id)
    if not id.startswith("blend"):
        assert packed.holds_rows == (id in COMPARE_WITH_ROWS)
    if not (packed.holds_rows or packed.holds_targets):
        seen = predictor.encoder.encode(task.x)
        rows = [row.tobytes() for view in (task.x, seen.scaled, seen.for_trees) for row in view]
        arrays = [array for array in arrays_in(packed.predictor.packed) if array.dtype.kind == "f"]
        assert not any(row in np.ascontiguousarray(array).tobytes() for array in arrays for row in rows)
        assert not any(np.array_equal(array, task.y) for array in arrays_in(packed.predictor.packed))


def absent_without(requirements):
    """The modules of every installed package that these requirements would not bring."""
    wanted = set()
    waiting = re.findall(r"^[\w-]+", requirements, re.MULTILINE)
    while waiting:
        name = waiting.pop().lower().replace("_", "-")
        if name not in wanted:
            wanted.add(name)
            needs = next((found.requires for found in metadata.distributions(name=name)), None) or ()
            waiting += [re.match(r"[\w-]+", need)[0] for need in needs if "extra" not in need]
    providers = metadata.packages_distributions()
    absent = {
        module for module, names in providers.items() if not wanted & {n.lower().replace("_", "-") for n in names}
    }
    return absent - {"ensemble_core", *sys.stdlib_module_names}


def patients(rows, seed):
    rng = np.random.default_rng(seed)
    frame = made.table(2, rows, seed)
    frame["y"] = frame.y.map({"1": "-1", "2": "+1"})
    frame["name"] = [f"Secret-{seed}-{row}" for row in range(rows)]
    frame["doctor"] = rng.choice(["Secret Smith", "Secret Jones"], rows)
    frame["seen"] = (pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 600, rows), "D")).strftime("%d.%m.%Y")
    frame["notes"] = [
        " ".join(words)
        for words in rng.choice(["Secret", "pain", "in", "the", "left", "arm", "at", "night"], (rows, 9))
    ]
    return frame.to_csv(index=False, sep=";", decimal=",").encode()


def test_the_folder_runs_on_its_requirements_alone_and_holds_nothing_of_the_rows(tmp_path):
    method = "stacking:random_forest+gbdt+xgboost"
    results = quick(patients(150, 0), "y", [method], folds=2, drop=["doctor"], find_time=False).decide(
        method, cutoff=0.3
    )
    assert {"notes", "seen"} <= set(results.study.task.used)
    assert "holds no rows" in results.export_model(tmp_path / "model.zip")
    with zipfile.ZipFile(tmp_path / "model.zip") as archive:
        assert [name for name in archive.namelist() if b"Secret" in archive.read(name)] == []
        assert not any(name.startswith(("ensemble_core/ui", "ensemble_core/views")) for name in archive.namelist())
        archive.extractall(tmp_path)
    assert [column["name"] for column in json.loads((tmp_path / "columns.json").read_text())["columns"]] == list(
        results.study.task.used
    )
    requirements = (tmp_path / "requirements.txt").read_text()
    assert all("==" in line for line in requirements.splitlines())
    absent = absent_without(requirements)
    assert "streamlit" in absent

    (tmp_path / "new.csv").write_bytes(patients(30, 1))
    (tmp_path / "other.csv").write_text("a,b\n1,2\n")
    runs = [["new.csv", "out.csv"], ["example.csv", "check.csv"], ["new.csv", "out.xlsx"], ["out.xlsx", "again.csv"]]
    runs += [["new.csv", "new.csv"], ["other.csv", "none.csv"], ["absent.csv", "none.csv"], []]
    program = AS_IF_INSTALLED.format(absent=absent, runs=runs, codes=[0] * 4 + [2] * 4, folder=str(tmp_path))
    done = subprocess.run([sys.executable, "-I", "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    model = results.model()
    new = read_new(model.schema, patients(30, 1))
    assert (tmp_path / "out.csv").read_bytes() == scored_csv(new, model.columns(new, model.outputs(new), 0.3))
    assert set(pd.read_csv(tmp_path / "out.csv", dtype=str).prediction) == {"+1", "-1"}
    assert (tmp_path / "check.csv").read_bytes() == (tmp_path / "example_predictions.csv").read_bytes()
    assert pd.read_csv(tmp_path / "check.csv").unusual.isna().all()


def test_a_model_that_needs_rows_says_so_in_the_folder(tmp_path):
    table = made.table(0, ROWS).rename(columns={"noise": "-80 freezer"})  # example.csv must guard this name
    said = quick(table, "y", ["knn"], folds=2).export_model(tmp_path / "model.zip", "knn")
    assert "holds rows of your table" in said
    assert said in zipfile.ZipFile(tmp_path / "model.zip").read("README.txt").decode()
