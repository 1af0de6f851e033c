"""Whose workspace is whose, and when an idle one is deleted."""

import ctypes
import gc
import logging
import secrets
import threading
import time
from contextlib import suppress

from ensemble_core.server.hosting import Hosting
from ensemble_core.server.server import Server
from ensemble_core.server.workspace import Workspace

_SWEEP_SECONDS = 2
_SHARE_WHEN_FULL = 0.25
"""Of a visitor's usual memory, so that a full server stops its largest runs and lets the small ones end."""


class Visitors:
    """The workspaces of one server, by their secret tokens."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self._workspaces: dict[str, Workspace] = {}
        self._lock = threading.Lock()
        if server.hosting.hosted:
            threading.Thread(target=self._sweep_for_ever, daemon=True).start()

    def workspace(self, token: str | None) -> tuple[str, Workspace]:
        """The workspace of a token that this server gave out, or else a new token and an empty one."""
        with self._lock:
            if token not in self._workspaces:
                token = secrets.token_urlsafe(32)
                self._workspaces[token] = Workspace(self.server)
            return token, self._workspaces[token]

    def sweep(self) -> None:
        """Delete idle workspaces, and stop the runs of those that have outgrown their room."""
        hosting = self.server.hosting
        with self._lock:
            oldest = time.monotonic() - hosting.idle_seconds
            idle = [token for token, space in self._workspaces.items() if space.used < oldest and not space.busy]
            expired = [self._workspaces.pop(token) for token in idle]
            spaces = list(self._workspaces.values())
        for space in expired:
            space.expire()
        full = self.server.quotas.used_bytes() > hosting.total_bytes
        room = hosting.visitor_bytes * (_SHARE_WHEN_FULL if full else 1)
        for space in spaces:
            if space.busy and space.nbytes > room:
                space.stop("Its results have outgrown the memory that one visitor may have here.")
        if expired:
            gc.collect()
            with suppress(OSError, AttributeError, TypeError):  # glibc keeps freed memory unless it is asked
                ctypes.CDLL(None).malloc_trim(0)

    def _sweep_for_ever(self) -> None:
        while True:
            time.sleep(_SWEEP_SECONDS)
            try:
                self.sweep()
            except Exception as error:  # or nothing would ever be deleted again
                logging.getLogger(__name__).error("Deleting idle workspaces met %s", type(error).__name__)


_lock = threading.Lock()
_started: list[Visitors] = []


def the_visitors() -> Visitors:
    """Those of this process's one server, which the first call starts."""
    with _lock:
        if not _started:
            _started.append(Visitors(Server(Hosting.from_environment())))
        return _started[0]
