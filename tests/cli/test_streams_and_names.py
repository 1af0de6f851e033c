"""Standard streams that cannot be written, and arguments that are not UTF-8."""

import os
import shlex
import subprocess
import sys

import made
import pytest

from ensemble_core import load
from ensemble_core.cli.main import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full, and file names of any bytes")
LATIN_NAME = os.fsdecode(b"caf\xe9")


def in_a_shell(rest):
    return subprocess.run(
        f"{shlex.join(made.COMMAND)} {rest}", shell=True, capture_output=True, text=True, cwd=made.ROOT
    )


@pytest.fixture(autouse=True)
def signals_as_they_were(monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)


@pytest.mark.parametrize(
    ("rest", "reason"),
    [("methods >&-", "it is closed"), ("--version >/dev/full", "No space left on device")],
)
def test_results_that_cannot_be_written_get_one_sentence(rest, reason, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    done = in_a_shell(rest)
    assert done.returncode == 2
    assert done.stderr == f"ensemble-lab: The results cannot be written to standard output: {reason}.\n"


def test_a_reader_that_has_left_is_no_error(monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert main(["methods", "--json"]) == 0


def test_with_standard_error_closed_a_refusal_stays_out_of_the_results(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["inspect", "absent.csv"]) == 2
    sys.stderr.close()
    assert capsys.readouterr().out == ""


def test_files_whose_names_are_not_utf8_are_read_and_written(tmp_path, capsys):
    table, study, report = (str(tmp_path / f"{LATIN_NAME}.{ending}") for ending in ("csv", "zip", "html"))
    made.table(2, 60).to_csv(table, index=False)
    words = ["compare", table, "--target", "y", "--methods", "tree", "--scores-only", "--workers", "0"]
    assert main([*words, "--out", study, "--report", report]) == 0
    assert load(study).study.task.table.name == "caf?.csv"
    assert main([*words, "--missing", LATIN_NAME]) == 2
    assert "not UTF-8" in capsys.readouterr().err
