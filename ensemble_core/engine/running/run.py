"""One run of a study's fits: what is left, what came back, and how long the rest will take."""

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from ensemble_core.engine.fits import Fit, FitResult, Job
from ensemble_core.engine.plan import forecast_fit, outstanding
from ensemble_core.engine.running.timing import Timings
from ensemble_core.engine.running.work import Failure, Progress, Work
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method

_BATCH_SECONDS = 0.12
"""Quick fits travel together, as a round trip to a worker costs more than they do."""
_LOOK_AHEAD = 200
"""How far down the waiting fits to look for more to add to a batch, so that a long study is not slow to hand out."""
_SETTLING_SECONDS = 0.5
"""Any sooner after the first answer, the pace of the workers is mostly noise."""
_LEAST_BUSY = 0.85
"""The share of their time that workers are taken to spend in fits, however slowly a run has begun."""


class Run(Work[Fit]):
    """Fits for a study. `keep` is told of each result as it arrives."""

    def __init__(self, study: Study, fits: Iterable[Fit], keep: Callable[[Fit, FitResult], None] | None = None) -> None:
        super().__init__(study.problem(), outstanding(study, fits))
        self.inside_fits = 0.0
        """Seconds that the fits themselves have taken."""
        retried = {fit.method for fit in self._waiting}
        self._failures = {method: reason for method, reason in study.failures.items() if method not in retried}
        self._tracebacks = {method: text for method, text in study.tracebacks.items() if method not in retried}
        self._study = replace(study, failures=dict(self._failures), tracebacks=dict(self._tracebacks))
        self._keep = keep
        self._keep_failures: Callable[[Mapping[Method, str]], None] | None = None
        self._results = dict(study.results)
        self._forecasts = {fit: forecast_fit(study, fit) for fit in self._waiting}
        self._timings = Timings()
        self._first_answer: tuple[float, float] | None = None
        """Its time, and `inside_fits` then."""

    @property
    def may_end_early(self) -> bool:
        """Whether what is finished makes a study worth handing over if the user interrupts."""
        return False

    def report_failures_to(self, keep: Callable[[Mapping[Method, str]], None]) -> None:
        """`keep` is told of all the study's failures, now and after each new one."""
        self._keep_failures = keep
        keep(self._failures)

    def study(self) -> Study:
        """The study as it stands; the same object until something more arrives."""
        with self._lock:
            if (len(self._study.results), len(self._study.failures)) != (len(self._results), len(self._failures)):
                self._study = replace(
                    self._study,
                    results=dict(self._results),
                    failures=dict(self._failures),
                    tracebacks=dict(self._tracebacks),
                )
            return self._study

    def progress(self, workers: int) -> Progress:
        with self._lock:
            left = sum(map(self._expect, (*self._waiting, *self._active)))
            fraction = self.inside_fits / (self.inside_fits + left) if left else 1.0
            total = len(self._forecasts)
            done = total - len(self._waiting) - len(self._active)
            labels = tuple(dict.fromkeys(fit.method.label for fit in self._active))
            return Progress(done, total, fraction, self._seconds_for(left, workers), labels)

    def take(self, longest: float = math.inf) -> list[Job]:
        """The next fits whose needs are met. A fit that saw a worker die goes alone, to show if it is the cause."""
        with self._lock:
            batch: list[Fit] = []
            seconds = 0.0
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

    def deliver(self, jobs: Sequence[Job], outcomes: Sequence[FitResult | Failure]) -> None:
        for (fit, _), outcome in zip(jobs, outcomes, strict=True):
            if self._keep and isinstance(outcome, FitResult):
                self._keep(fit, outcome)
        with self._lock:
            for (fit, _), outcome in zip(jobs, outcomes, strict=True):
                del self._active[fit]
                if isinstance(outcome, Failure):
                    self._fail(fit, outcome)
                    continue
                self._results[fit] = outcome
                self.inside_fits += outcome.seconds
                self._timings.record(fit, outcome.seconds, self._forecasts[fit])
            self._first_answer = self._first_answer or (time.monotonic(), self.inside_fits)
            self._settle()

    def _seconds_for(self, work: float, workers: int) -> float | None:
        """How long this many seconds of fitting will take on the clock; None while it is too soon to say."""
        if self._first_answer is None:
            return None
        moment, inside_fits_then = self._first_answer
        elapsed = time.monotonic() - moment
        if elapsed <= _SETTLING_SECONDS:
            return None
        busy_workers = (self.inside_fits - inside_fits_then) / elapsed
        return work / min(max(busy_workers, _LEAST_BUSY * workers), workers)

    def _key(self, job: Job) -> Fit:
        return job.fit

    def _expect(self, key: Fit) -> float:
        return self._forecasts[key] * self._timings.factor(key)

    def _fail(self, key: Fit, failure: Failure) -> None:
        """Gives up the method's other fits, and what needs them. A chart's fit takes no score down with it."""
        reason = failure.reason if key.is_for_score else f"One of its further fits: {failure.reason}"
        self._failures.setdefault(key.method, reason)
        self._tracebacks.setdefault(key.method, failure.traceback)
        if self._keep_failures:
            self._keep_failures(self._failures)
        alike = (fit for fit in self._waiting if fit.method == key.method)
        lost = {key, *(fit for fit in alike if key.is_for_score or not fit.is_for_score)}
        self._waiting = {fit: needs for fit, needs in self._waiting.items() if fit not in lost}
        for fit in [fit for fit, needs in self._waiting.items() if not lost.isdisjoint(needs)]:
            if fit in self._waiting:
                self._fail(fit, Failure(f"It builds on {key.method.label}, which failed.", failure.traceback))
