"""What a pool asks of a worker, wherever that runs."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

POLL_SECONDS = 0.05

Check = Callable[[float], None]


class WorkerLost(Exception):
    """The worker died before it answered."""


class Worker(Protocol):
    """Runs one batch of fits at a time, on one core."""

    def run(self, shared: Any, jobs: Sequence[Any], check: Check) -> list[Any]:
        """Calls `check` with the seconds spent fitting, as it waits. If that raises, the batch is abandoned."""

    def memory(self) -> int:
        """Bytes in use, where that is known."""

    def refresh(self) -> None:
        """Let go of the data of past runs."""

    def close(self) -> None: ...
