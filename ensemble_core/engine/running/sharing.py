"""One copy of a run's rows for all the worker processes, in memory that has no name on any disk.

The system frees it when the last process lets go, so no table is left behind however the program ends. On Windows
it is a block of shared memory. Elsewhere it is a temporary file that is in no folder, handed over a socket.
"""

import math
import mmap
import os
import pickle
import secrets
import socket
import sys
import tempfile
import threading
import weakref
from typing import Any, NamedTuple

_ALIGNMENT = 64
"""Arrays start at a multiple of this many bytes, as NumPy's own do."""
_MOST_OPEN = 2
"""In each worker: enough for two runs that take turns."""


class Ticket(NamedTuple):
    """What a worker needs to find a value."""

    name: str
    parts: tuple[slice, ...]
    """Where its pickle lies, and then each of its arrays."""


class Block:
    """A value, written once. Its memory lasts as long as this object does, or a worker has it open."""

    def __init__(self, value: object) -> None:
        arrays: list[pickle.PickleBuffer] = []
        outline = pickle.dumps(value, protocol=5, buffer_callback=arrays.append)
        pieces = [memoryview(outline), *(array.raw() for array in arrays)]
        parts = []
        start = 0
        for piece in pieces:
            parts.append(slice(start, start + len(piece)))
            start += math.ceil(len(piece) / _ALIGNMENT) * _ALIGNMENT
        self.ticket = Ticket(f"ensemble-lab-{secrets.token_hex(16)}", tuple(parts))
        if sys.platform == "win32":
            self._memory = mmap.mmap(-1, start, tagname=self.ticket.name)
        else:
            self._memory = tempfile.TemporaryFile()  # noqa: SIM115
            self._memory.truncate(start)
        weakref.finalize(self, self._memory.close)
        for part, piece in zip(parts, pieces, strict=True):
            self._memory.seek(part.start)
            self._memory.write(piece)
        if sys.platform != "win32":
            self._memory.flush()

    def send(self, line: socket.socket | None) -> Ticket:
        """Call this once for each call of `Receiver.receive` at the other end of the line."""
        if sys.platform != "win32" and line:
            socket.send_fds(line, [b"."], [self._memory.fileno()])
        return self.ticket


class Blocks:
    """A block for each value that is in use, shared by all the workers."""

    def __init__(self) -> None:
        self._by_value = weakref.WeakKeyDictionary[Any, Block]()
        self._lock = threading.Lock()

    def of(self, value: object) -> Block:
        with self._lock:
            if value not in self._by_value:
                self._by_value[value] = Block(value)
            return self._by_value[value]


def new_line() -> tuple[socket.socket | None, socket.socket | None]:
    """The two ends of a line to one worker. Windows needs none."""
    return (None, None) if sys.platform == "win32" else socket.socketpair()


class Receiver:
    """A worker's end."""

    def __init__(self) -> None:
        self.line: socket.socket | None = None
        self._values: dict[str, Any] = {}

    def receive(self, ticket: Ticket) -> Any:
        """The value. Its arrays lie in the shared memory, and a write to one stays in this process."""
        memory = memoryview(self._map(ticket))
        if ticket.name in self._values:
            value = self._values.pop(ticket.name)
        else:
            outline, *arrays = (memory[part] for part in ticket.parts)
            value = pickle.loads(outline, buffers=arrays)
        self._values = dict([*self._values.items(), (ticket.name, value)][-_MOST_OPEN:])
        return value

    def _map(self, ticket: Ticket) -> mmap.mmap:
        size = ticket.parts[-1].stop
        if sys.platform == "win32":
            return mmap.mmap(-1, size, tagname=ticket.name, access=mmap.ACCESS_COPY)
        assert self.line
        _, (descriptor,), _, _ = socket.recv_fds(self.line, 1, 1)
        try:
            return mmap.mmap(descriptor, size, access=mmap.ACCESS_COPY)
        finally:
            os.close(descriptor)
