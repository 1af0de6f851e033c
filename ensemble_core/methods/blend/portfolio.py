"""The blend: strong and unlike members, weighted by their out-of-fold answers."""

from dataclasses import replace

import numpy as np

from ensemble_core.data.training import Training
from ensemble_core.methods.blend.pooling import learn_pooling
from ensemble_core.methods.combiners.families import Combined, fit_combiner
from ensemble_core.methods.combining import OutOfFold
from ensemble_core.methods.fitting import fit_method
from ensemble_core.methods.model import Constant, Model
from ensemble_core.methods.spec import Cost, Method, Setting, Sketch, Spec
from ensemble_core.methods.stopping import InnerFold, InnerOutputs, Stop, inner_folds, joined, walk_folds

PORTFOLIO = {
    "auto_boost@tree_size=0.65@pace=1.5@column_share=1@row_share=1@penalty=0.05": "Quick boosting",
    "kernel_ridge": "Kernel ridge",
    "additive": "Additive model",
    "weighted_knn": "Weighted neighbours",
    "auto_net": "Self-stopping network",
    "extra_trees@members=30@column_share=0.4@most_rows=30000": "Extra trees (30)",
    "kernel_ridge@shape=smooth@relevance=mild@reach=1.5@centres=600": "Smooth kernel",
    "auto_boost@random_cuts=true@tree_size=1.5@column_share=0.6@row_share=1@penalty=0.2": "Boosting with random cuts",
    "auto_boost@tree_size=3@pace=1.2@column_share=0.5@row_share=1": "Boosting with large trees",
    "auto_net@units=128@penalty=0.5@stages=5": "Wide network",
    "kernel_ridge@shape=smooth@relevance=none": "Plain smooth kernel",
    "extra_trees@members=150@column_share=0.7@most_rows=15000": "Extra trees (150)",
    "kernel_ridge@relevance=columns@passes=3": "Selective kernel",
    "auto_net@units=96@layers=1@penalty=2@stages=5": "One-layer network",
    "additive@pieces=1": "Straight additive model",
    "auto_boost@pace=0.7": "Careful boosting",
    "kernel_ridge@shape=rough@relevance=mild@centres=3000": "Rough kernel",
    "auto_boost@tree_size=0.3@column_share=0.3@row_share=1": "Boosting with small trees",
    "auto_net@units=192@layers=3@penalty=0.1@stages=6": "Three-layer network",
    "kernel_ridge@reach=0.5@centres=3000": "Narrow kernel",
    "additive@pieces=12": "Fine additive model",
    "auto_boost@random_cuts=true@tree_size=4@pace=0.5@column_share=1": "Slow boosting with random cuts",
    "auto_boost@pace=0.3@column_share=0.3": "Slow boosting",
    "auto_net@units=384@penalty=0.3@stages=7": "Large network",
}
"""Ids and titles. A blend takes the first so many, so they stand in order of what they add for their time."""
WIDTHS = {"light": 4, "standard": 7, "best": 7}
"""By effort. The best blend widens from there: see `engine.widening`."""
WHOLE_PORTFOLIO = f"blend@width={len(PORTFOLIO)}"


def portfolio(method: Method) -> dict[str, str]:
    """The ids and titles of a blend's members, unless its id names them."""
    return dict(list(PORTFOLIO.items())[: method["width"] or WIDTHS[method["effort"]]])


def widens(method: Method) -> bool:
    """Whether it is a blend that takes on more of the portfolio while there is time."""
    if method.spec != BLEND or method["effort"] != "best" or method["width"]:
        return False
    return [base.id for base in method.bases[: WIDTHS["best"]]] == list(portfolio(method))


def as_asked(method: Method) -> Method:
    """The method before any widening."""
    return replace(method, bases=method.bases[: WIDTHS["best"]]) if widens(method) else method


def _inner_outputs(base: Method, training: Training, folds: list[InnerFold]) -> InnerOutputs:
    if base.spec.path:
        return walk_folds(base, training, folds)
    pieces = [InnerOutputs(rows, fit_method(base, inner).predict(x), np.zeros(len(rows))) for inner, x, rows in folds]
    return joined(pieces, training)


def _fit(method: Method, training: Training) -> Model:
    folds = inner_folds(training)
    return train_blend(method, training, [_inner_outputs(base, training, folds) for base in method.bases])


def train_blend(method: Method, training: Training, found: list[InnerOutputs]) -> Model:
    """Each member's inner outputs give its stopping point and its weight. One without weight is not fitted again."""
    rows = found[0].rows
    outputs = np.array([member.outputs for member in found])
    pooled = fit_combiner(method, OutOfFold(outputs, training.y[rows], training.row_weights[rows], rows), training)
    members: list[Model] = []
    for base, member, weight in zip(method.bases, found, pooled.facts()["blend_weights"], strict=True):
        if not weight:
            members.append(Constant(training.targets.mean(axis=0)))
        elif base.spec.path:
            members.append(Stop.of(member, training).fit(base, training))
        else:
            members.append(fit_method(base, training))
    return Combined(members, pooled)


BLEND = Spec(
    "blend",
    "Blend",
    "The lab's own best ensemble: it averages models of very different kinds, trusting most those that do best on "
    "unseen rows.",
    _fit,
    (
        Setting(
            "effort",
            "Effort",
            "standard",
            f"light has {WIDTHS['light']} members and standard {WIDTHS['standard']}. best adds more, up to "
            f"{len(PORTFOLIO)}, until the study's time budget is spent.",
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
    cost=Cost(0.01, 5e-7),
    curves_on_request=True,
    learn=learn_pooling,
)
