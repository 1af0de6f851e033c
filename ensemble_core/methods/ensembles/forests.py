"""Random forests (Breiman 2001) and extra trees (Geurts, Ernst and Wehenkel 2006)."""

from dataclasses import replace
from math import ceil, isqrt

from ensemble_core.data.training import Training
from ensemble_core.methods.ensembles.bagging import bag
from ensemble_core.methods.model import Committee, Model
from ensemble_core.methods.spec import Cost, Method, Setting, Sketch, Spec, members_setting
from ensemble_core.methods.trees import exact
from ensemble_core.methods.trees.members import MAX_DEPTH, MIN_LEAF
from ensemble_core.methods.trees.nodes import Shape

_SETTINGS = (
    members_setting(help="How many trees are grown and averaged."),
    Setting(
        "column_share",
        "Columns per split",
        0.0,
        "The share of the columns, drawn at random, that each question may choose from. Fewer make the trees "
        "weaker but more varied. Automatic is the square root of the column count for a "
        "category; for a number, a third of them in a random forest, and all of them in extra trees.",
        high=1,
        zero="automatic",
        grid=(0.05, 0.1, 0.2, 0.35, 0.6, 1.0),
    ),
    MAX_DEPTH,
    MIN_LEAF,
)
_MOST_ROWS = Setting(
    "most_rows", "Most rows for a tree", 0, "Each tree learns from a sample of this size.", high=1e9, zero="all rows"
)


def _shape(method: Method, training: Training, share_for_a_number: float) -> Shape:
    width = training.x.for_trees.shape[1]
    if method["column_share"]:
        columns = max(int(method["column_share"] * width), 1)
    elif training.classes:
        columns = isqrt(width)
    else:
        columns = ceil(share_for_a_number * width)
    return Shape(method["max_depth"], method["min_leaf"], columns=columns)


def _fit_forest(method: Method, training: Training) -> Model:
    return bag(_shape(method, training, share_for_a_number=1 / 3), training, method["members"])


def _fit_extra_trees(method: Method, training: Training) -> Model:
    shape = replace(_shape(method, training, share_for_a_number=1), random_cuts=True)
    rng = training.rng()
    trees = []
    for _ in range(method["members"]):
        member = training.member(rng)
        if 0 < method["most_rows"] < len(training):
            member = member.take(rng.choice(len(training), method["most_rows"], replace=False))
        trees.append(exact.grow(shape, member))
    return Committee(trees)


RANDOM_FOREST = Spec(
    "random_forest",
    "Random forest",
    "Bagged trees that see only a few random columns at each question, so they err in different ways.",
    _fit_forest,
    _SETTINGS,
    role="ensemble",
    idea="parallel",
    sketch=Sketch("rows and columns", "Trees on random rows and columns", "Averaged"),
    voters=True,
    built_on="tree",
    cost=Cost(0.00005, 3e-8, per_class=0.03),
)
EXTRA_TREES = Spec(
    "extra_trees",
    "Extra trees",
    "A forest whose trees also draw their cut points at random, which makes them quicker and more varied.",
    _fit_extra_trees,
    (*_SETTINGS, _MOST_ROWS),
    role="ensemble",
    idea="parallel",
    sketch=Sketch("columns", "Trees with random columns and cuts", "Averaged"),
    voters=True,
    built_on="tree",
    cost=Cost(0.001, 6e-8, per_class=0.01),
)
