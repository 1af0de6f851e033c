"""Compare ensemble methods on a table: `compare(frame, "target").leaderboard()`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ensemble_core.errors import InputError
from ensemble_core.versions import VERSION

if TYPE_CHECKING:
    from ensemble_core.api import Decision, ReadOptions, Results, Verdict, compare, load
    from ensemble_core.api.benchmarking import Benchmark, benchmark, load_benchmark

_FOR_MANY_TABLES = ("Benchmark", "benchmark", "load_benchmark")
__all__ = [
    "Benchmark",
    "Decision",
    "InputError",
    "ReadOptions",
    "Results",
    "Verdict",
    "benchmark",
    "compare",
    "load",
    "load_benchmark",
]
__version__ = VERSION


def __getattr__(name: str) -> Any:
    """The API is loaded on first use, since workers and `--help` import this package and need none of it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "ensemble_core.api.benchmarking" if name in _FOR_MANY_TABLES else "ensemble_core.api"
    return getattr(import_module(module), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
