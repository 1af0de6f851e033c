"""Ensembles that train their members on some rows, and learn how to use them on the others."""

import numpy as np

from ensemble_core.data.training import Training
from ensemble_core.methods.combiners.families import Combined, WeightedMean
from ensemble_core.methods.combiners.rules import inverse_error_weights, log_odds_weights
from ensemble_core.methods.combiners.selection import best_prefix, error_overlap, gasen
from ensemble_core.methods.combining import OutOfFold
from ensemble_core.methods.ensembles.adaboost import ADABOOST
from ensemble_core.methods.fitting import fit_member, temper
from ensemble_core.methods.model import Committee, Model, normalise
from ensemble_core.methods.spec import Cost, Method, Setting, Sketch, Spec, members_setting
from ensemble_core.methods.trees.members import TREE, member_fitter

_MOST_VALIDATION_ROWS = 3_000


def fit_and_validate(base: Method, count: int, training: Training) -> tuple[list[Model], OutOfFold | None]:
    """Members fitted on resamples of three quarters of the rows, and their outputs on the rest."""
    rng = training.rng()
    pairs = training.inner_splits()
    if not pairs:
        return [fit_member(base, training)], None
    train, test = pairs[-1]
    test = test[:: 1 + len(test) // _MOST_VALIDATION_ROWS]
    inner = training.take(train)
    held = training.take(test)
    draws = (np.bincount(rng.integers(len(inner), size=len(inner)), minlength=len(inner)) for _ in range(count))
    members = [member_fitter(base)(inner.member(rng, counts * inner.row_weights)) for counts in draws]
    if not held.row_weights.any():
        return members, None
    return members, OutOfFold(np.array([m.predict(held.x) for m in members]), held.y, held.row_weights, test)


def _fit_selective(method: Method, training: Training) -> Model:
    members, out_of_fold = fit_and_validate(method.base, method["members"], training)
    if out_of_fold is None:
        return Committee(members)
    overlap = error_overlap(out_of_fold.outputs, out_of_fold.targets, out_of_fold.weights)
    if method["selection"] == "gasen":
        kept = gasen(overlap, training.rng())
    else:
        kept = best_prefix(overlap, len(members), replacement=False)
    return Committee([members[index] for index in kept])


def _fit_two_phase(method: Method, training: Training) -> Model:
    """One weight for each chain. A weight for each chain and class is more than the rows set aside can teach."""
    chain = Method(ADABOOST, (Method(TREE),)).set(members=max(1, method["members"] // method["chains"]))
    chains, out_of_fold = fit_and_validate(chain, method["chains"], training)
    if out_of_fold is None:
        return Committee(chains)
    if not training.classes:
        return Combined(chains, WeightedMean(inverse_error_weights(out_of_fold)))
    weights = normalise(log_odds_weights(out_of_fold))
    held_out = np.tensordot(weights, out_of_fold.outputs, 1)
    return temper(Combined(chains, WeightedMean(weights)), held_out, out_of_fold.y, out_of_fold.weights)


SELECTIVE = Spec(
    "selective",
    "Selective ensemble",
    "Trains members as bagging does, then keeps only those that work well together on rows set aside (GASEN).",
    _fit_selective,
    (
        members_setting(50, "How many models are trained to choose from."),
        Setting(
            "selection",
            "How members are chosen",
            "gasen",
            "gasen evolves a weight for each member and keeps the heavy ones; "
            "ordered adds the most helpful member, one at a time.",
            choices=("gasen", "ordered"),
        ),
    ),
    role="family",
    idea="hybrid",
    sketch=Sketch("rows", "Each gets random rows", "The best are kept"),
    voters=True,
)
TWO_PHASE = Spec(
    "two_phase",
    "Two-phase ensemble",
    "Boosts several chains of trees side by side, then learns on rows set aside how to combine the chains.",
    _fit_two_phase,
    (
        members_setting(100, "How many trees are trained, over all the chains."),
        Setting("chains", "Chains", 5, "How many boosted chains share the trees.", 2, 50, grid=(20, 10, 5, 2)),
    ),
    role="ensemble",
    idea="hybrid",
    sketch=Sketch("rows", "Each is a chain of boosted trees", "Learned weights"),
    voters=True,
    built_on="tree",
    cost=Cost(0.001, 2e-7, per_class=0.02),
)
