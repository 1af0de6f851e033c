"""The memory that visitors share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol
from weakref import WeakSet

from ensemble_core.data.reading.limits import tightened
from ensemble_core.errors import InputError
from ensemble_core.server.hosting import Hosting

_SPARE_CELLS = 500_000
"""For titles, blank lines and the like, which are not part of the table."""
_GROWTH = 5
"""A file, its table and its task take up to about this many times the file's size."""
_STUDY_GROWTH = 2
"""Predictions compress to about half."""


class Holder(Protocol):
    @property
    def nbytes(self) -> int: ...


class Quotas:
    """Counts what all visitors hold, and refuses what would not fit."""

    def __init__(self, hosting: Hosting) -> None:
        self._hosting = hosting
        self._holders = WeakSet[Holder]()
        self._lock = threading.Lock()
        self._reading = threading.Lock()

    def count(self, holder: Holder) -> None:
        """Count its memory for as long as it lives."""
        with self._lock:
            self._holders.add(holder)

    def used_bytes(self) -> int:
        with self._lock:
            holders = list(self._holders)
        return sum(holder.nbytes for holder in holders)

    def check_room(self, more_bytes: int = 0) -> None:
        if self._hosting.hosted and self.used_bytes() + more_bytes > self._hosting.total_bytes:
            raise InputError("The demo is full just now. Try again in a few minutes, or use one of the samples.")

    def check_upload(self, content: bytes) -> None:
        """Refuse a file that is too large, or for which there is no room just now."""
        self._hosting.check_file(content)
        self.check_room(_GROWTH * len(content))

    def check_study(self, content: bytes) -> None:
        """The same for a saved study."""
        self._hosting.check_study(content)
        self.check_room(_STUDY_GROWTH * len(content))

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One file at a time, and refused before it is unpacked, so that uploads cannot use up the memory."""
        with self._reading, tightened(self._hosting.unpacked_bytes, self._hosting.cells + _SPARE_CELLS):
            yield
