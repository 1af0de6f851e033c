"""Every use of what Python and loky do not promise to keep. tests/engine/test_internals.py fails when one changes."""

import atexit
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from joblib.externals.loky import process_executor


def before_threads_are_joined(close: Callable[[], object]) -> None:
    """At exit, Python waits for running fits before it calls `atexit` hooks; only this hook comes earlier."""
    getattr(threading, "_register_atexit", atexit.register)(close)


def allow_worker_to_grow() -> None:
    """loky takes growth by 300 MB for a leak and restarts the process; here it is only a large table."""
    process_executor._MAX_MEMORY_LEAK_SIZE = float("inf")


@contextmanager
def pandas_hidden() -> Iterator[None]:
    """Libraries that are imported meanwhile do without pandas, which no fit needs and which is slow to load."""
    sys.modules["pandas"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules["pandas"]
