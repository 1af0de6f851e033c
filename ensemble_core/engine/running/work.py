"""Work for a pool: jobs that wait, jobs under way, and how to stop them."""

import math
import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

_DEATHS_ALLOWED = 2
"""The first may have had another cause, and so may the second, if it ran beside a job that took the memory."""
_KILLER = "It kept ending the process that ran it, most likely by using up the memory. Try a smaller setting."


class Failure(NamedTuple):
    """Why a job has no result: a sentence for the user and, for a programmer, where it was raised."""

    reason: str
    traceback: str = ""


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    fraction: float
    """Of the expected time."""
    seconds_left: float | None
    working_on: tuple[str, ...]
    noun: str = "fits"
    """What `done` and `total` count."""


class Work[Key: Hashable](ABC):
    """Safe to use from any thread. A pool takes jobs from it and hands back their outcomes."""

    def __init__(self, shared: Any, needs: dict[Key, list[Key]]) -> None:
        self.shared = shared
        """What every job reads. It travels once to each worker."""
        self.finished = threading.Event()
        self.stopped = ""
        """Why it ended early, if it did."""
        self.busy = 0.0
        """Seconds that workers have spent on it."""
        self._waiting = needs
        self._active: dict[Key, list[Key]] = {}
        self._deaths = Counter[Key]()
        self._lock = threading.RLock()
        self._settle()

    @property
    def in_flight(self) -> bool:
        return bool(self._active)

    @property
    def is_called_off(self) -> bool:
        """Whether the jobs under way are no longer wanted."""
        return bool(self.stopped)

    @property
    def longest_active(self) -> float:
        """The expected seconds of the longest job that is under way."""
        with self._lock:
            return max(map(self._expect, self._active), default=0.0)

    def shared_by(self, jobs: Sequence[Any]) -> Any:
        """What the jobs of a batch read."""
        return self.shared

    def stop(self, reason: str = "You stopped it.") -> None:
        with self._lock:
            if not self.finished.is_set():
                self.stopped = self.stopped or reason
                self._waiting.clear()
                self._settle()

    def take_back(self, jobs: Sequence[Any]) -> None:
        """The worker went away before it answered."""
        with self._lock:
            again = {key: self._active.pop(key) for key in map(self._key, jobs)}
            if not self.is_called_off:
                self._waiting = again | self._waiting
                self._deaths.update(list(again))
                for key in again:
                    if self._deaths[key] > _DEATHS_ALLOWED:
                        self._fail(key, Failure(_KILLER))
            self._settle()

    @abstractmethod
    def take(self, longest: float = math.inf) -> list[Any]:
        """The next batch of jobs, none of them expected to take over `longest` seconds."""

    @abstractmethod
    def deliver(self, jobs: Sequence[Any], outcomes: Sequence[Any]) -> None:
        """Receive each job's result or `Failure`."""

    @abstractmethod
    def progress(self, workers: int) -> Progress:
        """How far it has come, with this many workers to do the rest."""

    @abstractmethod
    def _key(self, job: Any) -> Key: ...

    @abstractmethod
    def _expect(self, key: Key) -> float: ...

    @abstractmethod
    def _fail(self, key: Key, failure: Failure) -> None: ...

    def _settle(self) -> None:
        if not self._waiting and not self._active:
            self.finished.set()
