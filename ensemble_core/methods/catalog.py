"""Every method, and the presets."""

import re
from collections.abc import Sequence

from ensemble_core.methods.blend.additive import ADDITIVE
from ensemble_core.methods.blend.boosting import AUTO_BOOST
from ensemble_core.methods.blend.kernel import KERNEL_RIDGE
from ensemble_core.methods.blend.neighbours import WEIGHTED_KNN
from ensemble_core.methods.blend.network import AUTO_NET
from ensemble_core.methods.blend.portfolio import BLEND
from ensemble_core.methods.combiners.dynamic import DYNAMIC
from ensemble_core.methods.combiners.families import GREEDY, STACKING, VOTING
from ensemble_core.methods.combiners.selective import SELECTIVE, TWO_PHASE
from ensemble_core.methods.ensembles.adaboost import ADABOOST
from ensemble_core.methods.ensembles.bagging import BAGGING
from ensemble_core.methods.ensembles.catboost import CATBOOST
from ensemble_core.methods.ensembles.experts import EXPERTS
from ensemble_core.methods.ensembles.forests import EXTRA_TREES, RANDOM_FOREST
from ensemble_core.methods.ensembles.gradient import GBDT, XGBOOST
from ensemble_core.methods.ensembles.perturbed import FLIPPING, OUTPUT_CODES, RESTARTS, SUBSPACE
from ensemble_core.methods.ensembles.rotation import ROTATION_FOREST
from ensemble_core.methods.ensembles.tuning import TUNED
from ensemble_core.methods.ensembles.undersampled import UNDERSAMPLED
from ensemble_core.methods.learners.bayes_net import BAYES_NET
from ensemble_core.methods.learners.cba import CBA
from ensemble_core.methods.learners.cmar import CMAR
from ensemble_core.methods.learners.cpar import CPAR
from ensemble_core.methods.learners.elm import ELM
from ensemble_core.methods.learners.quinlan import C45, ID3
from ensemble_core.methods.learners.standard import BASELINE, KNN, LINEAR, NAIVE_BAYES, NEURAL_NET, SVM
from ensemble_core.methods.trees.members import STUMP, TREE

SPECS = {
    spec.name: spec
    for spec in (
        BASELINE,
        TREE,
        STUMP,
        LINEAR,
        KNN,
        NAIVE_BAYES,
        SVM,
        NEURAL_NET,
        ADDITIVE,
        KERNEL_RIDGE,
        WEIGHTED_KNN,
        AUTO_NET,
        ELM,
        BAYES_NET,
        ID3,
        C45,
        CBA,
        CMAR,
        CPAR,
        RANDOM_FOREST,
        EXTRA_TREES,
        ROTATION_FOREST,
        GBDT,
        XGBOOST,
        CATBOOST,
        AUTO_BOOST,
        EXPERTS,
        TWO_PHASE,
        BAGGING,
        ADABOOST,
        SUBSPACE,
        RESTARTS,
        FLIPPING,
        OUTPUT_CODES,
        UNDERSAMPLED,
        SELECTIVE,
        DYNAMIC,
        TUNED,
        VOTING,
        STACKING,
        GREEDY,
        BLEND,
    )
}

_WHOLE_METHODS = [spec for spec in SPECS.values() if spec.role in ("learner", "ensemble") and spec != BASELINE]
_CLASSICS = (
    *("tree", "linear", "knn", "naive_bayes", "bagging:tree", "adaboost:tree"),
    *("random_forest", "gbdt", "xgboost", "voting", "stacking"),
)
PRESETS = {
    "Quick": ("tree", "linear", "knn", "random_forest", "gbdt", "voting", "blend@effort=light"),
    "Standard": (*_CLASSICS, "blend"),
    "Best": (*_CLASSICS, "blend@effort=best"),
    "Everything": (
        *(spec.name for spec in _WHOLE_METHODS if not spec.missing),
        *("bagging:tree", "adaboost:tree", "adaboost:stump", "subspace:tree", "subspace:knn"),
        *("restarts:neural_net", "restarts:elm", "flipping:tree", "output_codes:tree", "selective:tree"),
        *("dynamic:tree", "undersampled:tree", "undersampled:adaboost:stump"),
        *("voting", "voting@rule=hard", "stacking", "blend"),
        "greedy:linear+knn+svm+neural_net+random_forest+xgboost",
    ),
}


def expand(words: Sequence[str] | str, regression: bool) -> tuple[str, ...]:
    """Method ids, with each preset's name replaced by those of its ids that serve the task."""
    unsuited = {"hard", *(name for name, spec in SPECS.items() if not spec.regression)} if regression else set()
    ids: list[str] = []
    for word in words.split(",") if isinstance(words, str) else words:
        preset = PRESETS.get(word.strip().title())
        ids += [id for id in preset if unsuited.isdisjoint(re.findall(r"\w+", id))] if preset else [word]
    return tuple(ids)
