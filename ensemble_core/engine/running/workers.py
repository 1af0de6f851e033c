"""Where fits run. This module imports little, so that workers can start while the file is being read."""

import contextlib
import gc
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, wait
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

import joblib
import psutil
from joblib.externals import loky

from ensemble_core.errors import InputError

POLL_SECONDS = 0.05
_MOST_WORKERS = 256
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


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


def start_workers(count: int | None = None, scheduler: str | None = None) -> list[Worker]:
    """One process a core by default; a count of 0 fits in this process."""
    if scheduler:
        from ensemble_core.engine.running.cluster import cluster_workers

        return cluster_workers(scheduler)
    if count is not None and not 0 <= count <= _MOST_WORKERS:
        raise InputError(f"Choose from 0 to {_MOST_WORKERS} workers, not {count}.")
    if count == 0:
        return [InlineWorker()]
    files = _SharedFiles()
    return [ProcessWorker(files) for _ in range(count or loky.cpu_count())]


class InlineWorker:
    def run(self, shared: Any, jobs: Sequence[Any], check: Check) -> list[Any]:
        return run_on_one_thread(shared, jobs)

    def memory(self) -> int:
        return 0

    def refresh(self) -> None: ...

    def close(self) -> None: ...


def run_on_one_thread(shared: Any, jobs: Sequence[Any]) -> list[Any]:
    """For a process whose libraries were loaded without a limit on threads."""
    from ensemble_core.engine.running.execute import run_jobs

    with _thread_pools().limit(limits=1):
        return run_jobs(shared, jobs)


@lru_cache(1)
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    load_libraries()
    return ThreadpoolController()


class _SharedFiles:
    """What a run's jobs share is written once to a private folder, and workers map it instead of copying it."""

    def __init__(self) -> None:
        self.folder = tempfile.mkdtemp(prefix="ensemble-lab-")
        self.remove = weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
        self._paths = weakref.WeakKeyDictionary[Any, Path]()
        self._lock = threading.Lock()

    def path(self, shared: Any) -> Path:
        with self._lock:
            if shared not in self._paths:
                Path(self.folder).mkdir(0o700, exist_ok=True)  # the system may clear old temporary folders
                folder = Path(tempfile.mkdtemp(dir=self.folder))
                weakref.finalize(shared, shutil.rmtree, folder, ignore_errors=True)
                joblib.dump(shared, folder / "shared")
                self._paths[shared] = folder / "shared"
            return self._paths[shared]


class ProcessWorker:
    """A pool of one process, so that its death has one suspect and ending it disturbs no other fit."""

    def __init__(self, files: _SharedFiles) -> None:
        self._files, self._closed, self._lock = files, False, threading.Lock()
        self._start()

    def run(self, shared: Any, jobs: Sequence[Any], check: Check) -> list[Any]:
        path = self._files.path(shared)
        try:
            future, started = self._executor.submit(_run_from_file, path, jobs), time.monotonic()
            while not wait([future], POLL_SECONDS).done:
                started = started if self._pid.done() else time.monotonic()  # loading libraries is not fitting
                check(time.monotonic() - started)
            outcomes: list[Any] = future.result()
        except BaseException as error:
            self.refresh()
            if isinstance(error, BrokenExecutor):
                raise WorkerLost from error
            raise
        return outcomes

    def memory(self) -> int:
        with contextlib.suppress(psutil.Error, BrokenExecutor):
            return int(psutil.Process(self._pid.result()).memory_info().rss) if self._pid.done() else 0
        return 0

    def refresh(self) -> None:
        with self._lock:
            self._executor.shutdown(kill_workers=True)
            if not self._closed:
                self._start()

    def close(self) -> None:
        self._closed = True
        self.refresh()
        self._files.remove()

    def _start(self) -> None:
        arguments = (os.getpid(), self._files.folder)
        self._executor = loky.ProcessPoolExecutor(1, env=_ONE_THREAD, initializer=_begin, initargs=arguments)
        self._pid = self._executor.submit(os.getpid)


def _begin(parent: int, folder: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent ends its workers
    threading.Thread(target=_follow, args=(parent, folder), daemon=True).start()
    # loky takes growth by 300 MB for a leak and restarts the process; here it is only a large table.
    loky.process_executor._MAX_MEMORY_LEAK_SIZE = float("inf")
    gc.disable()  # importing makes many objects and no garbage
    sys.modules["pandas"] = None  # type: ignore[assignment]  # the libraries would load it, and no fit needs it
    load_libraries()
    del sys.modules["pandas"]
    gc.freeze()
    gc.enable()


def load_libraries() -> None:
    """Ahead of the first fit, so that its time is only its own."""
    import sklearn.linear_model
    import sklearn.naive_bayes
    import sklearn.neighbors
    import sklearn.tree  # noqa: F401

    import ensemble_core.engine.running.execute  # noqa: F401
    from ensemble_core.methods import native

    for name in ("xgboost", "lightgbm", "daal4py"):
        native.load(name)


def _follow(parent: int, folder: str) -> None:
    """Clean up and leave when the parent is gone, even if it was killed outright."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


@lru_cache(2)
def _open(path: Path) -> Any:
    shared: Any = joblib.load(path, mmap_mode="r" if path.stat().st_size > 2**22 else None)
    return shared


def _run_from_file(path: Path, jobs: Sequence[Any]) -> list[Any]:
    from ensemble_core.engine.running.execute import run_jobs

    return run_jobs(_open(path), jobs)
