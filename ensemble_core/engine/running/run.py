"""One run of fits: what is left, what came back, and how long the rest will take."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from ensemble_core.engine.fits import Fit, Job, Problem, Result
from ensemble_core.engine.plan import forecast_fit, outstanding
from ensemble_core.engine.running.paces import Paces
from ensemble_core.engine.study import Study

_BATCH_SECONDS = 0.12
"""Quick fits travel together, as a round trip to a worker costs more than they do."""
_LOOK_AHEAD = 200
_DEATHS_ALLOWED = 2
_KILLER = "It kept ending the process that ran it, most likely by using up the memory. Try a smaller setting."


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    fraction: float
    """Of the expected time."""
    seconds_left: float | None
    working_on: tuple[str, ...]


class Run:
    """Safe to use from any thread. A pool takes jobs from it and hands back their outcomes."""

    def __init__(
        self,
        study: Study,
        fits: Iterable[Fit],
        problem: Problem | None = None,
        keep: Callable[[Fit, Result], None] | None = None,
    ) -> None:
        self.problem = problem or study.problem()
        self.finished = threading.Event()
        self.stopped = ""
        """Why it ended early, if it did."""
        self.busy = 0.0
        """Seconds that workers have spent on it."""
        self.inside_fits = 0.0
        self._waiting = outstanding(study, fits)
        retried = {fit.method for fit in self._waiting}
        self._failures = {method: reason for method, reason in study.failures.items() if method not in retried}
        self._study, self._keep = replace(study, failures=dict(self._failures)), keep
        self._results = dict(study.results)
        self._forecasts = {fit: forecast_fit(study, fit) for fit in self._waiting}
        self._active: dict[Fit, list[Fit]] = {}
        self._deaths = Counter[Fit]()
        self._paces = Paces()
        self._first_answer: tuple[float, float] | None = None
        self._lock = threading.RLock()
        self._settle()

    @property
    def in_flight(self) -> bool:
        return bool(self._active)

    @property
    def longest_active(self) -> float:
        """The expected seconds of the longest fit that is under way."""
        with self._lock:
            return max(map(self._expect, self._active), default=0.0)

    def study(self) -> Study:
        """The study as it stands; the same object until something more arrives."""
        with self._lock:
            if (len(self._study.results), len(self._study.failures)) != (len(self._results), len(self._failures)):
                self._study = replace(self._study, results=dict(self._results), failures=dict(self._failures))
            return self._study

    def stop(self, reason: str = "You stopped it.") -> None:
        with self._lock:
            if not self.finished.is_set():
                self.stopped = self.stopped or reason
                self._waiting.clear()
                self._settle()

    def progress(self, workers: int) -> Progress:
        with self._lock:
            measured, left = self.inside_fits, sum(map(self._expect, (*self._waiting, *self._active)))
            seconds = None
            if self._first_answer and (elapsed := time.monotonic() - self._first_answer[0]) > 0.5:
                pace = (measured - self._first_answer[1]) / elapsed
                seconds = left / min(max(pace, 0.85 * workers), workers)
            total = len(self._forecasts)
            done = total - len(self._waiting) - len(self._active)
            labels = tuple(dict.fromkeys(fit.method.label for fit in self._active))
            return Progress(done, total, measured / (measured + left) if left else 1.0, seconds, labels)

    def take(self, longest: float = math.inf) -> list[Job]:
        """The next fits whose needs are met. A fit that saw a worker die goes alone, to show if it is the cause."""
        with self._lock:
            batch, seconds = list[Fit](), 0.0
            for place, (fit, needs) in enumerate(self._waiting.items()):
                if batch and place > _LOOK_AHEAD:
                    break
                if self._expect(fit) <= longest and all(need in self._results for need in needs):
                    seconds += _BATCH_SECONDS if self._deaths[fit] else self._expect(fit)
                    if batch and seconds > _BATCH_SECONDS:
                        break
                    batch.append(fit)
            self._active |= {fit: self._waiting.pop(fit) for fit in batch}
            return [Job(fit, {need: self._results[need] for need in self._active[fit]}) for fit in batch]

    def deliver(self, jobs: Sequence[Job], outcomes: Sequence[Result | str]) -> None:
        for (fit, _), outcome in zip(jobs, outcomes, strict=True):
            if self._keep and isinstance(outcome, Result):
                self._keep(fit, outcome)
        with self._lock:
            for job, outcome in zip(jobs, outcomes, strict=True):
                fit = job.fit
                del self._active[fit]
                if isinstance(outcome, str):
                    self._fail(fit, outcome)
                    continue
                self._results[fit] = outcome
                self.inside_fits += outcome.seconds
                self._paces.record(fit, outcome.seconds, self._forecasts[fit])
            self._first_answer = self._first_answer or (time.monotonic(), self.inside_fits)
            self._settle()

    def take_back(self, jobs: Sequence[Job]) -> None:
        """The worker went away before it answered."""
        with self._lock:
            again = {fit: self._active.pop(fit) for fit, _ in jobs}
            if not self.stopped:
                self._waiting = again | self._waiting
                self._deaths.update(list(again))
                for fit in again:
                    if self._deaths[fit] > _DEATHS_ALLOWED:
                        self._fail(fit, _KILLER)
            self._settle()

    def _expect(self, fit: Fit) -> float:
        return self._forecasts[fit] * self._paces.of(fit)

    def _fail(self, failed: Fit, reason: str) -> None:
        """Gives up the method's other fits, and what needs them. A chart's fit takes no score down with it."""
        self._failures.setdefault(
            failed.method, reason if failed.is_for_score else f"One of its further fits: {reason}"
        )
        alike = (fit for fit in self._waiting if fit.method == failed.method)
        lost = {failed, *(fit for fit in alike if failed.is_for_score or not fit.is_for_score)}
        self._waiting = {fit: needs for fit, needs in self._waiting.items() if fit not in lost}
        for fit in [fit for fit, needs in self._waiting.items() if not lost.isdisjoint(needs)]:
            if fit in self._waiting:
                self._fail(fit, f"It builds on {failed.method.label}, which failed.")

    def _settle(self) -> None:
        if not self._waiting and not self._active:
            self.finished.set()
