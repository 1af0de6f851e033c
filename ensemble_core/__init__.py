"""Compare ensemble methods on a table: `compare(frame, "target").leaderboard()`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ensemble_core.errors import InputError
from ensemble_core.versions import VERSION

if TYPE_CHECKING:
    from ensemble_core.api import Decision, ReadOptions, Results, Verdict, compare, load
    from ensemble_core.api.benchmarking import Benchmark, benchmark, load_benchmark
    from ensemble_core.api.studies import Library, SideBySide, on_shared_folds, same_setup, side_by_side

_LOADED_APART = {
    **dict.fromkeys(("Benchmark", "benchmark", "load_benchmark"), "benchmarking"),
    **dict.fromkeys(("Library", "SideBySide", "on_shared_folds", "same_setup", "side_by_side"), "studies"),
}
"""By name, the module of `api` that a program which only compares need not import."""
__all__ = [
    "Benchmark",
    "Decision",
    "InputError",
    "Library",
    "ReadOptions",
    "Results",
    "SideBySide",
    "Verdict",
    "benchmark",
    "compare",
    "load",
    "load_benchmark",
    "on_shared_folds",
    "same_setup",
    "side_by_side",
]
__version__ = VERSION


def __getattr__(name: str) -> Any:
    """The API is loaded on first use, since workers and `--help` import this package and need none of it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = f"ensemble_core.api.{_LOADED_APART[name]}" if name in _LOADED_APART else "ensemble_core.api"
    return getattr(import_module(module), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
