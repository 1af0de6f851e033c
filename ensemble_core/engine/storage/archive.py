"""A study as one zip of JSON, Parquet and arrays. Nothing in it is ever unpickled."""

import io
import zipfile
from dataclasses import dataclass, fields
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from ensemble_core.arrays import Array
from ensemble_core.data.reading.parquet import unpacked_size
from ensemble_core.data.splits import Part, Splits
from ensemble_core.data.table import Column, Format, ReadOptions, Table
from ensemble_core.data.task import Feature, Task, TaskOptions
from ensemble_core.engine.fits import Fit, Probe, Result
from ensemble_core.engine.study import Design, Study, rows_of
from ensemble_core.errors import InputError
from ensemble_core.methods.catalog import SPECS
from ensemble_core.methods.spec import Method, Value
from ensemble_core.notices import Notice
from ensemble_core.versions import VERSION

FORMAT = "ensemble-lab study"
FORMAT_VERSION = 1
MOST_BYTES = 4 * 10**9
_MOST_MANIFEST_BYTES = 200 * 10**6
_TASK_ARRAYS = ("rows", "x", "y", "units")
_RESULT_ARRAYS = tuple(field.name for field in fields(Result) if field.name not in ("seconds", "rows", "facts"))


@dataclass(frozen=True)
class _Header:
    format: str
    version: int


@dataclass(frozen=True)
class _Table:
    name: str
    columns: tuple[Column, ...]
    reading: ReadOptions
    notices: tuple[Notice, ...]
    sheets: tuple[str, ...]
    format: Format


@dataclass(frozen=True)
class _Task:
    options: TaskOptions
    features: tuple[Feature, ...]
    classes: tuple[str, ...]
    positive: int | None
    metric: str
    notices: tuple[Notice, ...]
    group: str | None
    found_time: str | None = None


@dataclass(frozen=True)
class _Method:
    name: str
    settings: dict[str, Value]
    """All of them, since a default can change."""
    bases: tuple["_Method", ...]
    alias: str
    title: str


@dataclass(frozen=True)
class _Fit:
    method: int
    part: Part
    probe: Probe
    seconds: float
    rows: int
    arrays: tuple[str, ...]


@dataclass(frozen=True)
class _Manifest(_Header):
    versions: dict[str, str]
    table: _Table
    task: _Task
    design: Design
    methods: tuple[_Method, ...]
    """The study's own come first, then those that only its fits use."""
    own_methods: int
    failures: dict[int, str]
    repeats: tuple[int, ...]
    fits: tuple[_Fit, ...]


def pack_study(study: Study) -> bytes:
    task, dealt = study.task, dict(study.splits.dealt)
    methods = [*study.methods, *({fit.method: None for fit in study.results}.keys() - set(study.methods))]
    place = {method: number for number, method in enumerate(methods)}
    arrays = {f"task/{name}": getattr(task, name) for name in _TASK_ARRAYS}
    arrays |= {f"folds/{repeat}": folds for repeat, folds in dealt.items()}
    fits = []
    for number, (fit, result) in enumerate(study.results.items()):
        own = result_arrays(result)
        arrays |= {f"fits/{number}/{name}": array for name, array in own.items()}
        fits.append(_Fit(place[fit.method], fit.part, fit.probe, result.seconds, result.rows, tuple(own)))
    manifest = _Manifest(
        FORMAT,
        FORMAT_VERSION,
        study.versions,
        _Table(**_copy(task.table, _Table)),
        _Task(**_copy(task, _Task)),
        study.design,
        tuple(map(_describe, methods)),
        len(study.methods),
        {place[method]: reason for method, reason in study.failures.items() if method in place},
        tuple(dealt),
        tuple(fits),
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("study.json", TypeAdapter(_Manifest).dump_json(manifest), zipfile.ZIP_DEFLATED)
        archive.writestr("table.parquet", task.table.frame.to_parquet(index=False))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=array.nbytes > 2**30) as file:
                np.save(file, array, allow_pickle=False)
    return content.getvalue()


def open_study(source: str | Path | bytes | IO[bytes], most_bytes: int = MOST_BYTES) -> Study:
    """A saved study, with every result that it had."""
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
            return _unpack(archive, most_bytes)
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{error.filename} cannot be opened: {error.strerror}.") from None
    except Exception as error:  # zipfile, pydantic, numpy and Arrow each have their own ways to say so
        raise InputError("This is not a saved study, or it is damaged. Choose a zip saved by Ensemble Lab.") from error


