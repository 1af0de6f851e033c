"""Names for the arrays that pass between layers."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

Outputs = NDArray[Any]
"""[row, output]: class probabilities in the task's class order, or one predicted number."""
