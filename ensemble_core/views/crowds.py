"""With many methods, a chart draws or names only those that fit a slide, until all are asked for."""

from collections.abc import Callable, Collection, Sequence, Sized
from typing import Any

from ensemble_core.methods.spec import Method
from ensemble_core.views.options import OneOf

MOST_ROWS = 14
"""As many as fit the first screen of a laptop."""
MOST_NAMES = 12
"""Beside more points than this, names run into each other."""


def rows_option(key: str, candidates: Callable[[Any], Sized]) -> OneOf[str]:
    """For a chart with a row for each of the view's `candidates`."""
    labels = {"best": "The best", "all": "All of them"}
    return _option("Methods drawn", key, labels, lambda view: len(candidates(view)) > MOST_ROWS)


def names_option(key: str) -> OneOf[str]:
    """For a chart with a point for each method but guessing."""
    labels = {"main": "The main ones", "all": "All of them"}
    return _option("Methods named", key, labels, lambda view: len(view.study.scored) - 1 > MOST_NAMES)


def _option(label: str, key: str, labels: dict[str, str], shown: Callable[[Any], bool]) -> OneOf[str]:
    return OneOf(label, key, lambda _: {id: id for id in labels}, label_of=labels.__getitem__, shown=shown)


def beyond_the_rows(rows: str, best_first: Sequence[Method], always: Collection[Method | None] = ()) -> list[Method]:
    """Those that get no row. The `always` get one whatever their places."""
    by_claim = sorted(best_first, key=lambda method: method not in always)
    return [] if rows == "all" else by_claim[MOST_ROWS:]


def named(names: str, methods: Sequence[Method], main: Collection[Method]) -> list[Method]:
    """Those whose points get a name, the `main` ones first."""
    first = [method for method in methods if method in main]
    if names == "main" and len(methods) > MOST_NAMES:
        return first[:MOST_NAMES]
    return [*first, *(method for method in methods if method not in main)]
