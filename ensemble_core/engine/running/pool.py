"""Shares a fixed set of workers between runs, fairly and within limits."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from ensemble_core.engine.running.calls import Calls
from ensemble_core.engine.running.protocol import Worker, WorkerLost
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.work import Failure, Progress, Work
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError

Watch = Callable[[Progress], None]
_WATCH_SECONDS = 0.2


@dataclass(frozen=True)
class Budget:
    """The most that a fit, and a run, may take."""

    fit_seconds: float = math.inf
    fit_bytes: float = math.inf
    run_seconds: float = math.inf
    """Of workers' time, so that waiting in the queue costs nothing."""
    idle_seconds: float = 120.0
    """After which a worker lets go of the data that it has seen."""
    long_seconds: float = math.inf
    """Of the fits that are expected to take longer, only one runs at a time."""


class _Stopped(Exception):
    pass


class _OverBudget(Exception):
    pass


class Pool:
    """A thread for each worker takes the next batch from the run that has had the least time."""

    def __init__(self, workers: Sequence[Worker], budget: Budget = Budget()) -> None:
        self.workers = workers
        self.budget = budget
        self._runs: list[Work[Any]] = []
        self._changed = threading.Condition()
        self._closed = False
        for worker in workers:
            threading.Thread(target=self._serve, args=(worker,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit[W: Work[Any]](self, run: W) -> W:
        with self._changed:
            self._runs.append(run)
            self._changed.notify_all()
        return run

    def wait(self, run: Work[Any], watch: Watch | None = None) -> None:
        """Submit the run, and return at its end. Raises InputError if it was stopped."""
        self.submit(run)
        while not run.finished.wait(_WATCH_SECONDS):
            if watch:
                watch(self.progress(run))
        if run.stopped:
            raise InputError(run.stopped)

    def finish(self, run: Run, watch: Watch | None = None) -> Study:
        """The study at the end of the run. `watch` is told how it is going."""
        try:
            self.wait(run, watch)
        except KeyboardInterrupt:
            if not run.may_end_early:
                raise
            run.stop()
        return run.study()

    def result[T](self, calls: Calls[T], watch: Watch | None = None) -> T:
        """What the calls come to. `watch` is told how they are going."""
        self.wait(calls, watch)
        return calls.result()

    @property
    def slowdown(self) -> int:
        """How many times as long a run takes just now as it would alone."""
        return max(len(self._queue()), 1)

    def progress(self, run: Work[Any]) -> Progress:
        progress = run.progress(len(self.workers))
        if progress.seconds_left is None:
            return progress
        return replace(progress, seconds_left=progress.seconds_left * self.slowdown)

    def place(self, run: Work[Any]) -> int:
        """Its place among the runs that wait for a worker, from 1; 0 while it has one."""
        waiting = [other for other in self._queue() if not other.in_flight]
        return waiting.index(run) + 1 if run in waiting else 0

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for run in self._runs:
                run.stop("Ensemble Lab was closed.")
            self._changed.notify_all()
        for worker in self.workers:
            worker.close()

    def _queue(self) -> list[Work[Any]]:
        with self._changed:
            self._runs = [run for run in self._runs if not run.finished.is_set()]
            return sorted(self._runs, key=lambda run: (run.in_flight, run.busy))

    def _serve(self, worker: Worker) -> None:
        used = False
        while not self._closed:
            if self._work(worker):
                used = True
            elif used and not self._closed:
                worker.refresh()
                used = False

    def _next(self) -> tuple[Work[Any], list[Any]] | None:
        """Only one long fit runs at a time, so that short ones always keep moving."""
        runs = self._queue()
        long = self.budget.long_seconds
        crowded = len(self.workers) > 1 and any(run.longest_active > long for run in runs)
        return next(((run, jobs) for run in runs if (jobs := run.take(long if crowded else math.inf))), None)

    def _work(self, worker: Worker) -> bool:
        """Run one batch; False if none came while the worker stood idle."""
        with self._changed:
            found = self._changed.wait_for(lambda: self._next() or self._closed, self.budget.idle_seconds)
        if not isinstance(found, tuple):
            return False
        run, jobs = found
        started = time.monotonic()
        try:
            run.deliver(jobs, worker.run(run.shared_by(jobs), jobs, partial(self._check, worker, run)))
        except WorkerLost, _Stopped:
            run.take_back(jobs)
        except _OverBudget as error:
            if len(jobs) > 1:
                run.take_back(jobs)
            else:
                run.deliver(jobs, [Failure(str(error))])
        except Exception as error:  # such as a full disk or a lost cluster; the pool must outlive it
            told = str(error) if isinstance(error, InputError) else getattr(error, "strerror", None)
            run.stop(f"The fits could not be run: {told or type(error).__name__}")
            run.take_back(jobs)
        with self._changed:
            run.busy += time.monotonic() - started
            if run.busy > self.budget.run_seconds:
                run.stop(f"It used the {self.budget.run_seconds:g} seconds of computing that one run may have here.")
            self._changed.notify_all()
        return True

    def _check(self, worker: Worker, run: Work[Any], seconds: float) -> None:
        advice = "that one fit may have here. Try fewer members or a sample of the rows."
        if run.is_called_off:
            raise _Stopped
        if seconds > self.budget.fit_seconds:
            raise _OverBudget(f"It needed more than the {self.budget.fit_seconds:g} seconds {advice}")
        if self.budget.fit_bytes < math.inf and worker.memory() > self.budget.fit_bytes:
            raise _OverBudget(f"It needed more than the {self.budget.fit_bytes / 1e6:.0f} MB of memory {advice}")
