"""A study as one zip of JSON, Parquet and arrays. Nothing in it is ever unpickled."""

import contextlib
import io
import math
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from ensemble_core.arrays import Array
from ensemble_core.data.reading.parquet import unpacked_size
from ensemble_core.data.schema import coded
from ensemble_core.data.splits import Splits
from ensemble_core.data.table import Table
from ensemble_core.data.task import FILE_ORDER, Task
from ensemble_core.engine.fits import Fit, FitResult
from ensemble_core.engine.storage import format_1
from ensemble_core.engine.storage.manifest import (
    FORMAT,
    FORMAT_VERSION,
    Header,
    Label,
    Manifest,
    Place,
    SavedFit,
    SavedMethod,
    SavedTable,
    SavedTask,
    fields_of,
)
from ensemble_core.engine.storage.recognising import COLLECTION_MANIFEST
from ensemble_core.engine.storage.results import arrays_of, restore_result
from ensemble_core.engine.study import IDENTITY, MOST_REPEATS, Design, Study, new_study, splits_for
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method, Value
from ensemble_core.versions import VERSION

MOST_BYTES = 4 * 10**9
_MOST_MANIFEST_BYTES = 200 * 10**6
_MANIFEST = "study.json"
_TASK_ARRAYS = ("rows", "x", "y", "units")
COMPRESSION_LEVEL = 4
"""Higher levels take twice as long, to save a few percent."""


class DamagedStudy(InputError):
    """The file will never open, unlike one that is too large, too new or out of reach just now."""


class Refused(InputError):
    """A sound study that is not opened."""


def pack_study(study: Study, compress: bool = True) -> bytes:
    """The zip's bytes."""
    task = study.task
    assigned = {repeat: study.splits.folds(repeat) for repeat in (*range(study.design.repeats), *study.splits.assigned)}
    others = dict.fromkeys(fit.method for fit in study.results if fit.method not in study.methods)
    methods = [*study.methods, *others]
    place = {method: number for number, method in enumerate(methods)}
    libraries = study.library_sets()
    joined = _JoinedArrays()
    fits = []
    for fit, result in study.results.items():
        places = {name: joined.add(name, array) for name, array in arrays_of(result).items()}
        made_by = libraries.index(result.libraries)
        fits.append(SavedFit(place[fit.method], fit.part, fit.probe, result.seconds, result.rows, places, made_by))
    manifest = Manifest(
        format=FORMAT,
        version=FORMAT_VERSION,
        identity=study.identity,
        name=study.name,
        table=SavedTable(**fields_of(task.table, SavedTable)),
        task=SavedTask(**fields_of(task, SavedTask)),
        labels=study.labels if all(isinstance(label, Label) for label in study.labels) else (),
        design=study.design,
        decision=study.decision,
        methods=tuple(map(SavedMethod.of, methods)),
        own_methods=len(study.methods),
        failures={place[method]: reason for method, reason in study.failures.items() if method in place},
        repeats=tuple(assigned),
        metrics=tuple(metric.name for metric in study.metrics),
        libraries=tuple(libraries),
        fits=tuple(fits),
    )
    arrays = [(f"task/{name}", getattr(task, name)) for name in _TASK_ARRAYS]
    arrays += [(f"folds/{repeat}", folds) for repeat, folds in assigned.items()]
    content = io.BytesIO()
    compression = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(content, "w", compression, compresslevel=COMPRESSION_LEVEL) as archive:
        archive.writestr(_MANIFEST, _adapter(Manifest).dump_json(manifest))
        archive.writestr("table.parquet", task.table.frame.to_parquet(index=False))
        for name, array in (*arrays, *joined.files()):
            with archive.open(f"{name}.npy", "w", force_zip64=array.nbytes > 2**30) as file:
                np.save(file, array, allow_pickle=False)
    return content.getvalue()


def open_study(source: str | Path | bytes | IO[bytes], most_bytes: int = MOST_BYTES) -> Study:
    """A saved study of any format so far, with every result that it had."""
    with opening(source) as archive:
        return _unpack(archive, _manifest(archive, most_bytes), most_bytes)


