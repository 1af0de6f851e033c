"""What the views that refit methods on other training rows share."""

from collections.abc import Iterable, Sequence

from ensemble_core.methods.spec import Method
from ensemble_core.views import style
from ensemble_core.views.options import Methods, SomeMethods, ranked
from ensemble_core.views.view import LeftOut, View

TOO_FEW_ROWS = "This view trains models on several separate pieces of the table, and there are too few rows for that."
MOST_CURVES = 4
"""By default. More lines than this are hard to tell apart."""


def refittable(view: View) -> Methods:
    """The methods that are also fitted on shares of the rows, best first."""
    return tuple(method for method in ranked(view) if method.spec.curves)


def not_refitted(view: View, unfinished: Iterable[Method] = ()) -> LeftOut:
    """The methods that are never refitted, such as tuned ones, and those whose refits are not there."""
    return {
        "refitting would take too long": [method for method in ranked(view) if not method.spec.curves],
        "it takes extra training": unfinished,
    }


def adding(view: View, otherwise: str) -> str:
    """A button's label. It names the method that a chart lacks, if that is only one which waits to be asked for."""
    first, *others = dict.fromkeys(fit.method.spec for fit in view.missing_fits())
    return f"Add {first.label} to this chart" if first.curves_on_request and not others else otherwise


def family_leaders(best_first: Sequence[Method], used: str = "") -> list[Method]:
    """The method in use, the best single learner, the best of each other family, and then the rest."""
    first = [method for method in best_first if method.id == used]
    best_of_family = style.best_of_families([*first, *best_first])
    leaders = [method for method in best_first if method in best_of_family]
    learners = [method for method in leaders if method.spec.role == "learner"]
    return list(dict.fromkeys([*first, *learners[:1], *leaders, *best_first]))


def contrasting_methods(key: str) -> SomeMethods:
    """An option whose default is the best method of each kind, such as parallel or serial."""
    return SomeMethods("Methods", key, refittable, _best_of_each_kind)


def _best_of_each_kind(view: View) -> list[Method]:
    """Combiners need many fits, so they are left to be chosen."""
    best: dict[object, Method] = {}
    for method in refittable(view):
        if method.spec.role != "combiner":
            best.setdefault((method.spec.idea, method.spec.voters), method)
    return list(best.values())[:MOST_CURVES]
