"""Compare ensemble methods on a table: `compare(frame, "target").leaderboard()`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ensemble_core.errors import InputError
from ensemble_core.versions import VERSION

if TYPE_CHECKING:
    from ensemble_core.api import Decision, ReadOptions, Results, Verdict, compare, load

__all__ = ["Decision", "InputError", "ReadOptions", "Results", "Verdict", "compare", "load"]
__version__ = VERSION


def __getattr__(name: str) -> Any:
    """The API is loaded on first use, since workers and `--help` import this package and need none of it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("ensemble_core.api"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
