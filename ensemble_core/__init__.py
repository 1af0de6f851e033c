"""Compare ensemble methods on a table: `compare(frame, "target").leaderboard()`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ensemble_core.errors import InputError

if TYPE_CHECKING:
    from ensemble_core.api import ReadOptions, Results, compare, load

__all__ = ["InputError", "ReadOptions", "Results", "compare", "load"]


def __getattr__(name: str) -> Any:
    """The API is loaded on first use, since workers and `--help` import this package and need none of it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("ensemble_core.api"), name)