def read_manifest(source: str | Path | bytes) -> Manifest:
    """What a saved study says of itself, without its table and results."""
    with opening(source) as archive:
        return _manifest(archive, MOST_BYTES)


class _JoinedArrays:
    """Arrays of one name and type, end to end: a study has thousands, and most are smaller than a file's header."""

    def __init__(self) -> None:
        self._pieces: dict[str, list[Array]] = {}
        self._sizes: dict[str, int] = {}

    def add(self, name: str, array: Array) -> Place:
        file = f"fits/{name}.{array.dtype.name}"
        start = self._sizes.get(file, 0)
        self._pieces.setdefault(file, []).append(array)
        self._sizes[file] = start + array.size
        return Place(file, start, array.shape)

    def files(self) -> Iterator[tuple[str, Array]]:
        return ((file, np.concatenate(pieces, axis=None)) for file, pieces in self._pieces.items())


@cache
def _adapter(record: type) -> TypeAdapter[Any]:
    return TypeAdapter(record)


@contextlib.contextmanager
def opening(source: str | Path | bytes | IO[bytes]) -> Iterator[zipfile.ZipFile]:
    """The open zip. Whatever goes wrong while it is read becomes an error that a user can act on."""
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
            yield archive
    except Refused:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{error.filename} cannot be opened: {error.strerror}.") from None
    except MemoryError:
        raise InputError("There is not enough memory to open this study. Close other programs and retry.") from None
    except Exception as error:  # zipfile, pydantic, numpy and Arrow each have their own ways to say so
        message = "This is not a saved study, or it is damaged. Choose a zip saved by Ensemble Lab."
        raise DamagedStudy(message) from error


def check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise Refused(f"This study unpacks to more than the limit of {most_bytes / 1e6:,.0f} MB, so it is not opened.")


