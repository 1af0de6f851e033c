"""Combinations of a study's methods, scored from stored outputs without fitting any member again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.splits import Part
from ensemble_core.engine.study import Study
from ensemble_core.methods.class_names import spell_class
from ensemble_core.methods.combiners.families import GREEDY, STACKING, VOTING, Vote, fit_combiner, needs_out_of_fold
from ensemble_core.methods.combiners.rules import OTHER_NAMES, RULES, Rule, RuleSettings
from ensemble_core.methods.combining import FittedCombiner
from ensemble_core.methods.ids import as_base, resolve
from ensemble_core.methods.spec import Method, Spec
from ensemble_core.metrics import Metric, answers, score
from ensemble_core.views.combine.out_of_fold import combiner_splits, stored_outputs

Members = tuple[Method, ...]
Combiner = Rule | Spec
"""A way to combine: a voting rule, stacking or greedy selection."""

_USUAL_MEMBERS = 4


@dataclass(frozen=True, eq=False)
class Combination:
    combiner: Combiner
    method: Method
    scores: Array
    """[fold, metric]"""
    weights: Array
    """[fold, member], in the order of the method's bases; empty unless it learns weights that can be read."""


@dataclass(frozen=True, eq=False)
class Growth:
    """The average of the best member, the best two, and so on. Each fold ranks them without its own rows."""

    scores: Array
    """[size, fold]"""
    places: Array
    """Each member's mean place in the order, from 1."""


def candidates(study: Study) -> Members:
    """The scored methods, and what the scored combiners are made of."""
    bases = (base for method in study.scored if method.spec.role == "combiner" for base in method.bases)
    found = dict.fromkeys((*study.scored, *bases))
    return tuple(method for method in found if method != study.baseline and study.has(study.outer_fits(method)))


def usual_members(study: Study) -> Members:
    """Chosen without a look at the scores, which would flatter every combination of them."""
    usable = candidates(study)
    stacked = (method.bases for method in study.scored if method.spec == STACKING)
    learners = [method for method in usable if method.spec.role == "learner"]
    for group in (*stacked, [method for method in learners if method in study.scored], learners):
        if len(chosen := tuple(method for method in usable if method in group)) > 1:
            return chosen
    return tuple(sorted(usable, key=lambda method: method.spec.role == "combiner"))[:_USUAL_MEMBERS]


def combiners(study: Study) -> list[Combiner]:
    """Those that answer every row of this task."""
    rules = (rule for rule in RULES.values() if rule.needs is None and (rule.numbers or study.task.classes))
    return [*rules, GREEDY, STACKING]


def as_method(study: Study, members: Members, combiner: Combiner, settings: RuleSettings = RuleSettings()) -> Method:
    """The method that the study would make of it, or its twin if the study has one already."""
    id = "+".join(as_base(member.id) for member in members)
    if isinstance(combiner, Spec):
        id = f"{combiner.name}:{id}"
    else:
        name = next((other for other, name in OTHER_NAMES.items() if name == combiner.name), combiner.name)
        id = f"{VOTING.name}:{id}@rule={name}"
        if combiner.name == "veto":
            classes = study.task.classes
            id += f"@veto_class={spell_class(classes[settings.veto_class], classes)}@veto_votes={settings.veto_votes}"
    design = study.design
    task = study.task
    built = resolve((*design.methods, id), design.settings, design.members, not task.classes, task.metric, task.classes)
    made = next(method for method in built if method.id == id)
    twins = (m for m in study.methods if (m.spec, m.chosen, set(m.bases)) == (made.spec, made.chosen, set(made.bases)))
    return next(twins, made)


def try_out(study: Study, combiner: Combiner, method: Method) -> Combination | None:
    """None for a stacker that the study lacks, since its meta-learner needs a fit of its own."""
    if method.spec == STACKING:
        if not study.has(study.outer_fits(method)):
            return None
        results = study.outer_results(method)
        weights = [result.facts["blend_weights"] for result in results if "blend_weights" in result.facts]
        return Combination(combiner, method, np.array([result.scores for result in results]), np.array(weights))
    scores = []
    weights = []
    for part, outputs, y in held_out_folds(study, method.bases):
        combined = np.empty(outputs.shape[1:])
        learned = []
        for out_of_fold, training, scored in combiner_splits(study, method.bases, part, needs_out_of_fold(method)):
            fitted = fit_combiner(method, out_of_fold, training)
            combined[scored] = fitted.apply(outputs[:, scored], training.x)
            learned.append(_weights(fitted))
        scores.append(_score(study, y, combined))
        weights.append(np.mean(learned, axis=0))
    return Combination(combiner, method, np.array(scores), np.array(weights))


def best_first(study: Study, members: Members, metric: Metric) -> Growth:
    """How the average scores as the members are added, best first."""
    column = study.metrics.index(metric)
    sizes = np.arange(1, len(members) + 1)
    scores = []
    places = []
    for part, outputs, y in held_out_folds(study, members):
        for out_of_fold, _, scored in combiner_splits(study, members, part):
            truth = out_of_fold.y
            merits = [_score(study, truth, seen)[column] if len(truth) else 0 for seen in out_of_fold.outputs]
            order = np.argsort(-metric.sign * np.array(merits), kind="stable")
            outputs[:, scored] = outputs[:, scored][order].cumsum(axis=0) / sizes[:, None, None]
            places.append(order.argsort() + 1)
        scores.append([_score(study, y, average)[column] for average in outputs])
    return Growth(np.transpose(scores), np.mean(places, axis=0))


def oracle_outputs(outputs: Array, y: Array) -> Outputs:
    """For each row, the outputs of the member that comes closest to the truth."""
    rows = np.arange(len(y))
    merits = -np.abs(outputs[:, :, 0] - y) if outputs.shape[2] == 1 else (answers(outputs) == y) + outputs[:, rows, y]
    return np.asarray(outputs[merits.argmax(axis=0), rows])


def oracle(study: Study, members: Members) -> Array:
    """[fold, metric]"""
    return np.array([_score(study, y, oracle_outputs(outputs, y)) for _, outputs, y in held_out_folds(study, members)])


def held_out_folds(study: Study, members: Sequence[Method]) -> Iterator[tuple[Part, Array, Array]]:
    """Each fold, its [member, row, output] outputs and its targets."""
    for part in study.splits.outer(study.design.repeats):
        yield part, stored_outputs(study, members, part), study.task.y[study.splits.test(part)]


def _score(study: Study, y: Array, outputs: Outputs) -> Array:
    """At the precision that a study stores, so that ties fall as they do on the leaderboard."""
    return score(y, outputs.astype(np.float32) if study.task.classes else outputs, study.task.positive)


def _weights(fitted: FittedCombiner) -> Array:
    if isinstance(fitted, Vote) and (weigh := RULES[fitted.rule].weigh):
        return weigh(fitted.out_of_fold)
    return fitted.facts().get("blend_weights", np.empty(0))
