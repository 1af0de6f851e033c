"""Work beside a study whose result a page shows, such as the reasons for a file's rows."""

from collections.abc import Callable, Hashable
from typing import Any

from ensemble_core.engine.running.calls import Calls
from ensemble_core.errors import InputError
from ensemble_core.server.workspace import Workspace

BRIEF_SECONDS = 0.6
"""Work that ends this soon is waited for, since a progress bar would only delay the answer."""


class Aside[T]:
    """The latest piece of one kind of work. It goes through the pool, so it has progress, Stop and the budget."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._key: Hashable = None
        self._work: Calls[T] | None = None
        self._value: T | None = None
        self.problem = ""
        """Why the work gave nothing, if it failed or was stopped."""

    @property
    def nbytes(self) -> int:
        """Takes no lock, since other visitors' threads ask for it."""
        work = self._work
        values = list(work.values.values()) if work else [self._value]
        return sum(getattr(value, "nbytes", 0) for value in values)

    def result(self, key: Hashable, make: Callable[[], Calls[T]]) -> T | None:
        """What the work of this key came to. It is begun when the workspace is free, and gives None until it ends.

        Work under way for another key is stopped. Work that failed or was stopped raises its InputError, and is
        not tried again until `forget`.
        """
        with self._space.lock:
            if key != self._key:
                if self._work:
                    self._work.stop("Something else was asked for.")
                    self._work.finished.wait(BRIEF_SECONDS)
                if self._space.busy:
                    return None
                work = make()
                self._space.run_aside(work)
                self.forget()
                self._key = key
                self._work = work
                work.finished.wait(BRIEF_SECONDS)
            if self._work and self._work.finished.is_set():
                self._collect(self._work)
            if self.problem:
                raise InputError(self.problem)
            return self._value

    def forget(self) -> None:
        self._key = None
        self._work = None
        self._value = None
        self.problem = ""

    def _collect(self, work: Calls[T]) -> None:
        try:
            self._value = work.result()
        except InputError as error:
            self.problem = str(error)
        self._work = None
        work.values.clear()
        if self.nbytes and self._space.nbytes > self._space.server.hosting.visitor_bytes:
            self._value = None
            self.problem = "That takes more memory than one visitor may have here. Use a smaller file or model."


def aside(space: Workspace, name: str) -> Aside[Any]:
    """The workspace's one piece of work of this name. It goes when the table does."""
    kept: Aside[Any] = space.kept.setdefault(f"aside_{name}", Aside(space))
    return kept


def try_again(space: Workspace) -> None:
    """Let all the work that failed or was stopped begin afresh."""
    for kept in list(space.kept.values()):
        if isinstance(kept, Aside) and kept.problem:
            kept.forget()
