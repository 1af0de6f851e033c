"""Whose workspace is whose, and when an idle one is deleted."""

import ctypes
import gc
import logging
import secrets
import threading
import time
from contextlib import suppress
from weakref import WeakValueDictionary

from ensemble_core.engine.storage.store import Store
from ensemble_core.server.hosting import Hosting
from ensemble_core.server.server import Server
from ensemble_core.server.workspace import Workspace

_SWEEP_SECONDS = 2
_NEARLY_FULL = 0.8
"""From this share of the server's memory, earlier tables make way before a new visitor is turned away."""
_SHARE_WHEN_FULL = 0.25
"""Of a visitor's usual memory, so that a full server stops its largest runs and lets the small ones end."""


class Visitors:
    """The workspaces of one server, by their secret tokens."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self._workspaces: dict[str, Workspace] = {}
        self._unused = WeakValueDictionary[str, Workspace]()
        """Idle ones that hold nothing. Each lasts while its tab is open, so that a first upload still works."""
        self._lock = threading.Lock()
        self._store = None if server.hosting.hosted else Store()
        threading.Thread(target=self._sweep_for_ever, daemon=True).start()

    def workspace(self, token: str | None, own_user: bool = False) -> tuple[str, Workspace]:
        """The workspace of a token that this server gave out, or else a new token and an empty one.

        Only the computer's own user is given the studies on its disk.
        """
        store = self._store if own_user else None
        with self._lock:
            if token and (unused := self._unused.pop(token, None)):
                self._workspaces[token] = unused
            if token not in self._workspaces or (self._workspaces[token].store and not store):
                token = secrets.token_urlsafe(32)
                self._workspaces[token] = Workspace(self.server, store)
            return token, self._workspaces[token]

    def sweep(self) -> None:
        """Delete idle workspaces, and stop the runs of those that have outgrown their room."""
        with self._lock:
            idle = [token for token, space in self._workspaces.items() if self._is_idle(space)]
            expired = []
            for token in idle:
                space = self._workspaces.pop(token)
                if space.edition or space.nbytes:  # it has held a table
                    expired.append(space)
                else:
                    self._unused[token] = space
            spaces = list(self._workspaces.values())
        for space in expired:
            space.expire()
        if self.server.hosting.hosted:
            self._share_memory(spaces)
        if expired:
            gc.collect()
            with suppress(OSError, AttributeError, TypeError):  # glibc keeps freed memory unless it is asked
                ctypes.CDLL(None).malloc_trim(0)

    def _is_idle(self, space: Workspace) -> bool:
        unused = time.monotonic() - space.used
        return unused > self.server.hosting.idle_seconds and not space.busy and space.store is None

    def _share_memory(self, spaces: list[Workspace]) -> None:
        hosting, quotas = self.server.hosting, self.server.quotas
        for space in sorted(spaces, key=lambda space: space.used):
            if space.earlier or space.refused or space.shelf.studies:
                crowded = quotas.used_bytes() > _NEARLY_FULL * hosting.total_bytes
                space.shrink_to(0 if crowded else hosting.history_bytes)
        full = quotas.used_bytes() > hosting.total_bytes
        room = hosting.visitor_bytes * (_SHARE_WHEN_FULL if full else 1)
        for space in spaces:
            if space.busy and space.nbytes > room:
                space.stop("Its results have outgrown the memory that one visitor may have here.")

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