def _manifest(archive: zipfile.ZipFile, most_bytes: int) -> Manifest:
    if COLLECTION_MANIFEST in archive.namelist():
        raise Refused(
            "This is a comparison over many tables. Open it on the Studies page, with `ensemble-lab benchmark` or "
            "with load_benchmark; or unzip it, and open one of its studies."
        )
    check_size(sum(entry.file_size for entry in archive.infolist()), most_bytes)
    check_size(archive.getinfo(_MANIFEST).file_size, min(_MOST_MANIFEST_BYTES, most_bytes // 10))
    text = archive.read(_MANIFEST)
    header = _adapter(Header).validate_json(text)
    if header.format != FORMAT:
        raise ValueError(header.format)
    if header.version > FORMAT_VERSION:
        raise Refused(f"This study was saved by a newer Ensemble Lab than this one ({VERSION}). Upgrade to open it.")
    manifest: Manifest = _adapter(Manifest).validate_json(format_1.upgrade(text) if header.version == 1 else text)
    return manifest


def _unpack(archive: zipfile.ZipFile, saved: Manifest, most_bytes: int) -> Study:
    @cache
    def load(file: str) -> Array:
        array: Array = np.load(io.BytesIO(archive.read(f"{file}.npy")), allow_pickle=False)
        return array

    def find(place: Place) -> Array:
        if place.shape is None:
            return load(place.file)
        return load(place.file)[place.start : place.start + math.prod(place.shape)].reshape(place.shape)

    table = Table(frame=_frame(archive.read("table.parquet"), most_bytes), **fields_of(saved.table, SavedTable))
    arrays: dict[str, Any] = {name: load(f"task/{name}") for name in _TASK_ARRAYS}
    task = Task(table, **arrays, **fields_of(saved.task, SavedTask))
    splits = replace(splits_for(task, saved.design), assigned={n: load(f"folds/{n}") for n in saved.repeats})
    methods = [method.restore() for method in saved.methods]
    own = tuple(methods[: saved.own_methods])
    _check(task, splits, saved)
    design = _keeping_settings(task, saved.design, own)
    study = Study(
        task,
        design,
        _relabelled(own, task, design),
        splits,
        failures={methods[number]: reason for number, reason in saved.failures.items()},
        labels=saved.labels,
        identity=saved.identity,
        name=saved.name,
    )
    results = {}
    check_size(sum(find(place).nbytes for stored in saved.fits for place in stored.arrays.values()), most_bytes)
    for stored in saved.fits:
        fit = Fit(methods[stored.method], stored.part, stored.probe)
        bare = FitResult(stored.seconds, stored.rows, np.empty(0), libraries=saved.libraries[stored.libraries])
        found = {name: find(place) for name, place in stored.arrays.items()}
        results[fit] = restore_result(study, fit, bare, found, saved.metrics)
    study.metric()  # refuses one that the task cannot have
    return replace(study, results=results).decide(**vars(saved.decision))


def _frame(data: bytes, most_bytes: int) -> pd.DataFrame:
    check_size(unpacked_size(data, most_bytes), most_bytes)
    return pd.read_parquet(io.BytesIO(data))


def _check(task: Task, splits: Splits, saved: Manifest) -> None:
    """What every page takes for granted."""
    rows = len(task.y)
    columns = list(task.table.frame)
    classes = len(task.classes)
    sound = {
        "identity": re.fullmatch(IDENTITY, saved.identity),
        "methods": 0 < saved.own_methods <= len(saved.methods),
        "columns": columns == [column.name for column in task.table.columns] and set(task.used) <= set(columns),
        "target": task.options.target in columns and task.options.target not in task.used and _fits_its_column(task),
        "group": task.group in (None, *columns),
        "time": task.time in (None, FILE_ORDER, *columns),
        "features": task.x.shape == (rows, len(task.features)) and task.x.dtype.kind == "f",
        "rows": all(_are_positions(values, rows, len(task.table.frame)) for values in (task.rows, task.units)),
        "folds": all(_are_positions(folds + 1, rows, splits.count + 1) for folds in splits.assigned.values()),
        "fits": all(0 <= fit.part.repeat < MOST_REPEATS and 0 <= fit.part.fold < splits.count for fit in saved.fits),
        "values": _are_positions(task.y, rows, classes) if classes else task.y.dtype.kind == "f",
        "classes": len(set(task.classes)) == classes != 1 and len(saved.labels) in (0, classes),
        "class of interest": task.positive in ((0, 1) if classes == 2 else (None,)),
    }
    if unsound := [part for part, is_sound in sound.items() if not is_sound]:
        raise ValueError(f"impossible {', '.join(unsound)}")


def _fits_its_column(task: Task) -> bool:
    """Whether the target column holds the task's classes, or else numbers."""
    column = task.table.frame[task.options.target]
    if task.classes:
        return set(task.classes) <= set(coded(column)[1]) and not task.options.log_target
    return bool(column.dtype.kind == "f")


def _are_positions(values: Array, count: int, below: int) -> bool:
    return values.shape == (count,) and values.dtype.kind in "iu" and 0 <= values.min() <= values.max() < below


def _keeping_settings(task: Task, design: Design, methods: Sequence[Method]) -> Design:
    """The design with every setting spelled out whose default has changed, so that a rerun finds its fits done."""
    settings = {id: dict(values) for id, values in design.settings.items()}
    for id, name, value in _differences(methods, _methods_today(task, design)):
        settings.setdefault(id, {})[name] = value
    return replace(design, settings=settings)


def _relabelled(methods: Sequence[Method], task: Task, design: Design) -> tuple[Method, ...]:
    """With today's labels, since earlier versions gave some methods the same one."""
    today = {(method.id, method.key): method for method in _methods_today(task, design)}
    return tuple(today.get((method.id, method.key), method) for method in methods)


def _methods_today(task: Task, design: Design) -> tuple[Method, ...]:
    try:
        return new_study(task, design).methods
    except InputError:  # it cannot be rerun as it is, but its results can still be read
        return ()


def _differences(saved: Sequence[Method], today: Sequence[Method]) -> Iterator[tuple[str, str, Value]]:
    by_id = {method.id: method for method in today}
    for method in saved:
        if other := by_id.get(method.id):
            yield from ((method.id, name, value) for name, value in method.settings.items() if value != other[name])
            yield from _differences(method.bases, other.bases)
