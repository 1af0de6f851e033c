"""The file that a kept study has for each fit: its name, its content, and reading it back."""

import contextlib
import hashlib
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from ensemble_core.arrays import Array
from ensemble_core.data.splits import Part
from ensemble_core.engine.fits import Fit, FitResult
from ensemble_core.engine.plan import outstanding
from ensemble_core.engine.storage import format_1
from ensemble_core.engine.storage.archive import read_manifest
from ensemble_core.engine.storage.manifest import SavedMethod
from ensemble_core.engine.storage.results import arrays_of, restore_result
from ensemble_core.engine.study import Study
from ensemble_core.engine.widening import widening_fits, wider_blends, with_widest
from ensemble_core.errors import InputError

FORMAT_1_SETUP = "study.zip"
"""It is never rewritten, since it alone says which libraries made the fits that were kept beside it."""
FIT_NAME = r"[0-9a-f]{64}(\.[0-9a-f]{8})?"


def file_name(fit: Fit, result: FitResult) -> str:
    """It tells apart the results of other library versions."""
    libraries = hashlib.sha256(json.dumps(result.libraries, sort_keys=True).encode()).hexdigest()
    return f"{fit.digest}.{libraries[:8]}"


def pack_fit(study: Study, fit: Fit, result: FitResult) -> bytes:
    """The file's bytes."""
    about = {
        "fit": [asdict(SavedMethod.of(fit.method)), [int(number) for number in fit.part], fit.probe],
        "seconds": result.seconds,
        "rows": result.rows,
        "libraries": result.libraries,
        "metrics": [metric.name for metric in study.metrics],
    }
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, about=np.bytes_(json.dumps(about)), **arrays_of(result))
    return content.getvalue()


class KeptFits:
    """Reads the fits in one study's folder."""

    def __init__(self, folder: Path) -> None:
        self._by_digest = {path.stem: path for path in folder.glob("*") if re.fullmatch(FIT_NAME, path.name)}
        self._format_1_libraries = None
        with contextlib.suppress(InputError):
            self._format_1_libraries = read_manifest(folder / FORMAT_1_SETUP).libraries[0]

    def fill(self, study: Study, fits: Iterable[Fit]) -> Study:
        """The study with whichever of these fits and their needs are here."""
        wanted = outstanding(study, chain(fits, widening_fits(study)))
        found = {fit: result for fit in wanted if (result := self.read(study, fit))}
        return with_widest(replace(study, results={**study.results, **found}), wider_blends(study))

    def others(self, study: Study) -> Iterator[Fit]:
        """The fits that may be here and that the study lacks. Files of format 1 do not say which fit they hold."""
        if self._format_1_libraries is not None:
            outer = [fit for method in study.methods for fit in study.outer_fits(method)]
            yield from (fit._replace(probe="importance") for fit in outer)
        for digest in sorted(self._by_digest.keys() - {fit.digest for fit in study.results}):
            with contextlib.suppress(Exception):  # not a fit, or a damaged one
                method, part, probe = json.loads(self._arrays(digest)["about"].item())["fit"]
                yield Fit(TypeAdapter(SavedMethod).validate_python(method).restore(), Part(*part), probe)

    def read(self, study: Study, fit: Fit) -> FitResult | None:
        """None if it is absent or damaged."""
        with contextlib.suppress(Exception):  # numpy and zipfile have many ways to say "damaged"
            if fit.digest in self._by_digest:
                arrays = self._arrays(fit.digest)
                about = json.loads(arrays.pop("about").item())
                bare = FitResult(about["seconds"], about["rows"], np.empty(0), libraries=about["libraries"])
                return restore_result(study, fit, bare, arrays, about["metrics"])
            return self._read_format_1(study, fit)
        return None

    def _read_format_1(self, study: Study, fit: Fit) -> FitResult | None:
        if self._format_1_libraries is None:
            return None
        regression = not study.task.classes
        for digest in sorted(format_1.file_names(fit, regression) & self._by_digest.keys()):
            arrays = {format_1.array_name(name): array for name, array in self._arrays(digest).items()}
            seconds, rows = arrays.pop("facts")
            bare = FitResult(float(seconds), int(rows), np.empty(0), libraries=self._format_1_libraries)
            return restore_result(study, fit, bare, arrays, format_1.metric_names(regression))
        return None

    def _arrays(self, digest: str) -> dict[str, Array]:
        with self._by_digest[digest].open("rb") as file:
            return dict(np.load(file, allow_pickle=False))