def result_arrays(result: Result) -> dict[str, Array]:
    own = {name: array for name in _RESULT_ARRAYS if (array := getattr(result, name)).shape != (0,)}
    return own | {f"facts.{name}": array for name, array in result.facts.items()}


def result_from(seconds: float, rows: int, arrays: dict[str, Array]) -> Result:
    facts = {name.removeprefix("facts."): array for name, array in arrays.items() if name.startswith("facts.")}
    return Result(seconds, rows, **{name: arrays.get(name, np.empty(0)) for name in _RESULT_ARRAYS}, facts=facts)


def _copy(source: object, record: Any) -> dict[str, Any]:
    return {field.name: getattr(source, field.name) for field in fields(record)}


def _describe(method: Method) -> _Method:
    return _Method(method.spec.name, method.settings, tuple(map(_describe, method.bases)), method.alias, method.title)


def _restore(saved: _Method) -> Method:
    bases = tuple(map(_restore, saved.bases))
    return Method(SPECS[saved.name], bases, alias=saved.alias, title=saved.title).set(**saved.settings)


def _check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise InputError(
            f"This study unpacks to more than the limit of {most_bytes / 1e6:,.0f} MB, so it is not opened."
        )


def _unpack(archive: zipfile.ZipFile, most_bytes: int) -> Study:
    _check_size(sum(entry.file_size for entry in archive.infolist()), most_bytes)
    _check_size(archive.getinfo("study.json").file_size, min(_MOST_MANIFEST_BYTES, most_bytes // 10))
    text = archive.read("study.json")
    header = TypeAdapter(_Header).validate_json(text)
    if header.format != FORMAT:
        raise ValueError(header.format)
    if header.version > FORMAT_VERSION:
        raise InputError(f"This study was saved by a newer Ensemble Lab than this one ({VERSION}). Upgrade to open it.")
    saved = TypeAdapter(_Manifest).validate_json(text)

    def array(name: str) -> Array:
        loaded: Array = np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
        return loaded

    table = Table(frame=_frame(archive.read("table.parquet"), most_bytes), **_copy(saved.table, _Table))
    arrays: dict[str, Any] = {name: array(f"task/{name}") for name in _TASK_ARRAYS}
    task = Task(table, **arrays, **_copy(saved.task, _Task))
    methods, rows, design = list(map(_restore, saved.methods)), rows_of(task), saved.design
    _check_task(task)
    dealt = {repeat: array(f"folds/{repeat}") for repeat in saved.repeats}
    splits = Splits(task.units, rows.strata, design.folds, rows.ordered, design.seed, dealt)
    results = {
        Fit(methods[fit.method], fit.part, fit.probe): result_from(
            fit.seconds, fit.rows, {name: array(f"fits/{number}/{name}") for name in fit.arrays}
        )
        for number, fit in enumerate(saved.fits)
    }
    failures = {methods[number]: reason for number, reason in saved.failures.items()}
    study = Study(task, design, tuple(methods[: saved.own_methods]), splits, results, failures, saved.versions)
    _check_results(study)
    return study


def _frame(data: bytes, most_bytes: int) -> pd.DataFrame:
    _check_size(unpacked_size(data, most_bytes), most_bytes)
    return pd.read_parquet(io.BytesIO(data))


def _check_task(task: Task) -> None:
    count = len(task.y)
    if (
        task.x.shape != (count, len(task.features))
        or not task.rows.shape == task.units.shape == (count,)
        or max(task.rows.max(), task.units.max()) >= len(task.table.frame)
        or list(task.table.frame) != [column.name for column in task.table.columns]
        or (task.classes and task.y.max() >= len(task.classes))
    ):
        raise ValueError("the task does not match its table")


def _check_results(study: Study) -> None:
    width, held_out = (
        len(study.task.classes) or 1,
        {part: len(study.splits.test(part)) for part in study.splits.outer()},
    )
    study.metric()
    for fit, result in study.results.items():
        expected = (held_out.get(fit.part), width), (len(study.metrics),)
        if fit.is_outer and fit.part in held_out and (result.outputs.shape, result.scores.shape) != expected:
            raise ValueError("a result does not match its fold")
