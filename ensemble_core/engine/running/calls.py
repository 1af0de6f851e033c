"""Work that is not a study's fits, such as training the final model or scoring new rows.

It goes through the pool as fits do, so that it takes its turn, can be stopped and keeps to the budget.
"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ensemble_core.engine.running.work import Failure, Progress, Work
from ensemble_core.errors import InputError


class Returned(NamedTuple):
    """A call's value, wrapped so that none can be taken for a `Failure`."""

    value: Any


@dataclass(frozen=True, eq=False)
class Call:
    """`function(shared, *arguments)` in a worker, which must be able to import the function."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    seconds: float
    """A rough forecast."""

    def run(self, shared: Any) -> Returned:
        return Returned(self.function(shared, *self.arguments))


class Calls[T](Work[Call]):
    """Calls that share one object, and what `gather` makes of their values. One failure ends them all."""

    def __init__(
        self, title: str, shared: Any, calls: Sequence[Call], gather: Callable[[list[Any]], T], failed: str
    ) -> None:
        """`title` says what is going on, and `failed` is the sentence that comes before a failure's reason."""
        super().__init__(shared, {call: [] for call in calls})
        self.title = title
        self.seconds = sum(call.seconds for call in calls)
        self._calls = calls
        self._gather = gather
        self._failed = failed
        self.values: dict[Call, Any] = {}
        """What each finished call returned."""
        self._failure: Failure | None = None
        self._started: float | None = None

    def result(self) -> T:
        """Once finished: the gathered values, or an error that says why there are none."""
        if self._failure:
            error = InputError(f"{self._failed} {self._failure.reason}")
            error.add_note(self._failure.traceback)  # shown only if a program lets the error through
            raise error
        if len(self.values) < len(self._calls):
            raise InputError(f"{self._failed} {self.stopped}")
        return self._gather([self.values[call] for call in self._calls])

    def take(self, longest: float = math.inf) -> list[Call]:
        with self._lock:
            for call in self._waiting:
                if call.seconds <= longest:
                    self._active[call] = self._waiting.pop(call)
                    self._started = self._started or time.monotonic()
                    return [call]
            return []

    def deliver(self, jobs: Sequence[Call], outcomes: Sequence[Returned | Failure]) -> None:
        with self._lock:
            for call, outcome in zip(jobs, outcomes, strict=True):
                del self._active[call]
                if isinstance(outcome, Failure):
                    self._fail(call, outcome)
                else:
                    self.values[call] = outcome.value
            self._settle()

    def progress(self, workers: int) -> Progress:
        with self._lock:
            done = len(self.values)
            fraction = done / len(self._calls)
            seconds_left = None
            if done and self._started:
                seconds_left = (time.monotonic() - self._started) * (1 - fraction) / fraction
            return Progress(done, len(self._calls), fraction, seconds_left, (self.title,), "steps")

    def _key(self, job: Call) -> Call:
        return job

    def _expect(self, key: Call) -> float:
        return key.seconds

    def _fail(self, key: Call, failure: Failure) -> None:
        self._failure = self._failure or failure
        self._waiting.clear()
