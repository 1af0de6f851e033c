"""Workers on a Dask cluster."""

import threading
import time
import weakref
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError
from typing import Any

from ensemble_core.engine.running.inline import run_on_one_thread
from ensemble_core.engine.running.protocol import POLL_SECONDS, Check, Worker, WorkerLost
from ensemble_core.errors import InputError
from ensemble_core.versions import library_versions

_CONNECT_SECONDS = 4
_PATIENCE_SECONDS = 30
_SHARED_WITH_WORKERS = ("ensemble-lab", "Python")
"""What this computer must share with the workers, to send them jobs and read their answers."""


def cluster_workers(address: str) -> list[Worker]:
    """One for each thread that the cluster has now."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. In the project folder, run: pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError, ValueError, ImportError:
        raise InputError(
            f"No Dask scheduler answers at {address}. Check the address, and that it is running."
        ) from None
    try:
        cluster = _Cluster(client)
        cluster.wait_for_workers(_CONNECT_SECONDS)
        _check_workers(client)
    except InputError:
        client.close()
        raise
    return [cluster] * sum(client.nthreads().values())


def _check_workers(client: Any) -> None:
    try:
        remote = client.run(library_versions)
    except Exception:  # whatever kept the worker from importing this package
        raise InputError("A Dask worker cannot load Ensemble Lab. Install it on every worker.") from None
    compare_versions(library_versions(), remote)


def compare_versions(ours: dict[str, str], workers: dict[str, dict[str, str]]) -> None:
    """Only the workers fit, so this computer may have other libraries than they do, as a Mac beside Linux must."""
    first = min(workers)
    for address, theirs in workers.items():
        _check_same(_SHARED_WITH_WORKERS, address, theirs, "this computer", ours)
        _check_same(theirs | workers[first], address, theirs, f"the one at {first}", workers[first])


def _check_same(names: Iterable[str], address: str, theirs: dict[str, str], other: str, others: dict[str, str]) -> None:
    for name in names:
        if theirs.get(name) != others.get(name):
            raise InputError(
                f"The Dask worker at {address} has {name} {theirs.get(name, '(none)')}, and {other} has "
                f"{others.get(name, '(none)')}. They could give different numbers: install the same version on both."
            )


class _Cluster:
    """Serves as many workers at once; Dask places each batch."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._lock = threading.Lock()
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
        future = self._client.submit(_Batch(jobs), sent, pure=False)
        started = time.monotonic()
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
