"""Where fits run. This module imports little, so that workers can start while the file is being read."""

import contextlib
import gc
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, wait
from functools import lru_cache
from typing import Any, Protocol

import psutil
from joblib.externals import loky

from ensemble_core.engine.running import internals, sharing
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
    blocks = sharing.Blocks()
    return [ProcessWorker(blocks) for _ in range(count or loky.cpu_count())]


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


class ProcessWorker:
    """A pool of one process, so that its death has one suspect and ending it disturbs no other fit."""

    def __init__(self, blocks: sharing.Blocks) -> None:
        self._blocks = blocks
        self._closed = False
        self._lock = threading.Lock()
        self._start()

    def run(self, shared: Any, jobs: Sequence[Any], check: Check) -> list[Any]:
        block = self._blocks.of(shared)
        try:
            future = self._executor.submit(_run_shared, block.send(self._our_end), jobs)
            started = time.monotonic()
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
            for end in filter(None, (self._our_end, self._its_end)):
                end.close()
            if not self._closed:
                self._start()

    def close(self) -> None:
        self._closed = True
        self.refresh()

    def _start(self) -> None:
        self._our_end, self._its_end = sharing.new_line()
        arguments = (os.getpid(), self._its_end)
        self._executor = loky.ProcessPoolExecutor(1, env=_ONE_THREAD, initializer=_begin, initargs=arguments)
        self._pid = self._executor.submit(os.getpid)


_receiver = sharing.Receiver()
"""Used only inside a worker process."""


def _begin(parent: int, line: socket.socket | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent ends its workers
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    _receiver.line = line
    internals.allow_worker_to_grow()
    gc.disable()  # importing makes many objects and no garbage
    with internals.pandas_hidden():
        load_libraries()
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


def _follow(parent: int) -> None:
    """Leave when the parent is gone, even if it was killed outright."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)


def _run_shared(ticket: sharing.Ticket, jobs: Sequence[Any]) -> list[Any]:
    from ensemble_core.engine.running.execute import run_jobs

    return run_jobs(_receiver.receive(ticket), jobs)
