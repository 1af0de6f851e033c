"""Decision trees (CART), alone and as members of an ensemble."""

from typing import Any

from ensemble_core.data.training import Training
from ensemble_core.methods.adapter import adapt
from ensemble_core.methods.model import Model
from ensemble_core.methods.spec import Cost, Method, Setting, Spec

MAX_DEPTH = Setting(
    "max_depth",
    "Greatest depth",
    0,
    "How many questions a tree may ask in a row; 0 means no limit. Deeper trees find finer patterns, "
    "and more noise.",
    high=100,
    grid=(1, 2, 3, 5, 8, 12, 0),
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
    "How many different answers a tree may hold; 0 means no limit.",
    0,
    100_000,
)
_PRUNING = Setting(
    "pruning",
    "Pruning",
    0.0,
    "Branches that improve the fit by less than this are cut off after growing; 0 keeps them all.",
    high=1,
    grid=(0.03, 0.01, 0.003, 0.001, 0.0),
)


def grow(training: Training, **options: Any) -> Model:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    kind = DecisionTreeClassifier if training.classes else DecisionTreeRegressor
    return adapt(kind(random_state=training.random_state, **options), training, "for_trees")


def _fit_tree(method: Method, training: Training) -> Model:
    return grow(
        training,
        max_depth=method["max_depth"] or None,
        min_samples_leaf=method["min_leaf"],
        max_leaf_nodes=max(method["max_leaves"], 2) if method["max_leaves"] else None,
        ccp_alpha=method["pruning"],
    )


def _fit_stump(method: Method, training: Training) -> Model:
    return grow(training, max_depth=1)


TREE = Spec(
    "tree",
    "Decision tree",
    "Asks yes-or-no questions about the columns until it reaches an answer. Flexible, but unsteady.",
    _fit_tree,
    (MAX_DEPTH, MIN_LEAF, _PRUNING, _MAX_LEAVES),
    cost=Cost(0.0005, 5e-7),
)
STUMP = Spec(
    "stump",
    "Decision stump",
    "A tree with a single question. Too simple alone, but the classic member for boosting.",
    _fit_stump,
    cost=Cost(0.0005, 5e-8),
)
