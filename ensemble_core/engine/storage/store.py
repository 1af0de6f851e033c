"""Studies kept on this computer, fit by fit, so that a crash or a restart repeats none of them.

Whatever cannot be written or read is fitted again. When the store is full the oldest studies make way, but never one
that the user has named.
"""

import contextlib
import hashlib
import json
import os
import re
import weakref
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
from pydantic import TypeAdapter

from ensemble_core.data.task import Task
from ensemble_core.engine.decision import Decision
from ensemble_core.engine.fits import Fit, FitResult
from ensemble_core.engine.plan import outstanding, plan
from ensemble_core.engine.storage.archive import DamagedStudy, open_study, pack_study
from ensemble_core.engine.storage.kept_fits import FIT_NAME, FORMAT_1_SETUP, KeptFits, file_name, pack_fit
from ensemble_core.engine.study import IDENTITY, Design, Study
from ensemble_core.engine.widening import widening_fits, wider_blends, with_widest
from ensemble_core.errors import InputError
from ensemble_core.files import DRAFT_PREFIX, write_atomically
from ensemble_core.methods.spec import Method
from ensemble_core.versions import VERSION, are_installed
from ensemble_core.wording import unused_name

MOST_BYTES = 2 * 10**9
_SETUP = "setup.zip"
"""The study without its results."""
_NAME = "name"
"""Its date is that of the study's last run."""
_NAMED = "named"
"""An empty file, which says that the user chose the name."""
_DECISION = "decision.json"
_FAILURES = "failures.json"
_SUMMARY = "summary.json"
_LONGEST_NAME = 100
_NAMED_FILES = (_SETUP, FORMAT_1_SETUP, _NAME, _NAMED, _DECISION, _FAILURES, _SUMMARY)
_OUR_FILE = re.compile("|".join([*map(re.escape, _NAMED_FILES), FIT_NAME]))
"""The user may have files of their own under the same root, so nothing else is ever counted or deleted."""


@dataclass(frozen=True)
class Stored:
    """A kept study, as it is listed."""

    folder: Path
    name: str
    modified: float

    @property
    def identity(self) -> str:
        return self.folder.name


class _Setup(NamedTuple):
    """What a study's set-up file follows from."""

    task: weakref.ref[Task]
    identity: str
    design: Design
    methods: tuple[Method, ...]
    labels: tuple[Any, ...]
    repeats: set[int]


