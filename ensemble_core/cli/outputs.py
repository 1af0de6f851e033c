"""A command writes over an earlier output of the same kind, and over nothing else."""

import csv
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from ensemble_core.engine.storage.recognising import is_saved_collection, is_saved_study
from ensemble_core.errors import InputError
from ensemble_core.files import check_writable, same_file

_REPORT_BYTES = 2**24
"""A report names its maker within this many bytes, even after the charting library."""


class Output(NamedTuple):
    """A kind of file that commands write."""

    name: str
    recognises: Callable[[Path], bool]


def check_outputs(outputs: Iterable[tuple[str | None, Output]], inputs: Iterable[str]) -> None:
    """Refuse, before any work is done, a name that cannot be written or that holds something else."""
    taken = list(inputs)
    for name, kind in outputs:
        if not name:
            continue
        if any(same_file(name, other) for other in taken):
            raise InputError(f"{name} is named twice, so it would be overwritten. Choose another name.")
        taken.append(name)
        check_writable(name)
        path = Path(name)
        if path.exists() and path.stat().st_size and not kind.recognises(path):
            raise InputError(
                f"{name} already exists and is not {kind.name}, so it was not overwritten. "
                "Choose another name, or delete that file first."
            )


def _entry(path: Path, name: str) -> bytes:
    """The start of one file inside a zip; empty if there is no such zip or file."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(name) as entry:
            return entry.read(2**16)
    except zipfile.BadZipFile, KeyError, RuntimeError:
        return b""


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_REPORT_BYTES)
    return all(mark in start for mark in (b"<!doctype html>", b"default-src 'none'", b"Ensemble Lab"))


def _is_predictions(path: Path) -> bool:
    if workbook := _entry(path, "xl/workbook.xml"):
        return workbook.count(b"<sheet ") == 1 and b'<sheet name="predictions"' in workbook
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            return "prediction" in next(csv.reader(file), ())
        except csv.Error, UnicodeDecodeError:
            return False


def _is_for_a_paper(path: Path) -> bool:
    return b"Ensemble Lab" in _entry(path, "tables.tex")


def _is_model(path: Path) -> bool:
    return bool(_entry(path, "model.pickle")) and b"Ensemble Lab" in _entry(path, "README.txt")


MODEL = Output("a model from Ensemble Lab", _is_model)
COLLECTION = Output("a saved comparison of many tables", is_saved_collection)
PAPER = Output("earlier output for a paper", _is_for_a_paper)
STUDY = Output("a saved study", is_saved_study)
REPORT = Output("a report of Ensemble Lab", _is_report)
PREDICTIONS = Output("a file of predictions", _is_predictions)
