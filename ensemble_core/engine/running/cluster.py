"""Workers on a Dask cluster."""

import threading
import time
import weakref
from collections.abc import Sequence
from concurrent.futures import CancelledError
from typing import Any

from ensemble_core.engine.running.workers import POLL_SECONDS, Check, Worker, WorkerLost, run_on_one_thread
from ensemble_core.errors import InputError
from ensemble_core.versions import library_versions

_CONNECT_SECONDS = 4
_PATIENCE_SECONDS = 30


def cluster_workers(address: str) -> list[Worker]:
    """One for each thread that the cluster has now."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. In the project folder, run: pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, ImportError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Check the address, and that it is running."
        ) from None
    try:
        cluster = _Cluster(client)
        cluster.wait_for_workers(_CONNECT_SECONDS)
        _compare_versions(client)
    except InputError:
        client.close()
        raise
    return [cluster] * sum(client.nthreads().values())


def _compare_versions(client: Any) -> None:
    try:
        remote = client.run(library_versions)
    except Exception:  # whatever kept the worker from importing this package
        raise InputError("A Dask worker cannot load Ensemble Lab. Install it on every worker.") from None
    ours = library_versions()
    for address, theirs in remote.items():
        for name in ours | theirs:
            if theirs.get(name) != ours.get(name):
                raise InputError(
                    f"The Dask worker at {address} has {name} {theirs.get(name, '(none)')}, and this computer has "
                    f"{ours.get(name, '(none)')}. They could give different numbers: install the same versions on both."
                )


class _Cluster:
    """Serves as many workers at once; Dask places each batch."""

    def __init__(self, client: Any) -> None:
        self._client, self._lock = client, threading.Lock()
        self._sent = weakref.WeakKeyDictionary[Any, Any]()

    def wait_for_workers(self, seconds: float, check: Check = lambda _: None) -> None:
        deadline = time.monotonic() + seconds
        while self._client.status != "running" or not self._client.nthreads():
            check(0)
            if self._client.status == "closed":
                raise InputError("The Dask scheduler has gone away. Start it, then start Ensemble Lab again.")
            if time.monotonic() > deadline:
                raise InputError("The Dask cluster has no workers. Start some with `dask worker ADDRESS`.")
            time.sleep(POLL_SECONDS)

    def run(self, shared: Any, jobs: Sequence[Any], check: Check) -> list[Any]:
        from distributed import KilledWorker

        with self._lock:
            if shared not in self._sent or self._sent[shared].status != "finished":
                self.wait_for_workers(_PATIENCE_SECONDS, check)
                [self._sent[shared]] = self._client.scatter([shared], broadcast=True, hash=False)
            sent = self._sent[shared]
        future, started = self._client.submit(_Batch(jobs), sent, pure=False), time.monotonic()
        while True:
            try:
                outcomes: list[Any] = future.result(POLL_SECONDS * 4)
                return outcomes
            except TimeoutError:
                check(time.monotonic() - started)
                self.wait_for_workers(_PATIENCE_SECONDS, check)
            except (KilledWorker, CancelledError) as error:
                raise WorkerLost from error

    def memory(self) -> int:
        return 0

    def refresh(self) -> None: ...

    def close(self) -> None:
        self._client.close()


class _Batch:
    """Hides the jobs from Dask, which would look for tasks inside their tuples."""

    def __init__(self, jobs: Sequence[Any]) -> None:
        self.jobs = jobs

    def __call__(self, shared: Any) -> list[Any]:
        return run_on_one_thread(shared, self.jobs)
