"""A rough forecast of a fit's seconds. `benchmarks/forecast.py` holds it against the processor time."""

from math import ceil

from ensemble_core.data.size import TableSize, output_count
from ensemble_core.data.splits import INNER_FOLDS
from ensemble_core.data.task import Task
from ensemble_core.data.text import forecast_text
from ensemble_core.methods.combiners.families import needs_out_of_fold
from ensemble_core.methods.ensembles.adaboost import ADABOOST
from ensemble_core.methods.ensembles.bagging import BAGGING
from ensemble_core.methods.ensembles.tuning import TUNED, TUNING_FOLDS
from ensemble_core.methods.spec import Cost, Method
from ensemble_core.methods.stopping import ENOUGH_ROWS
from ensemble_core.methods.trees.members import shape_of

_DEEP_MEMBER_TREE = Cost(0.0003, 2e-7, per_class=0.02)
_SHALLOW_MEMBER_TREE = Cost(0.0003, 7e-8, per_class=0.02)
_BAGGED_TREE = Cost(0.00005, 1.3e-7, per_class=0.02)
_DEEPEST_SHALLOW_TREE = 5
_ROWS_FOR_ALL_BINS = 750
"""With this many rows, a boosted tree has all the bins and leaves that it is allowed."""
_INDICATOR_SHARE = 0.15
"""An indicator has one place to cut and is mostly zeros, so it takes about this share of a number's time."""
_ENCODING_SECONDS_PER_CELL = 1e-7


def forecast(method: Method, size: TableSize, afresh: bool = True) -> float:
    """Seconds to fit it on encoded rows. `afresh=False` if its inner fits, or its bases' outputs, are stored."""
    spec = method.spec
    if spec.seconds:
        own = spec.seconds(method, size.rows, _width(size), size.classes)
        return own + _inner_fits(method, size) if afresh else own
    if spec.role == "combiner":
        own = _seconds(spec.cost, _size_to_combine(method, size))
        return own + _bases_of_combiner(method, size) if afresh else own
    if spec == TUNED:
        return (1 + int(method["trials"]) * (TUNING_FOLDS - 1)) * forecast(method.base, size)
    members = int(method.settings.get("members", 1))
    if spec.role == "family":
        return members * _member_of_family(method, size.with_rows(size.rows * spec.cost.row_share))
    most_rows = float(method.settings.get("most_rows") or size.rows)
    return members * _seconds(spec.cost, size.with_rows(min(size.rows, most_rows)))


def forecast_encoding(task: Task, rows: float) -> float:
    """Seconds to learn the encoding of so many rows."""
    size = task.size
    texts = (forecast_text(texts, rows / size.rows, output_count(size.classes)) for texts in task.texts.values())
    return _ENCODING_SECONDS_PER_CELL * rows * _width(size) + sum(texts)


def forecast_training(method: Method, task: Task, rows: int | None = None) -> float:
    """Seconds to encode the task's rows, or so many like them, and to fit the method with nothing stored."""
    size = task.size.with_rows(rows or len(task.y))
    return forecast_encoding(task, size.rows) + forecast(method, size)


def scales_badly(method: Method) -> bool:
    """Whether its time grows with the square of the rows."""
    return method.spec.cost.per_pair > 0 or any(map(scales_badly, method.bases))


def _member_of_family(method: Method, size: TableSize) -> float:
    shape = shape_of(method.base)
    if shape is None:
        return forecast(method.base, size)
    if 0 < shape.max_depth <= _DEEPEST_SHALLOW_TREE or (method.spec == ADABOOST and size.classes == 2):
        return _seconds(_SHALLOW_MEMBER_TREE, size)
    return _seconds(_BAGGED_TREE if method.spec == BAGGING else _DEEP_MEMBER_TREE, size)


def _size_to_combine(method: Method, size: TableSize) -> TableSize:
    """A combiner's columns are its bases' outputs."""
    outputs = len(method.bases) * output_count(size.classes)
    if method.settings.get("with_columns"):
        return size._replace(columns=size.columns + outputs)
    return size._replace(columns=outputs, indicators=0)


def _bases_of_combiner(method: Method, size: TableSize) -> float:
    if method.spec.learn:
        return sum(forecast(base, size, afresh=False) + _inner_fits(base, size) for base in method.bases)
    fits_of_each = INNER_FOLDS if needs_out_of_fold(method) else 1
    return fits_of_each * sum(forecast(base, size) for base in method.bases)


def _inner_fits(method: Method, size: TableSize) -> float:
    """For a method that takes only as many inner folds as hold out enough rows."""
    folds = min(ceil(INNER_FOLDS * ENOUGH_ROWS / max(size.rows, 1)), INNER_FOLDS)
    return folds * forecast(method, size.with_rows(size.rows * (1 - 1 / INNER_FOLDS)), afresh=False)


def _seconds(cost: Cost, size: TableSize) -> float:
    rows = size.rows
    columns = _width(size)
    bins = min(rows, _ROWS_FOR_ALL_BINS)
    leaves = min(rows * 2 / max(size.classes, 2), _ROWS_FOR_ALL_BINS)  # one class's tree needs few if the class is rare
    once = cost.fixed + columns * (rows * (cost.per_cell + cost.per_pair * rows) + cost.per_bin * bins * leaves)
    return once * (1 + cost.per_class * (output_count(size.classes) - 1))


def _width(size: TableSize) -> int:
    """As many columns of numbers as would take the same time."""
    return size.columns + round(_INDICATOR_SHARE * size.indicators)