class Store:
    """A folder for each study, named by its identity. Studies that share a fit each have a link to its file."""

    def __init__(self, root: Path | None = None, most_bytes: int = MOST_BYTES) -> None:
        home = os.environ.get("ENSEMBLE_LAB_HOME") or platformdirs.user_cache_dir("ensemble-lab", appauthor=False)
        self.root = root or Path(home) / "studies"
        self.most_bytes = most_bytes
        self._used = 0
        self._last_setup: _Setup | None = None

    def begin(self, study: Study) -> None:
        """Keep the study and the results that it has so far, so that it can be offered again."""
        folder = self.root / study.identity
        with contextlib.suppress(OSError, InputError):
            self.root.mkdir(0o700, parents=True, exist_ok=True)
            folder.mkdir(0o700, exist_ok=True)
            self._used = sum(map(_size, self._folders()))
            self._keep_setup(study)
            self.keep_failures(study, study.failures)
            if (folder / _NAME).exists():
                (folder / _NAME).touch()
            else:
                self._write(folder / _NAME, unused_name(study.title, {s.name for s in self.studies()}).encode())
            if study.decision != Decision():  # or running a study again would withdraw what was decided on it
                self.keep_decision(study)
            present = {path.name for path in folder.iterdir()}
            relatives = self._relatives(study)
            for fit, result in study.results.items():
                if file_name(fit, result) not in present:
                    self._share(study, fit, result, relatives)

    def keep(self, study: Study, fit: Fit, result: FitResult) -> None:
        """Add a fit's result to a study that has begun."""
        with contextlib.suppress(OSError, InputError):
            self._write(self.root / study.identity / file_name(fit, result), pack_fit(study, fit, result))

    def keep_decision(self, study: Study) -> None:
        """Note the decision of a study that has begun."""
        with contextlib.suppress(OSError, InputError):
            self._write(self.root / study.identity / _DECISION, json.dumps(vars(study.decision)).encode())

    def keep_failures(self, study: Study, failures: Mapping[Method, str]) -> None:
        """Note which methods of a study that has begun have failed, so that opening it does not try them again."""
        path = self.root / study.identity / _FAILURES
        by_id = {method.id: failures[method] for method in study.methods if method in failures}
        with contextlib.suppress(OSError, InputError):
            if by_id:
                write_atomically(path, json.dumps(by_id).encode())
            else:
                path.unlink(missing_ok=True)

    def fill(self, study: Study, fits: Iterable[Fit]) -> Study:
        """The study, with whichever of these fits and their needs it has kept, or another study has."""
        own = KeptFits(self.root / study.identity)
        relatives = self._relatives(study)
        others = list(map(KeptFits, relatives))
        results = dict(study.results)
        for fit in outstanding(study, chain(fits, widening_fits(study))):
            if result := own.read(study, fit):
                results[fit] = result
            elif result := next(filter(_is_current, (other.read(study, fit) for other in others)), None):
                results[fit] = result
                self._share(study, fit, result, relatives)
        return with_widest(replace(study, results=results), wider_blends(study))

    def studies(self) -> list[Stored]:
        """The newest first."""
        found = filter(None, (self.find(folder.name) for folder in self._folders()))
        return sorted(found, key=lambda stored: -stored.modified)

    def find(self, identity: str) -> Stored | None:
        """The kept study of that identity, if there is one."""
        name = self.root / identity / _NAME
        with contextlib.suppress(OSError, ValueError):
            if re.fullmatch(IDENTITY, identity):
                return Stored(name.parent, name.read_text("utf-8"), name.stat().st_mtime)
        return None

    def open(self, stored: Stored) -> Study:
        """The study without results, for `fill`."""
        folder = stored.folder
        setup = folder / _SETUP if (folder / _SETUP).exists() else folder / FORMAT_1_SETUP
        try:
            study = replace(open_study(setup), identity=stored.identity, name=stored.name)
        except DamagedStudy:
            raise InputError("This study is damaged on disk. Delete it, and open its file again.") from None
        with contextlib.suppress(OSError, ValueError):
            by_id = TypeAdapter(dict[str, str]).validate_json((folder / _FAILURES).read_bytes())
            study = replace(study, failures={m: by_id[m.id] for m in study.methods if m.id in by_id})
        with contextlib.suppress(OSError, ValueError, TypeError):
            study = study.decide(**json.loads((folder / _DECISION).read_bytes()))
        return study

    def open_scores(self, stored: Stored) -> Study:
        """The study with the fits behind its leaderboard."""
        study = self.open(stored)
        return KeptFits(stored.folder).fill(study, chain.from_iterable(map(study.outer_fits, study.methods)))

    def open_whole(self, stored: Stored) -> Study:
        """The study with every fit that it has kept, also those that a chart asked for."""
        study = self.open(stored)
        kept = KeptFits(stored.folder)
        study = kept.fill(study, plan(study))
        return kept.fill(study, kept.others(study))

    def state(self, stored: Stored) -> str:
        """Changes whenever the study's verdict may."""
        with contextlib.suppress(OSError):
            files = set(os.listdir(stored.folder)) - {_SUMMARY, _NAMED}  # noqa: PTH208 - paths are ten times slower
            decision = (stored.folder / _DECISION).read_bytes() if _DECISION in files else b""
            return f"{VERSION} {len(files)} {hashlib.sha256(decision).hexdigest()}"
        return ""

    def summary(self, stored: Stored, state: str) -> dict[str, Any] | None:
        """What `keep_summary` noted, if that was of this state."""
        with contextlib.suppress(OSError, ValueError, TypeError):
            noted, summary = json.loads((stored.folder / _SUMMARY).read_bytes())
            return dict(summary) if noted == state else None
        return None

    def keep_summary(self, stored: Stored, state: str, summary: dict[str, Any]) -> None:
        """So that the study can be listed without being opened."""
        with contextlib.suppress(InputError):
            write_atomically(stored.folder / _SUMMARY, json.dumps([state, summary]).encode())

    def rename(self, stored: Stored, name: str) -> None:
        """List it under another name, with the same date."""
        write_atomically(stored.folder / _NAME, checked_name(name).encode())
        write_atomically(stored.folder / _NAMED, b"")
        os.utime(stored.folder / _NAME, (stored.modified, stored.modified))

    def delete(self, stored: Stored) -> None:
        """No other study loses anything by it."""
        _delete(stored.folder)

    def clear(self) -> None:
        """Delete every kept study, and nothing that the store did not write."""
        for folder in self._folders():
            _delete(folder)
        with contextlib.suppress(OSError):
            self.root.rmdir()

    def _folders(self) -> list[Path]:
        return [path for path in self.root.glob("*/") if re.fullmatch(IDENTITY, path.name) and not path.is_symlink()]

    def _keep_setup(self, study: Study) -> None:
        """It holds the whole table, so further fits do not wait for it to be written again."""
        path = self.root / study.identity / _SETUP
        repeats = {*range(study.design.repeats), *study.splits.assigned}
        setup = _Setup(weakref.ref(study.task), study.identity, study.design, study.methods, study.labels, repeats)
        if setup != self._last_setup or not path.exists():
            content = pack_study(replace(study, results={}, failures={}), compress=False)
            self._last_setup = setup if self._write(path, content) else None

    def _relatives(self, study: Study) -> list[Path]:
        """The folders of other studies of the same task and folds."""
        return [path for path in self._folders() if study.shares_fits_with(path.name) and path.name != study.identity]

    def _share(self, study: Study, fit: Fit, result: FitResult, relatives: list[Path]) -> None:
        """Link to another study's file for this result, or else write one."""
        name = file_name(fit, result)
        for folder in relatives:
            with contextlib.suppress(OSError):
                return (self.root / study.identity / name).hardlink_to(folder / name)
        return self.keep(study, fit, result)

    def _write(self, path: Path, content: bytes) -> bool:
        """Whether there was room, if need be after removing the oldest other studies without a name."""
        if len(content) > self.most_bytes:
            return False
        if self._used + len(content) > self.most_bytes:
            for folder in sorted(set(self._folders()) - {path.parent}, key=_last_run):
                if self._used + len(content) > self.most_bytes and not (folder / _NAMED).exists():
                    self._used -= _size(folder)
                    _delete(folder)
        if self._used + len(content) > self.most_bytes:
            return False
        write_atomically(path, content)
        self._used += len(content)
        return True


