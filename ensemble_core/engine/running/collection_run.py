"""One run of many tables' fits. To a pool it is one piece of work, with one turn and one budget."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ensemble_core.engine.collection import Collection, Fits
from ensemble_core.engine.fits import FitResult, Job
from ensemble_core.engine.plan import forecast_work
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.work import Failure, Progress, Work
from ensemble_core.engine.storage.store import Store

_LEAST_FRACTION = 0.03
"""With less than this done, the time so far says little about the time left."""


class CollectionRun(Work[str]):
    """A `Run` for each table, in order. The next one starts as soon as a worker would otherwise stand idle.

    With a store, each table takes the fits that are kept there, and keeps its own as they arrive.
    """

    def __init__(self, collection: Collection, fits: Fits, store: Store | None = None) -> None:
        studies = dict(collection.studies)
        self._runs: dict[str, Run] = {}
        """Those that are not finished. A finished one is let go, and with it the workers' copy of its rows."""
        self._seconds: dict[str, float] = {}
        self._fits: dict[str, int] = {}
        for name, wanted in fits.items():
            if store:
                store.begin(studies[name])
                studies[name] = store.fill(studies[name], wanted)
            run = Run(studies[name], wanted, partial(store.keep, studies[name]) if store else None)
            if store:
                run.report_failures_to(partial(store.keep_failures, studies[name]))
            if not run.finished.is_set():
                self._runs[name] = run
                self._seconds[name] = sum(forecast_work(studies[name], wanted).values())
                self._fits[name] = run.progress(1).total
        self._collection = replace(collection, studies=studies)
        self._table_of: dict[int, str] = {}
        """For each batch under way, by the identity of its first job."""
        self._begun: dict[str, float] = {}
        """When each table's first batch was taken."""
        super().__init__(None, {})

    def collection(self) -> Collection:
        """The collection as it stands; the same object until something more arrives."""
        with self._lock:
            self._gather(list(self._runs))
            return self._collection

    @property
    def in_flight(self) -> bool:
        return bool(self._table_of)

    @property
    def longest_active(self) -> float:
        with self._lock:
            return max(map(self._expect, self._table_of.values()), default=0.0)

    def take(self, longest: float = math.inf) -> list[Job]:
        with self._lock:
            for name, run in self._runs.items():
                if jobs := run.take(longest):
                    self._table_of[id(jobs[0])] = name
                    self._begun.setdefault(name, time.monotonic())
                    return jobs
            return []

    def shared_by(self, jobs: Sequence[Job]) -> Any:
        return self._run_of(jobs).shared

    def deliver(self, jobs: Sequence[Job], outcomes: Sequence[FitResult | Failure]) -> None:
        self._run_of(jobs).deliver(jobs, outcomes)
        self._end_batch(jobs)

    def take_back(self, jobs: Sequence[Job]) -> None:
        self._run_of(jobs).take_back(jobs)
        self._end_batch(jobs)

    def stop(self, reason: str = "You stopped it.") -> None:
        with self._lock:
            for run in self._runs.values():
                run.stop(reason)
            super().stop(reason)

    def progress(self, workers: int) -> Progress:
        with self._lock:
            under_way = {name: run.progress(workers) for name, run in self._runs.items() if name in self._begun}
            finished = [name for name in self._begun if name not in self._runs]
            done = sum(self._fits[name] for name in finished) + sum(each.done for each in under_way.values())
            seconds = sum(self._seconds[name] for name in finished)
            seconds += sum(self._seconds[name] * each.fraction for name, each in under_way.items())
            fraction = min(seconds / sum(self._seconds.values()), 1.0) if self._seconds else 1.0
            seconds_left = None
            if fraction > _LEAST_FRACTION and self._begun:
                seconds_left = (time.monotonic() - min(self._begun.values())) * (1 - fraction) / fraction
            labels = dict.fromkeys(label for each in under_way.values() for label in each.working_on)
            return Progress(done, sum(self._fits.values()), fraction, seconds_left, tuple(labels))

    def _run_of(self, jobs: Sequence[Job]) -> Run:
        with self._lock:
            return self._runs[self._key(jobs[0])]

    def _end_batch(self, jobs: Sequence[Job]) -> None:
        with self._lock:
            del self._table_of[id(jobs[0])]
            self._settle()

    def _gather(self, names: Sequence[str]) -> None:
        studies = {name: self._runs[name].study() for name in names}
        if any(study is not self._collection.studies[name] for name, study in studies.items()):
            self._collection = replace(self._collection, studies={**self._collection.studies, **studies})

    def _key(self, job: Job) -> str:
        return self._table_of[id(job)]

    def _expect(self, key: str) -> float:
        return self._runs[key].longest_active

    def _fail(self, key: str, failure: Failure) -> None:
        """Each table's run records its own failures."""

    def _settle(self) -> None:
        busy = set(self._table_of.values())
        ended = [name for name, run in self._runs.items() if run.finished.is_set() and name not in busy]
        self._gather(ended)
        for name in ended:
            del self._runs[name]
        if not self._runs:
            self.finished.set()
