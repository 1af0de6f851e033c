"""What the analyst has settled on. It changes no fit and no verdict, only how the results are used."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ensemble_core.data.task import Task
from ensemble_core.errors import InputError


class Costs(NamedTuple):
    """What each kind of mistake costs, in any one unit."""

    false_alarm: float
    miss: float


@dataclass(frozen=True)
class Decision:
    """Whatever is None has not been chosen."""

    method: str | None = None
    """The id of the method to use, in place of the recommended one."""
    metric: str | None = None
    """The name of the metric to rank by, in place of the one that suits the table."""
    cutoff: float | None = None
    """The probability from which a row is given the class of interest, in place of the method's own class."""
    costs: Costs | None = None


def check_cutoff(task: Task, cutoff: float | None) -> None:
    """Refuse a cut-off that is no probability, or that the task has no use for."""
    if cutoff is None:
        return
    if task.positive is None:
        raise InputError("A cut-off needs a target with exactly two classes. Leave it out.")
    if not 0 <= cutoff <= 1:
        raise InputError(f"The cut-off is a probability from 0 to 1, such as 0.3, not {cutoff:g}.")


def check_costs(task: Task, costs: Costs | None) -> None:
    """Refuse costs that are negative or not finite, or that the task has no use for."""
    if costs is None:
        return
    if task.positive is None:
        raise InputError("The costs of mistakes need a target with exactly two classes. Leave them out.")
    for cost in costs:
        if not 0 <= cost < math.inf:
            raise InputError(f"The cost of a mistake is a number from 0 up, not {cost:g}.")
