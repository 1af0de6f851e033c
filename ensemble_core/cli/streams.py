"""Standard output and standard error, either of which may be closed, full or short of some letters."""

import errno
import json
import os
import sys
from typing import Any, TextIO

from ensemble_core.errors import InputError

_READER_LEFT = (errno.EPIPE, errno.EINVAL)
"""The second is how Windows says it."""


def open_closed_streams() -> None:
    """Python gives None for a closed stream. Results must then fail to be written, and remarks may go unheard."""
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


def say(words: str, stream: TextIO | None = None) -> None:
    """A table's text cannot send control codes to the terminal, or crash one that lacks its letters."""
    printable = "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in words)
    encoding = (stream or sys.stdout).encoding or "utf-8"
    write(printable.encode(encoding, "backslashreplace").decode(encoding) + "\n", stream)


def say_json(value: Any) -> None:
    write(json.dumps(value, indent=2, allow_nan=False) + "\n")


def write(text: str, stream: TextIO | None = None) -> None:
    """At once, so that a failure is known. A reader that has had enough, as `head` does, is no failure."""
    stream = stream or sys.stdout
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python would try again at exit
        if stream is sys.stdout and error.errno not in _READER_LEFT:
            reason = "it is closed" if error.errno == errno.EBADF else error.strerror
            raise InputError(f"The results cannot be written to standard output: {reason}.") from None
