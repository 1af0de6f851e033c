"""Where fits run. This module imports little, so that workers can start while the file is being read."""

import contextlib
import gc
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, wait
from typing import Any

import psutil
from joblib.externals import loky

from ensemble_core.engine.running import internals, sharing
from ensemble_core.engine.running.cluster import cluster_workers
from ensemble_core.engine.running.inline import InlineWorker, load_libraries
from ensemble_core.engine.running.protocol import POLL_SECONDS, Check, Worker, WorkerLost
from ensemble_core.errors import InputError

_MOST_WORKERS = 256
_NICENESS = 5
"""Enough for a click to go first, while a run beside another busy program still gets a quarter of a core."""
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def start_workers(count: int | None = None, scheduler: str | None = None, give_way: bool = False) -> list[Worker]:
    """One process a core by default; a count of 0 fits in this process. They can `give_way` to other programs."""
    if scheduler:
        return cluster_workers(scheduler)
    if count is not None and not 0 <= count <= _MOST_WORKERS:
        raise InputError(f"Choose from 0 to {_MOST_WORKERS} workers, not {count}.")
    if count == 0:
        return [InlineWorker()]
    blocks = sharing.Blocks()
    return [ProcessWorker(blocks, give_way) for _ in range(count or loky.cpu_count())]


class ProcessWorker:
    """A pool of one process, so that its death has one suspect and ending it disturbs no other fit."""

    def __init__(self, blocks: sharing.Blocks, give_way: bool = False) -> None:
        self._blocks = blocks
        self._give_way = give_way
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
        arguments = (os.getpid(), self._its_end, self._give_way)
        self._executor = loky.ProcessPoolExecutor(1, env=_ONE_THREAD, initializer=_begin, initargs=arguments)
        self._pid = self._executor.submit(os.getpid)


_receiver = sharing.Receiver()
"""Used only inside a worker process."""


def _begin(parent: int, line: socket.socket | None, give_way: bool) -> None:
    if give_way:
        _lower_priority()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent ends its workers
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    _receiver.line = line
    internals.allow_worker_to_grow()
    gc.disable()  # importing makes many objects and no garbage
    with internals.pandas_hidden(), internals.scipy_stats_deferred():
        load_libraries()
    gc.freeze()
    gc.enable()


def _lower_priority() -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(_NICENESS)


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
