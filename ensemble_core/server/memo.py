"""What has been computed from a study, kept for as long as the study is."""

from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

from ensemble_core.engine.study import Study

_MOST_REMEMBERED = 500
"""For each study. Most are small: the usual views take about 160, and each further metric 30."""
_UNKNOWN: Any = object()


class Memo:
    """A study never changes, so nothing here goes out of date. Safe to use from any thread."""

    def __init__(self) -> None:
        self._by_study = WeakKeyDictionary[Study, dict[Hashable, Any]]()

    def remember[T](self, study: Study, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gave the first time that it was asked under this key, whatever the decision."""
        values = self._by_study.setdefault(study.undecided, {})
        value: T = values.get(key, _UNKNOWN)
        if value is _UNKNOWN:
            value = values[key] = compute()
            for oldest in list(values)[:-_MOST_REMEMBERED]:  # a copy, since other threads add to it
                values.pop(oldest, None)
        return value
