"""Voting, stacking and greedy selection over different methods.

A combiner learns from its bases' out-of-fold outputs. A study takes those from stored fits, and `fit` gets
them by fitting. Both then call `fit_combiner`.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import ColumnStats, Features
from ensemble_core.data.training import Training
from ensemble_core.errors import InputError
from ensemble_core.methods.adapter import Adapted
from ensemble_core.methods.combiners.rules import OTHER_NAMES, RULES, RuleSettings, rule_named
from ensemble_core.methods.combiners.selection import best_prefix, error_overlap
from ensemble_core.methods.combining import FittedCombiner, OutOfFold
from ensemble_core.methods.ensembles.forests import RANDOM_FOREST
from ensemble_core.methods.ensembles.gradient import GBDT
from ensemble_core.methods.fitting import fit_member, fit_method
from ensemble_core.methods.learners.standard import KNN, LINEAR, NEURAL_NET
from ensemble_core.methods.model import Ensemble, Model, Step
from ensemble_core.methods.scaling import TargetScale
from ensemble_core.methods.spec import Cost, Method, Setting, Sketch, Spec
from ensemble_core.methods.stopping import calibrated
from ensemble_core.methods.trees.members import TREE

_META_LEARNERS = {spec.name: spec for spec in (LINEAR, TREE, KNN, NEURAL_NET, RANDOM_FOREST, GBDT)}


@dataclass(frozen=True, eq=False)
class Combined(Ensemble):
    """Different models, and the combiner of their outputs."""

    members: Sequence[Model]
    combiner: FittedCombiner

    def unfold(self, x: Features, sizes: Collection[int]) -> Iterator[Step]:
        outputs = np.array([member.predict(x) for member in self.members])
        for size in range(1, len(outputs)):
            yield Step(size, outputs[size - 1], self.combiner.partial(outputs[:size], x) if size in sizes else None)
        yield Step(len(outputs), outputs[-1], self.combiner.apply(outputs, x))

    def facts(self) -> dict[str, Array]:
        return self.combiner.facts()


@dataclass(frozen=True, eq=False)
class Vote(FittedCombiner):
    rule: str
    out_of_fold: OutOfFold
    settings: RuleSettings

    def apply(self, outputs: Array, x: Features) -> Outputs:
        out_of_fold = self.out_of_fold._replace(outputs=self.out_of_fold.outputs[: len(outputs)])
        return RULES[self.rule].combine(outputs, out_of_fold, self.settings)

    def partial(self, outputs: Array, x: Features) -> Outputs:
        return self.apply(outputs, x)


@dataclass(frozen=True, eq=False)
class WeightedMean(FittedCombiner):
    weights: Array

    def apply(self, outputs: Array, x: Features) -> Outputs:
        return np.tensordot(self.weights, outputs, 1)

    def facts(self) -> dict[str, Array]:
        return {"blend_weights": self.weights}


@dataclass(frozen=True, eq=False)
class Stack(FittedCombiner):
    """A meta-learner on the members' outputs."""

    meta: Model
    members: int
    with_columns: bool
    scale: TargetScale

    def apply(self, outputs: Array, x: Features) -> Outputs:
        return self.meta.predict(_meta_features(self.scale.apply(outputs), x, self.with_columns))

    def facts(self) -> dict[str, Array]:
        """A linear stacker's weight on each member; with many classes, the mean weight of a class on itself."""
        if not isinstance(self.meta, Adapted) or not hasattr(self.meta.estimator, "coef_"):
            return {}
        weights = np.atleast_2d(self.meta.estimator.coef_)
        classes = self.meta.classes
        if classes <= 2:
            return {"blend_weights": weights[0, : self.members]}
        if len(weights) < classes:
            return {}
        by_member = weights[:, : self.members * classes].reshape(classes, self.members, classes)
        return {"blend_weights": np.einsum("kmk->m", by_member) / classes}


def _meta_features(outputs: Array, x: Features, with_columns: bool) -> Features:
    informative = outputs[:, :, 1:] if outputs.shape[2] == 2 else outputs
    values = np.hstack([*informative, *([x.scaled] if with_columns else [])], dtype=float)
    return Features(values, ColumnStats.ready(values.shape[1]))


def stack(method: Method, out_of_fold: OutOfFold, training: Training) -> FittedCombiner:
    """The meta-learner, fitted to the bases' out-of-fold outputs."""
    learned_from = training.take(out_of_fold.rows)
    with_columns = method["with_columns"]
    scale = TargetScale.of(learned_from)
    x = _meta_features(scale.apply(out_of_fold.outputs), learned_from.x, with_columns)
    meta = fit_member(Method(_META_LEARNERS[method["meta"]]), learned_from.with_features(x))
    return Stack(meta, len(out_of_fold.outputs), with_columns, scale)


def needs_out_of_fold(method: Method) -> bool:
    """Whether this combiner learns anything: a fixed voting rule does not."""
    return method.spec != VOTING or rule_named(method["rule"]).learns


def join_inner_folds(pieces: Sequence[tuple[Array, Array]], members: int, training: Training) -> OutOfFold:
    """Each inner fold's ([member, row, output] outputs, positions) as one, in the order of the rows."""
    outputs = np.concatenate([np.empty((members, 0, training.classes or 1)), *(p[0] for p in pieces)], axis=1)
    rows = np.concatenate([np.empty(0, np.intp), *(p[1] for p in pieces)])
    order = np.argsort(rows)
    return OutOfFold(outputs[:, order], training.y[rows[order]], training.row_weights[rows[order]], rows[order])


