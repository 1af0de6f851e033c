"""A trained model for another computer: without what only the charts use, and with an account of what it holds."""

import io
import operator
import pickle
import sys
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import Any

from ensemble_core.data.features import Features
from ensemble_core.data.text import Texts
from ensemble_core.data.training import Rows
from ensemble_core.methods.blend.kernel import KernelRidge
from ensemble_core.methods.combiners.families import Vote, WeightedMean
from ensemble_core.methods.combiners.rules import RULES
from ensemble_core.methods.combining import OutOfFold
from ensemble_core.methods.ensembles.adaboost import Boosted
from ensemble_core.methods.ensembles.bagging import Bagged
from ensemble_core.methods.model import Committee
from ensemble_core.methods.predictor import Predictor
from ensemble_core.methods.trees.onedal import Forest, PlainForest


@dataclass(frozen=True, eq=False)
class Portable:
    """A lean predictor, and what whoever receives it should know."""

    predictor: Predictor
    libraries: dict[str, str]
    """The version of each library that it is made of, by the name that it is imported under."""
    holds_rows: bool
    """Whether it answers by comparing a new row with rows that it learned from."""
    holds_targets: bool
    """Whether it has each row's target, which a few voting rules consult."""

    @property
    def nbytes(self) -> int:
        return self.predictor.nbytes


def portable(predictor: Predictor) -> Portable:
    """It gives the same outputs."""
    content = io.BytesIO()
    packer = _Packer(content)
    packer.dump((predictor.encoder, predictor.model))
    modules = packer.modules - sys.stdlib_module_names - {__name__.partition(".")[0]}
    libraries = {name: sys.modules[name].__version__ for name in modules if not name.startswith("_")}
    return Portable(Predictor(content.getvalue()), libraries, packer.holds_rows, packer.holds_targets)


class _Packer(pickle.Pickler):
    """It meets every object inside a model, however deeply ensembles are nested."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.modules: set[str] = set()
        self.holds_rows = False
        self.holds_targets = False

    def reducer_override(self, part: Any) -> Any:
        if (lean := _lean(part)) is not part:
            return operator.getitem, ((lean,), 0)  # unpickles as `lean`
        self.modules.add(str(getattr(part, "__module__", None) or type(part).__module__).partition(".")[0])
        self.holds_rows |= _is_made_of_rows(part)
        self.holds_targets |= isinstance(part, OutOfFold) and len(part.y) > 0
        return NotImplemented


def _is_made_of_rows(part: object) -> bool:
    """The attributes are those of scikit-learn's neighbour searches and support vector machines."""
    if isinstance(part, Features | Rows | Texts | KernelRidge):
        return True
    return not isinstance(part, type) and (hasattr(part, "kneighbors") or hasattr(part, "support_vectors_"))


@singledispatch
def _lean(part: object) -> object:
    """What predicts alike and holds less; the part itself if nothing does."""
    return part


@_lean.register
def _committee(part: Committee) -> object:
    return replace(part, known={}) if part.known else part


@_lean.register
def _bagged(part: Bagged) -> object:
    return Committee(part.members)


@_lean.register
def _forest(part: Forest) -> object:
    """Its library exists for some processors only."""
    return PlainForest.of(part)


@_lean.register
def _boosted(part: Boosted) -> object:
    return replace(part, history={}) if part.history else part


@_lean.register
def _vote(part: Vote) -> object:
    rule = RULES[part.rule]
    return WeightedMean(rule.weigh(part.out_of_fold)) if rule.weigh and rule.numbers else part