def checked_name(name: str) -> str:
    """A study's name on one line."""
    name = " ".join(name.split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InputError(f"Give the study a name of 1 to {_LONGEST_NAME} letters.")
    return name


def _last_run(folder: Path) -> float:
    with contextlib.suppress(OSError):
        return (folder / _NAME).stat().st_mtime
    return 0


def _is_current(result: FitResult | None) -> bool:
    """Other library versions give other numbers, so a new study takes no fit of theirs."""
    return result is not None and are_installed(result.libraries)


def _files(folder: Path) -> list[str]:
    """Their paths. A hundred studies have tens of thousands, and every run adds up their sizes."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        ours = (entry for entry in entries if _OUR_FILE.fullmatch(entry.name) or entry.name.startswith(DRAFT_PREFIX))
        return [entry.path for entry in ours if entry.is_file()]
    return []


def _size(folder: Path) -> int:
    """Its share of the disk: a file that three studies link to counts for a third in each."""
    facts = map(os.stat, _files(folder))
    return sum(file.st_size // max(file.st_nlink, 1) for file in facts)


def _delete(folder: Path) -> None:
    """The folder itself goes only if that leaves it empty."""
    for path in _files(folder):
        with contextlib.suppress(OSError):
            Path(path).unlink()
    with contextlib.suppress(OSError):
        folder.rmdir()
