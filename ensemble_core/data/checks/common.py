"""The phrases and remedies that the checks share, and the words in a column's name."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ensemble_core.data.task import TaskOptions
from ensemble_core.notices import Remedy
from ensemble_core.wording import quoted

MOST_NAMED = 8


def named(names: Sequence[str]) -> str:
    return quoted(names, MOST_NAMED)


def keeping(label: str, names: Sequence[str], options: TaskOptions) -> Remedy:
    return Remedy(label, {"keep": tuple(dict.fromkeys((*options.keep, *names)))})


def dropping(label: str, names: Sequence[str], options: TaskOptions) -> Remedy:
    return Remedy(label, {"drop": tuple(dict.fromkeys((*options.drop, *names)))})


@lru_cache(maxsize=8192)
def words(name: str) -> tuple[str, ...]:
    """Both "customerID" and "Customer id 2" give customer, id."""
    return tuple(re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
