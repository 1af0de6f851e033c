"""Finished fits on disk, so that a crash or a restart repeats none of them.

It is only a convenience: whatever cannot be written or read is fitted again.
"""

import contextlib
import hashlib
import io
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import platformdirs

from ensemble_core.engine.fits import Fit, Result
from ensemble_core.engine.plan import outstanding
from ensemble_core.engine.storage.archive import open_study, pack_study, result_arrays, result_from
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.files import DRAFT_PREFIX, write_atomically
from ensemble_core.versions import library_versions

MOST_BYTES = 2 * 10**9
_STUDY = "study.zip"
_NAME = "name"
_DIGEST = "[0-9a-f]{64}"
_OUR_FILE = re.compile(rf"{re.escape(_STUDY)}|{_NAME}|{_DIGEST}|{re.escape(DRAFT_PREFIX)}\w+")
"""The user may have files of their own under the same root, so nothing else is ever counted or deleted."""


@dataclass(frozen=True)
class Stored:
    folder: Path
    name: str
    modified: float


class Store:
    """A folder for each table and split: the study without its results, and a file for each fit."""

    def __init__(self, root: Path | None = None, most_bytes: int = MOST_BYTES) -> None:
        home = os.environ.get("ENSEMBLE_LAB_HOME") or platformdirs.user_cache_dir("ensemble-lab", appauthor=False)
        self.root, self.most_bytes = root or Path(home) / "studies", most_bytes
        self._used = 0

    def begin(self, study: Study) -> None:
        """Note the study, so that it can be offered again."""
        folder = self._folder(study)
        with contextlib.suppress(OSError, InputError):
            self.root.mkdir(0o700, parents=True, exist_ok=True)
            folder.mkdir(0o700, exist_ok=True)
            self._used = sum(map(_size, self._folders()))
            self._write(folder / _STUDY, pack_study(replace(study, results={})))
            self._write(folder / _NAME, f"{study.task.table.name}: {study.task.options.target}".encode())

    def keep(self, study: Study, fit: Fit, result: Result) -> None:
        content = io.BytesIO()
        np.savez(content, allow_pickle=False, facts=[result.seconds, result.rows], **result_arrays(result))
        with contextlib.suppress(OSError, InputError):
            self._write(self._folder(study) / fit.digest, content.getvalue())

    def fill(self, study: Study, fits: Iterable[Fit]) -> Study:
        """The study, with whichever of these fits and their needs are stored."""
        folder, results = self._folder(study), dict(study.results)
        for fit in outstanding(study, fits) if folder.is_dir() else ():
            with contextlib.suppress(Exception), np.load(folder / fit.digest, allow_pickle=False) as file:
                arrays = dict(file)
                seconds, rows = arrays.pop("facts")
                results[fit] = result_from(float(seconds), int(rows), arrays)
        return replace(study, results=results)

    def studies(self) -> list[Stored]:
        """The newest first."""
        found = []
        for name in (folder / _NAME for folder in self._folders()):
            with contextlib.suppress(OSError, ValueError):
                found.append(Stored(name.parent, name.read_text("utf-8"), name.stat().st_mtime))
        return sorted(found, key=lambda stored: -stored.modified)

    def open(self, stored: Stored) -> Study:
        """The study without results, for `fill`."""
        try:
            return replace(open_study(stored.folder / _STUDY), versions=library_versions())
        except InputError:
            _delete(stored.folder)
            raise InputError("That study was damaged on disk and has been removed. Open its file again.") from None

    def clear(self) -> None:
        """Delete every kept study, and nothing that the store did not write."""
        for folder in self._folders():
            _delete(folder)
        with contextlib.suppress(OSError):
            self.root.rmdir()

    def _folders(self) -> list[Path]:
        return [path for path in self.root.glob("*/") if re.fullmatch(_DIGEST, path.name) and not path.is_symlink()]

    def _folder(self, study: Study) -> Path:
        """Other library versions give other numbers, so they do not share fits."""
        return self.root / hashlib.sha256(f"{study.key} {library_versions()}".encode()).hexdigest()

    def _write(self, path: Path, content: bytes) -> None:
        """Makes room by removing the oldest other studies, and writes nothing if that is not enough."""
        if len(content) > self.most_bytes:
            return
        if self._used + len(content) > self.most_bytes:
            for folder in sorted(set(self._folders()) - {path.parent}, key=lambda other: other.stat().st_mtime):
                if self._used + len(content) > self.most_bytes:
                    self._used -= _size(folder)
                    _delete(folder)
        if self._used + len(content) <= self.most_bytes:
            write_atomically(path, content)
            self._used += len(content)


def _files(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if _OUR_FILE.fullmatch(path.name) and path.is_file()]


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in _files(folder))


def _delete(folder: Path) -> None:
    """The folder itself goes only if that leaves it empty."""
    for path in _files(folder):
        with contextlib.suppress(OSError):
            path.unlink()
    with contextlib.suppress(OSError):
        folder.rmdir()
