"""What the Methods page's forms share: the methods on offer, and a change to those that are chosen."""

from collections.abc import Iterable

from ensemble_core.methods.catalog import SPECS
from ensemble_core.methods.learners.standard import BASELINE
from ensemble_core.methods.spec import Spec
from ensemble_core.server.workspace import Workspace


def is_regression(space: Workspace) -> bool:
    return space.setup.task is not None and not space.setup.task.classes


def suited_specs(space: Workspace, role: str = "") -> list[Spec]:
    """Those that can predict the target: of this role, or of any."""
    suited = (spec for spec in SPECS.values() if spec != BASELINE and (spec.regression or not is_regression(space)))
    return [spec for spec in suited if role in ("", spec.role)]


def swap(space: Workspace, old: Iterable[str], new: Iterable[str]) -> None:
    """Choose the `new` ids in place of the `old`. Others keep their places."""
    new = list(new)
    gone = set(old) - set(new)
    space.redesign(methods=tuple(dict.fromkeys(id for id in (*space.setup.design.methods, *new) if id not in gone)))
