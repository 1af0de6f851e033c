"""What all visitors share: the workers, the samples' results, and the list of workspaces."""

import atexit
import ctypes
import gc
import logging
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ensemble_core.data.reading.limits import tightened
from ensemble_core.engine.plan import plan
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.storage.store import Store
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.server.hosting import Hosting
from ensemble_core.server.workspace import Workspace

_SWEEP_SECONDS = 2
_SPARE_CELLS = 500_000
"""For titles, blank lines and the like, which are not part of the table."""


class Server:
    def __init__(self, hosting: Hosting) -> None:
        self.hosting = hosting
        self.store = None if hosting.hosted else Store()
        self.pool = Pool(start_workers(hosting.workers, hosting.scheduler), hosting.budget)
        self._reading = threading.Lock()
        self._workspaces: dict[str, Workspace] = {}
        self._samples: dict[str, Run] = {}
        self._lock = threading.RLock()
        # At exit, Python waits for running fits before it calls `atexit` hooks; only this hook comes earlier.
        getattr(threading, "_register_atexit", atexit.register)(self.pool.close)
        if hosting.hosted:
            threading.Thread(target=self._sweep_for_ever, daemon=True).start()

    def workspace(self, token: str | None) -> tuple[str, Workspace]:
        """The workspace of a token that this server gave out, or else a new token and an empty one."""
        with self._lock:
            if token not in self._workspaces:
                token = secrets.token_urlsafe(32)
                self._workspaces[token] = Workspace(self)
            return token, self._workspaces[token]

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One file at a time, and refused before it is unpacked, so that uploads cannot use up the memory."""
        with self._reading, tightened(self.hosting.unpacked_bytes, self.hosting.cells + _SPARE_CELLS):
            yield

    def sample_run(self, study: Study) -> Run:
        """A sample's standard study: run once, and then shared."""
        with self._lock:
            if study.key not in self._samples or self._samples[study.key].stopped:
                self._samples[study.key] = self.pool.submit(Run(study, plan(study)))
            return self._samples[study.key]

    def check_room(self, more_bytes: int = 0) -> None:
        if self.hosting.hosted and self._kept() + more_bytes > self.hosting.total_bytes:
            raise InputError("The demo is full just now. Try again in a few minutes, or use one of the samples.")

    def sweep(self) -> None:
        """Delete idle workspaces, and stop the runs of those that have outgrown their room."""
        with self._lock:
            oldest = time.monotonic() - self.hosting.idle_seconds
            idle = [token for token, space in self._workspaces.items() if space.used < oldest and not space.busy]
            expired = [self._workspaces.pop(token) for token in idle]
            spaces = list(self._workspaces.values())
        for space in expired:
            space.expire()
        full = self._kept() > self.hosting.total_bytes
        for space in spaces:
            if space.busy and space.nbytes > self.hosting.visitor_bytes / (4 if full else 1):
                space.stop("Its results have outgrown the memory that one visitor may have here.")
        if expired:
            gc.collect()
            with suppress(OSError, AttributeError, TypeError):  # glibc keeps freed memory unless it is asked
                ctypes.CDLL(None).malloc_trim(0)

    def _kept(self) -> int:
        with self._lock:
            spaces = list(self._workspaces.values())
        return sum(space.nbytes for space in spaces)

    def _sweep_for_ever(self) -> None:
        while True:
            time.sleep(_SWEEP_SECONDS)
            try:
                self.sweep()
            except Exception as error:  # or nothing would ever be deleted again
                logging.getLogger(__name__).error("Deleting idle workspaces met %s", type(error).__name__)


_lock = threading.Lock()
_servers: list[Server] = []


def the_server() -> Server:
    with _lock:
        if not _servers:
            _servers.append(Server(Hosting.from_environment()))
        return _servers[0]
