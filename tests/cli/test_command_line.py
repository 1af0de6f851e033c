import json
import os
import signal
import socket
import subprocess
import sys
import time

import made
import psutil
import pytest

from ensemble_core import compare
from ensemble_core.cli.main import main
from ensemble_core.methods.catalog import SPECS


@pytest.fixture
def csv(tmp_path):
    made.table(2, 120).to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


def call(capsys, *arguments):
    handler = signal.getsignal(signal.SIGTERM)
    code = main(list(map(str, arguments)))
    signal.signal(signal.SIGTERM, handler)
    return code, *capsys.readouterr()


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_help_imports_no_heavy_library():
    imported = subprocess.run(
        [sys.executable, "-X", "importtime", *made.COMMAND[1:], "--help"], capture_output=True, text=True, cwd=made.ROOT
    )
    assert "compare" in imported.stdout
    assert not any(name in imported.stderr for name in ("numpy", "pandas", "sklearn", "streamlit"))


def test_methods_lists_the_catalog(capsys):
    assert [method["id"] for method in strict(call(capsys, "methods", "--json")[1])] == list(SPECS)
    assert "random_forest" in call(capsys, "methods")[1]


def test_inspect_describes_every_column(capsys, tmp_path):
    path = tmp_path / "table.txt"
    made.table(2, 120).to_csv(path, index=False, sep=";", decimal=",")
    found = strict(call(capsys, "inspect", path, "--target", "y", "--drop", "noise", "--json")[1])
    columns = {column["name"]: column for column in found["columns"]}
    assert (found["rows"], found["task"], found["classes"]) == (120, "classification", {"1": 60, "2": 60})
    assert set(columns["region"]["levels"]) == {"EU", "NA", "<5"}
    assert columns["mass [kg]"]["max"] == made.table(2, 120)["mass [kg]"].max()
    assert [name for name, column in columns.items() if not column["used"]] == ["noise", "y"]
    assert "mass [kg]" in call(capsys, "inspect", path)[1]


def test_compare_prints_the_numbers_that_python_gives(csv):
    ids = "tree,linear,adaboost:tree,voting"
    printed = made.command(
        "compare",
        csv,
        "--target",
        "y",
        "--json",
        "--methods",
        ids,
        "--members",
        5,
        "--set",
        "adaboost:tree.max_depth=2",
    )
    expected = compare(csv, "y", ids, members=5, settings={"adaboost:tree": {"max_depth": 2}}, workers=0)
    assert made.numbers(strict(printed.stdout)) == made.numbers(expected.summary())
    assert printed.stderr == ""


def test_compare_prints_a_table_and_keeps_fits_only_when_asked(capsys, csv, tmp_path, monkeypatch):
    monkeypatch.setenv("ENSEMBLE_LAB_HOME", str(tmp_path / "home"))
    words = ("compare", csv, "--target", "y", "--methods", "linear", "--workers", 0)
    assert "Use Linear model." in call(capsys, *words)[1]
    assert not (tmp_path / "home").exists()
    fits = [strict(call(capsys, *words, "--resume", "--json")[1])["timing"]["fits"] for _ in range(2)]
    assert fits[0] > 0 == fits[1]
    call(capsys, "forget")
    assert not list((tmp_path / "home").iterdir())


@pytest.mark.parametrize(
    ("content", "words", "message"),
    [
        ("", [], "empty"),
        ("y\n1\n2\n", [], "one column"),
        ("x,y\n" + "".join(f"{n}.5,a\n" for n in range(40)), [], "one value"),
        ("x,y\n1,a\n2,b\n", [], "rows"),
        (None, ["--target", "Y?"], "Y?"),
        (None, ["--folds", "1"], "folds"),
        (None, ["--metric", "rmse"], "accuracy"),
        (None, ["--set", "nonsense"], "METHOD.SETTING=VALUE"),
        (None, ["--out", "/no/such/folder/study.zip"], "cannot be written"),
    ],
)
def test_bad_input_exits_2_with_the_cause(capsys, csv, content, words, message):
    if content is not None:
        csv.write_text(content)
    code, out, err = call(capsys, "compare", csv, "--target", "y", "--workers", 0, *words)
    assert (code, out) == (2, "")
    assert message in err


def test_the_input_is_never_overwritten(capsys, csv):
    assert call(capsys, "compare", csv, "--target", "y", "--workers", 0, "--report", csv)[0] == 2
    assert csv.read_text().startswith("mass")


@pytest.mark.parametrize("words", [[], ["--drivers"]])
def test_the_report_has_the_drivers_on_request(capsys, csv, words):
    report = csv.with_name("report.html")
    study = ("--target", "y", "--methods", "linear", "--workers", 0)
    assert call(capsys, "compare", csv, *study, "--report", report, *words)[0] == 0
    assert ("What drives the predictions" in report.read_text(encoding="utf-8")) == bool(words)


def test_a_busy_port_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        code, _, err = call(capsys, "--no-browser", "--port", busy.getsockname()[1])
    assert code == 2 and "already in use" in err and "--port" in err


def test_without_xgboost_the_rest_still_works(csv, tmp_path):
    for name in ("xgboost", "lightgbm"):
        (tmp_path / f"{name}.py").write_text("raise OSError('libomp.dylib could not be loaded')")
    words = ("compare", csv, "--target", "y", "--json", "--members", 5, "--scores-only")
    found = strict(made.command(*words, env=os.environ | {"PYTHONPATH": str(tmp_path)}).stdout)
    assert list(found["failed"]) == ["xgboost"] and "libomp" in found["failed"]["xgboost"]
    assert {"gbdt", "blend", "random_forest"} <= set(found["methods"])


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
@pytest.mark.parametrize(
    ("name", "workers_too"),
    [("SIGINT", False), ("SIGTERM", False), ("SIGKILL", False), ("SIGHUP", True), ("SIGKILL", True)],
)
def test_a_signal_leaves_no_worker_and_no_file(csv, tmp_path, name, workers_too):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    words = ["compare", csv, "--target", "y", "--methods", "bagging:neural_net", "--members", "2000", "--workers=1"]
    process = subprocess.Popen(
        [*made.COMMAND, *words, "--out", scratch / "study.zip"],
        cwd=made.ROOT,
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: [signal.signal(each, signal.SIG_DFL) for each in (signal.SIGINT, signal.SIGHUP)],
    )
    progress = ""
    while " fits" not in progress:
        assert process.poll() is None
        progress += process.stderr.read(1)
    time.sleep(1)
    assert not list(scratch.iterdir())
    children = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if workers_too else os.kill)(process.pid, getattr(signal, name))
    _, err = process.communicate(timeout=60)
    assert children and not made.survivors(children)
    assert not list(scratch.iterdir()) and "Traceback" not in err
