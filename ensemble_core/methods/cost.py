"""A rough forecast of a fit's seconds."""

from ensemble_core.methods.combiners import needs_lesson
from ensemble_core.methods.spec import Method
from ensemble_core.methods.tuning import TUNED, TUNING_FOLDS


def forecast(method: Method, rows: float, columns: int, classes: int, with_bases: bool = True) -> float:
    """`with_bases=False` is for a combiner whose bases' outputs are already stored."""
    spec, members = method.spec, int(method.settings.get("members", 1))
    if spec == TUNED:
        return (1 + int(method["trials"]) * (TUNING_FOLDS - 1)) * forecast(method.base, rows, columns, classes)
    if spec.role == "family":
        return members * forecast(method.base, rows, columns, classes)
    cost = spec.cost
    own = cost.fixed + rows * columns * (cost.per_cell + cost.per_pair * rows)
    own *= members * (classes if cost.per_class and classes > 2 else 1)
    if spec.role == "combiner" and with_bases:
        own += (4 if needs_lesson(method) else 1) * sum(forecast(b, rows, columns, classes) for b in method.bases)
    return own


def scales_badly(method: Method) -> bool:
    """Whether its time grows with the square of the rows."""
    return method.spec.cost.per_pair > 0 or any(map(scales_badly, method.bases))