def fit_combiner(method: Method, out_of_fold: OutOfFold, training: Training) -> FittedCombiner:
    """How to combine the method's bases. With no rows to learn from, stacking and selection take their mean."""
    out_of_fold = _calibrated(out_of_fold, method.bases, training)
    if method.spec.learn:
        return method.spec.learn(method, out_of_fold, training)
    if method.spec == VOTING:
        return _vote(method, out_of_fold, training)
    if not out_of_fold.weights.any():
        return WeightedMean(np.full(len(method.bases), 1 / len(method.bases)))
    learn = {STACKING: stack, GREEDY: _select_greedily}[method.spec]
    return learn(method, out_of_fold, training)


def _select_greedily(method: Method, out_of_fold: OutOfFold, training: Training) -> FittedCombiner:
    overlap = error_overlap(out_of_fold.outputs, out_of_fold.targets, out_of_fold.weights)
    picks = best_prefix(overlap, method["steps"], replacement=True)
    return WeightedMean(np.bincount(picks, minlength=len(method.bases)) / len(picks))


def _calibrated(out_of_fold: OutOfFold, bases: Sequence[Method], training: Training) -> OutOfFold:
    """A base that stops early is calibrated on its inner fits, so their own outputs are still raw."""
    if not (out_of_fold.weights.any() and any(base.spec.path for base in bases)):
        return out_of_fold
    outputs = [
        calibrated(found, out_of_fold.rows, training) if base.spec.path else found
        for base, found in zip(bases, out_of_fold.outputs, strict=True)
    ]
    return out_of_fold._replace(outputs=np.array(outputs))


def _vote(method: Method, out_of_fold: OutOfFold, training: Training) -> FittedCombiner:
    rule = rule_named(method["rule"])
    if not training.classes and not rule.numbers:
        usable = ", ".join(name for name, other in RULES.items() if other.numbers)
        raise InputError(f"The rule {rule.name} needs classes. For numbers, use one of {usable}.")
    if rule.name != "veto":
        return Vote(rule.name, out_of_fold, RuleSettings())
    if method["veto_class"] > training.classes:
        raise InputError(f"veto_class is {method['veto_class']}, but there are only {training.classes} classes.")
    rarest = int(np.bincount(training.y, minlength=training.classes).argmin())
    favoured = method["veto_class"] - 1 if method["veto_class"] else rarest
    return Vote(rule.name, out_of_fold, RuleSettings(favoured, method["veto_votes"]))


def _fit(method: Method, training: Training) -> Model:
    pieces = [
        (np.array([fit_method(base, inner).predict(x) for base in method.bases]), rows)
        for inner, x, rows in (training.inner_folds() if needs_out_of_fold(method) else ())
    ]
    combiner = fit_combiner(method, join_inner_folds(pieces, len(method.bases), training), training)
    return Combined([fit_method(base, training) for base in method.bases], combiner)


VOTING = Spec(
    "voting",
    "Voting",
    "Different learners each give their answer, and a fixed rule combines them.",
    _fit,
    (
        Setting(
            "rule",
            "Rule",
            "soft",
            "soft averages the probabilities; hard counts one vote a learner. The Combine page explains the rest.",
            choices=(*OTHER_NAMES, *(name for name, rule in RULES.items() if rule.needs is None)),
        ),
        Setting(
            "veto_class",
            "Veto class",
            0,
            "For the veto rule: the class that wins as soon as enough members name it. By default, the rarest.",
            0,
            200,
            names_class=True,
            zero="the rarest",
        ),
        Setting("veto_votes", "Veto votes", 1, "For the veto rule: how many members must name that class.", 1, 100),
    ),
    role="combiner",
    idea="mixed",
    sketch=Sketch("all", "The base learners chosen above", "A fixed rule"),
    voters=True,
    cost=Cost(0.002, 2e-8),
)
STACKING = Spec(
    "stacking",
    "Stacking",
    "A second model, the meta-learner, learns from held-out answers how far to trust each learner.",
    _fit,
    (
        Setting(
            "meta",
            "Meta-learner",
            "linear",
            "The model that combines the learners. A linear one is hard to beat and its weights can be read.",
            choices=tuple(_META_LEARNERS),
        ),
        Setting(
            "with_columns",
            "Show it the columns too",
            False,
            "Also give the meta-learner the original columns.",
        ),
    ),
    role="combiner",
    idea="mixed",
    sketch=Sketch("all", "The base learners chosen above", "A model weighs them"),
    voters=True,
    cost=Cost(0.004, 1e-7, per_class=0.03),
)
GREEDY = Spec(
    "greedy",
    "Greedy selection",
    "Keeps adding whichever of the study's methods most improves the average on held-out rows (Caruana's method).",
    _fit,
    (Setting("steps", "Steps", 50, "How many picks are made. A method can be picked more than once.", 1, 1000),),
    role="combiner",
    idea="mixed",
    sketch=Sketch("all", "All the methods of the study", "The helpful are kept"),
    voters=True,
    cost=Cost(0.003, 3e-8),
)
