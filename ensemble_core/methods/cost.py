"""A rough forecast of a fit's seconds."""

from math import ceil

from ensemble_core.data.splits import INNER_FOLDS
from ensemble_core.methods.combiners.families import needs_lesson
from ensemble_core.methods.ensembles.adaboost import ADABOOST
from ensemble_core.methods.ensembles.bagging import BAGGING
from ensemble_core.methods.ensembles.tuning import TUNED, TUNING_FOLDS
from ensemble_core.methods.spec import Cost, Method
from ensemble_core.methods.stopping import ENOUGH_ROWS
from ensemble_core.methods.trees.members import shape_of

_DEEP_MEMBER_TREE, _SHALLOW_MEMBER_TREE = Cost(0.0003, 2e-7), Cost(0.0003, 7e-8)
_BAGGED_TREE = Cost(0.00005, 1.3e-7)
_ROWS_FOR_ALL_BINS = 750


def forecast(method: Method, rows: float, columns: int, classes: int, afresh: bool = True) -> float:
    """`afresh=False` is for a method whose inner fits, or whose bases' outputs, are already stored."""
    spec, members, size = method.spec, int(method.settings.get("members", 1)), (rows, columns, classes)
    if spec.seconds:
        return spec.seconds(method, *size) + (_inner_fits(method, *size) if afresh else 0)
    if spec.learn and afresh:
        once = (forecast(base, *size, afresh=False) + _inner_fits(base, *size) for base in method.bases)
        return _seconds(spec.cost, *size) + sum(once)
    if spec == TUNED:
        return (1 + int(method["trials"]) * (TUNING_FOLDS - 1)) * forecast(method.base, *size)
    if spec.role == "family":
        size = (rows * spec.cost.row_share, columns, classes)
    if spec.role == "family" and (shape := shape_of(method.base)):
        shallow = 0 < shape.max_depth < 6 or (spec == ADABOOST and classes == 2)
        deep = _BAGGED_TREE if spec == BAGGING else _DEEP_MEMBER_TREE
        return members * _seconds(_SHALLOW_MEMBER_TREE if shallow else deep, *size)
    if spec.role == "family":
        return members * forecast(method.base, *size)
    own = members * _seconds(spec.cost, min(rows, float(method.settings.get("most_rows") or rows)), columns, classes)
    fits_of_each_base = INNER_FOLDS if needs_lesson(method) else 1
    return own + fits_of_each_base * sum(forecast(base, *size) for base in method.bases) if afresh else own


def _inner_fits(method: Method, rows: float, columns: int, classes: int) -> float:
    """For a method that takes only as many inner folds as hold out enough rows."""
    folds = min(ceil(INNER_FOLDS * ENOUGH_ROWS / max(rows, 1)), INNER_FOLDS)
    return folds * forecast(method, rows * (1 - 1 / INNER_FOLDS), columns, classes, afresh=False)


def _seconds(cost: Cost, rows: float, columns: int, classes: int) -> float:
    once = cost.fixed + rows * columns * (cost.per_cell + cost.per_pair * rows)
    once += cost.per_bin * columns * min(rows, _ROWS_FOR_ALL_BINS) ** 2
    return once * (classes if cost.per_class and classes > 2 else 1)


def scales_badly(method: Method) -> bool:
    """Whether its time grows with the square of the rows."""
    return method.spec.cost.per_pair > 0 or any(map(scales_badly, method.bases))
