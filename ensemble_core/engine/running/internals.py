"""Every use of what Python and its libraries do not promise to keep. tests/engine/test_internals.py watches each."""

import atexit
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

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


@contextmanager
def scipy_stats_deferred() -> Iterator[None]:
    """Libraries that are imported meanwhile load scipy.stats only if they come to call it.

    It takes a third of a worker's start, and scikit-learn needs it for none of the usual fits.
    """
    sys.modules["scipy.stats"] = _DeferredModule("scipy.stats")
    try:
        yield
    finally:
        del sys.modules["scipy.stats"]


class _DeferredModule(ModuleType):
    def __getattr__(self, name: str) -> _Deferred:
        if name.startswith("__"):
            raise AttributeError(name)
        return _Deferred(self.__name__, name)


class _Deferred:
    """A function or a distribution, whose module is imported when it is first used."""

    def __init__(self, module: str, name: str) -> None:
        self._module = module
        self._name = name

    def _load(self) -> Any:
        return getattr(import_module(self._module), self._name)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._load()(*args, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._load(), name)
