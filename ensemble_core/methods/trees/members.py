"""Decision trees (CART), alone and as members of an ensemble."""

from collections.abc import Callable
from functools import partial

from ensemble_core.data.training import Training
from ensemble_core.methods.fitting import fit_member
from ensemble_core.methods.model import Model
from ensemble_core.methods.spec import Cost, Method, Setting, Spec
from ensemble_core.methods.trees import binned, exact, onedal
from ensemble_core.methods.trees.nodes import Shape

MAX_DEPTH = Setting(
    "max_depth",
    "Greatest depth",
    0,
    "How many questions a tree may ask in a row. Deeper trees find finer patterns, and more noise.",
    high=100,
    zero="no limit",
    grid=(1, 2, 3, 5, 8, 12, 30),
)
MIN_LEAF = Setting(
    "min_leaf",
    "Fewest rows in a leaf",
    1,
    "Every answer must rest on at least this many rows. Higher values give smoother, simpler trees.",
    1,
    10_000,
    grid=(50, 20, 10, 5, 3, 1),
)
_MAX_LEAVES = Setting(
    "max_leaves",
    "Most leaves",
    0,
    "How many different answers a tree may hold.",
    0,
    100_000,
    zero="no limit",
)
_PRUNING = Setting(
    "pruning",
    "Pruning",
    0.0,
    "Branches that improve the fit by less than this are cut off after growing.",
    high=1,
    zero="none",
    grid=(0.03, 0.01, 0.003, 0.001, 0.0),
)


def shape_of(method: Method) -> Shape | None:
    """None unless the method is a tree."""
    if method.spec == STUMP:
        return Shape(max_depth=1)
    if method.spec == TREE:
        return Shape(method["max_depth"], method["min_leaf"], method["max_leaves"], method["pruning"])
    return None


def member_fitter(base: Method | Shape) -> Callable[[Training], Model]:
    """How to fit one of many members. A tree comes from the quickest library that can grow its shape."""
    if isinstance(base, Shape):
        return partial(_grow_quickly, base)
    shape = shape_of(base)
    return member_fitter(shape) if shape else partial(fit_member, base)


def _grow_quickly(shape: Shape, training: Training) -> Model:
    if binned.is_quickest(shape, training):
        return binned.grow(shape, training)
    return onedal.grow(shape, training) if onedal.can_grow(shape) else exact.grow_member(shape, training)


def _fit(method: Method, training: Training) -> Model:
    shape = shape_of(method)
    assert shape is not None
    return exact.grow(shape, training)


TREE = Spec(
    "tree",
    "Decision tree",
    "Asks yes-or-no questions about the columns until it reaches an answer. Flexible, but unsteady.",
    _fit,
    (MAX_DEPTH, MIN_LEAF, _PRUNING, _MAX_LEAVES),
    cost=Cost(0.001, 1.2e-6, per_class=0.01),
)
STUMP = Spec(
    "stump",
    "Decision stump",
    "A tree with a single question. Too simple alone, but the classic member for boosting.",
    _fit,
    cost=Cost(0.0005, 5e-8),
)
