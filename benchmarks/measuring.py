"""Seconds and memory, for the benchmarks."""

import contextlib
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator

import psutil

PRODUCT = [sys.executable, "-m", "ensemble_core.cli.main"]


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def command(*arguments: object) -> None:
    subprocess.run([*PRODUCT, *map(str, arguments)], check=True, capture_output=True)


def megabytes(pid: int) -> float:
    """Of a process and its descendants. Pages that they share count once, where the system can tell."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in (psutil.Process(pid), *psutil.Process(pid).children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
    return total / 1e6


@contextlib.contextmanager
def watching(pid: int) -> Iterator[list[float]]:
    """A list that fills with readings of `megabytes`."""
    readings, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.25):
            readings.append(megabytes(pid))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield readings
    finally:
        done.set()
