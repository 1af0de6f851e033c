"""The arrays that pass between layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

type Outputs = NDArray[Any]
"""[row, output]: class probabilities in the task's class order, or one predicted number."""


def evenly_spaced(count: int, most: int) -> Array:
    """At most `most` positions below `count`, evenly spread."""
    return np.arange(count) if count <= most else np.arange(most) * count // most


def as_python(value: Any) -> Any:
    """A NumPy number or truth value as Python's own, also within dicts. Anything else stays as it is."""
    if isinstance(value, dict):
        return {key: as_python(inner) for key, inner in value.items()}
    return value.item() if isinstance(value, np.generic) else value
