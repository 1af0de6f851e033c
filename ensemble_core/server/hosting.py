"""How this server is run: for one analyst, or for strangers."""

import os
from dataclasses import dataclass

import psutil

from ensemble_core.data.table import Table
from ensemble_core.engine.running.pool import Budget
from ensemble_core.engine.storage.archive import MOST_BYTES
from ensemble_core.engine.study import MOST_FOLDS, MOST_REPEATS, Study
from ensemble_core.environment import HOSTED_FILE_MB, HOSTED_STUDY_MB, HOSTED_VISITOR_MB, is_hosted
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method
from ensemble_core.wording import duration

_MB = 2**20
_DAY = 24 * 3600
_UNLIMITED = 2**62
_RUN_IT_YOURSELF = "Ensemble Lab has no such limit on your own computer."


def _setting(name: str, default: int) -> int:
    return int(os.environ.get(f"ENSEMBLE_LAB_{name}") or default)


@dataclass(frozen=True)
class Hosting:
    """The limits. Without `hosted` there are hardly any, and visitors are kept apart all the same."""

    hosted: bool = False
    workers: int | None = None
    scheduler: str | None = None
    budget: Budget = Budget()
    idle_seconds: int = _DAY
    """After which a visitor's work is deleted, unless the visitor is the computer's own user."""
    file_bytes: int = _UNLIMITED
    unpacked_bytes: int = MOST_BYTES
    study_bytes: int = MOST_BYTES
    """Of a saved study, packed or unpacked."""
    rows: int = _UNLIMITED
    cells: int = _UNLIMITED
    explained_rows: int = _UNLIMITED
    """That get reasons at one time. Each costs some hundreds of predictions."""
    members: int = _UNLIMITED
    methods: int = _UNLIMITED
    tables: int = _UNLIMITED
    """In one comparison."""
    folds: int = MOST_FOLDS
    repeats: int = MOST_REPEATS
    visitor_bytes: int = _UNLIMITED
    history_bytes: int = _UNLIMITED
    """Of a visitor's open table and earlier tables together. The open one is never let go."""
    total_bytes: int = _UNLIMITED

    @classmethod
    def from_environment(cls) -> Hosting:
        scheduler = os.environ.get("ENSEMBLE_LAB_SCHEDULER")
        if not is_hosted():
            return cls(
                workers=_setting("WORKERS", 0) or None,
                scheduler=scheduler,
                idle_seconds=_setting("IDLE_SECONDS", _DAY),
                history_bytes=psutil.virtual_memory().total // 4,  # the rest is for fits and other programs
            )
        idle = _setting("IDLE_SECONDS", 30 * 60)
        return cls(
            hosted=True,
            workers=_setting("WORKERS", 2) or 1,
            scheduler=scheduler,
            budget=Budget(
                fit_seconds=45,
                fit_bytes=600 * _MB,
                run_seconds=_setting("RUN_SECONDS", 300),
                idle_seconds=min(idle, 60),
                long_seconds=4,
            ),
            idle_seconds=idle,
            file_bytes=HOSTED_FILE_MB * _MB,
            unpacked_bytes=150 * _MB,
            study_bytes=HOSTED_STUDY_MB * _MB,
            rows=50_000,
            cells=3_000_000,
            explained_rows=2_000,
            members=300,
            methods=60,
            tables=20,
            folds=10,
            repeats=5,
            visitor_bytes=HOSTED_VISITOR_MB * _MB,
            history_bytes=HOSTED_VISITOR_MB * _MB,
            total_bytes=_setting("TOTAL_MB", 700) * _MB,
        )

    def describe(self) -> str:
        """For whoever is not the computer's own user."""
        if not self.hosted:
            return (
                f"Only this browser sees your data, and it is deleted after {duration(self.idle_seconds)} "
                "without use. To keep a study, save it."
            )
        return (
            f"This is a shared demo. Only this browser sees your data, and it is deleted after "
            f"{duration(self.idle_seconds)} without use. Files may have up to {self.file_bytes // _MB} MB and "
            f"{self.rows:,} rows, and a run may compute for {duration(self.budget.run_seconds)}."
        )

    def describe_uploads(self, server_megabytes: int) -> str:
        """The largest files that are taken, given the web server's own limit."""
        if not self.hosted:
            return f"Files may have up to {server_megabytes:,} MB."
        return (
            f"This demo takes tables of up to {self.file_bytes // _MB} MB, and saved studies of up to "
            f"{min(self.study_bytes // _MB, server_megabytes)} MB in their own box. {_RUN_IT_YOURSELF}"
        )

    def check_study(self, content: bytes) -> None:
        if self.hosted and len(content) > self.study_bytes:
            raise InputError(f"This demo takes studies of up to {self.study_bytes // _MB} MB. {_RUN_IT_YOURSELF}")

    def check_file(self, content: bytes) -> None:
        if len(content) > self.file_bytes:
            raise InputError(f"This demo takes files of up to {self.file_bytes // _MB} MB. {_RUN_IT_YOURSELF}")

    def check_table(self, table: Table) -> None:
        if len(table.frame) > self.rows or table.frame.size > self.cells:
            raise InputError(
                f"This demo takes up to {self.rows:,} rows and {self.cells:,} cells, and the file has "
                f"{len(table.frame):,} rows and {table.frame.size:,} cells. {_RUN_IT_YOURSELF}"
            )

    def check_tables(self, tables: int, nbytes: int) -> None:
        """For a comparison over this many tables, which with their results take this much memory."""
        if tables > self.tables:
            raise InputError(f"This demo compares up to {self.tables} tables at once. {_RUN_IT_YOURSELF}")
        if nbytes > self.visitor_bytes:
            raise InputError(f"These tables would fill the memory that one visitor may have. {_RUN_IT_YOURSELF}")

    def check_reasons(self, rows: int) -> None:
        if rows > self.explained_rows:
            raise InputError(
                f"This demo gives reasons for up to {self.explained_rows:,} rows, not {rows:,}. Make a shorter list "
                f"to act on. {_RUN_IT_YOURSELF}"
            )

    def check_results(self, study: Study) -> None:
        """A study that has outgrown its room gets no more fits, or it could not be reopened here."""
        if self.hosted and sum(result.nbytes for result in study.results.values()) > self.visitor_bytes:
            raise InputError(f"This study's results fill the memory that one visitor may have. {_RUN_IT_YOURSELF}")

    def check_work(self, seconds: dict[Method, float]) -> None:
        """Forecasts are rough, so only a run that is plainly too long is refused before it starts."""
        if len(seconds) > self.methods:
            raise InputError(f"This demo fits up to {self.methods} methods in a run. {_RUN_IT_YOURSELF}")
        if any(_members(method) > self.members for method in seconds):
            raise InputError(f"In this demo, an ensemble has up to {self.members} members. {_RUN_IT_YOURSELF}")
        if sum(seconds.values()) > 2 * self.budget.run_seconds:
            raise InputError(
                f"This would compute for roughly {duration(sum(seconds.values()))}, most of all for "
                f"{max(seconds, key=seconds.__getitem__).label}, and a run here may take "
                f"{duration(self.budget.run_seconds)}. Choose fewer methods or members, or a sample of the rows."
            )


def _members(method: Method) -> int:
    return max([int(method.settings.get("members", 1)), *map(_members, method.bases)])
