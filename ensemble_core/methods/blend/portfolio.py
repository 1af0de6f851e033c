"""The blend: strong and unlike members, weighted by their out-of-fold answers."""

import numpy as np

from ensemble_core.data.training import Training
from ensemble_core.methods.blend.pooling import learn_pooling
from ensemble_core.methods.combiners.families import Combined, learn_blend
from ensemble_core.methods.combiners.rules import Lesson
from ensemble_core.methods.fitting import fit_method
from ensemble_core.methods.model import Constant, Model
from ensemble_core.methods.spec import Cost, Method, Setting, Sketch, Spec
from ensemble_core.methods.stopping import InnerFold, OutOfFold, Stop, inner_folds, joined, walk_folds

PORTFOLIO = {
    "auto_boost": "Self-stopping boosting",
    "kernel_ridge": "Kernel ridge",
    "additive": "Additive model",
    "weighted_knn": "Weighted neighbours",
    "kernel_ridge@shape=smooth@relevance=none": "Smooth kernel",
    "extra_trees@members=30@column_share=0.4@most_rows=50000": "Extra trees (30)",
    "auto_net": "Self-stopping network",
    "kernel_ridge@shape=smooth@relevance=mild@reach=1.5": "Wide smooth kernel",
    "auto_boost@random_cuts=true@tree_size=1.5@column_share=0.8": "Boosting with random cuts",
    "auto_net@units=128@layers=2@penalty=0.5@stages=5": "Two-layer network",
    "kernel_ridge@shape=rough@relevance=columns@centres=2500": "Rough kernel",
    "auto_boost@tree_size=0.35": "Boosting with small trees",
    "additive@pieces=1": "Straight additive model",
    "extra_trees@members=200@column_share=0.7@most_rows=20000": "Extra trees (200)",
    "auto_boost@tree_size=3@pace=0.5@column_share=0.4": "Slow boosting with large trees",
    "kernel_ridge@reach=0.5@centres=2500": "Narrow kernel",
    "auto_net@units=256@layers=3@penalty=0.1@stages=6": "Three-layer network",
    "auto_boost@pace=0.3@column_share=0.3": "Slow boosting",
    "kernel_ridge@shape=smooth@relevance=columns@reach=0.6@centres=2500": "Narrow smooth kernel",
    "additive@pieces=12": "Fine additive model",
    "auto_boost@random_cuts=true@tree_size=4@pace=0.5@column_share=1": "Slow boosting with random cuts",
    "auto_net@units=256@penalty=6@stages=6": "Wide network",
    "kernel_ridge@shape=rough@centres=4000": "Large rough kernel",
    "auto_net@units=512@layers=2@penalty=0.3@stages=7": "Large network",
}
"""Ids and titles. A blend takes the first so many, so they stand in order of what they add for their time."""
WIDTHS = {"light": 4, "standard": 8, "best": len(PORTFOLIO)}


def portfolio(method: Method) -> dict[str, str]:
    """The ids and titles of a blend's members, unless its id names them."""
    return dict(list(PORTFOLIO.items())[: method["width"] or WIDTHS[method["effort"]]])


def _out_of_fold(base: Method, training: Training, folds: list[InnerFold]) -> OutOfFold:
    if base.spec.path:
        return walk_folds(base, training, folds)
    return joined([OutOfFold(rows, fit_method(base, inner).predict(x), 0 * rows) for inner, x, rows in folds], training)


def _fit(method: Method, training: Training) -> Model:
    """One set of inner fits gives the stopping points and the weights. A member without weight is not fitted again."""
    folds = inner_folds(training)
    found = [_out_of_fold(base, training, folds) for base in method.bases]
    rows = found[0].rows
    outputs = np.array([member.outputs for member in found])
    pooled = learn_blend(method, Lesson(outputs, training.y[rows], training.row_weights[rows], rows), training)
    members: list[Model] = []
    for base, member, weight in zip(method.bases, found, pooled.facts()["blend_weights"], strict=True):
        if not weight:
            members.append(Constant(training.targets.mean(axis=0)))
        else:
            members.append(
                Stop.of(member, training).fit(base, training) if base.spec.path else fit_method(base, training)
            )
    return Combined(members, pooled)


BLEND = Spec(
    "blend",
    "Blend",
    "The lab's own best ensemble: boosting, randomised trees and smooth models, each tuned and weighted on held-out "
    "rows.",
    _fit,
    (
        Setting(
            "effort",
            "Effort",
            "standard",
            f"light has {WIDTHS['light']} members and standard {WIDTHS['standard']}. best adds more, up to "
            f"{WIDTHS['best']}, until the study's time budget is spent.",
            choices=tuple(WIDTHS),
        ),
        Setting(
            "width", "Width", 0, "An exact number of members, whatever the effort.", 0, len(PORTFOLIO), zero="automatic"
        ),
    ),
    role="combiner",
    idea="mixed",
    sketch=Sketch("all", "Its own set of tuned models", "Learned weights"),
    voters=True,
    cost=Cost(0.01, 3e-8, per_class=True),
    curves_on_request=True,
    learn=learn_pooling,
)
