"""The kinds of option, and the options that many views share."""

import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from operator import attrgetter
from typing import Any

from ensemble_core.analysis import scores
from ensemble_core.analysis.payoff import value_columns
from ensemble_core.engine.decision import Costs, check_costs, check_cutoff
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.model.choice import recommended_method
from ensemble_core.views.view import NeedsMethod, Option, Unavailable, View

Methods = tuple[Method, ...]


def _id_among(name: str, ids: Iterable[Hashable], given: Any) -> Hashable:
    """Compared as text, so that the class “1” can be given as a number."""
    by_text = {str(id): id for id in ids}
    if str(given) not in by_text:
        raise InputError(f"The option {name} takes {', '.join(by_text)}; not {given!r}.")
    return by_text[str(given)]


def _number(name: str, given: Any) -> float:
    if isinstance(given, bool) or not isinstance(given, Real):
        raise InputError(f"The option {name} takes a number, not {given!r}.")
    return float(given)


@dataclass(eq=False)
class OneOf[T](Option[T]):
    """One thing, by its id."""

    choices: Callable[[Any], Mapping[Any, T]]
    """Given the view."""
    _: KW_ONLY
    usual: Callable[[Any], Hashable] = lambda view: None
    """The default's id. If that is not among the choices, the default is the first of them."""
    label_of: Callable[[T], str] = str
    lacking: str = "No method of this study has a score."
    """What to say if there is no choice at all."""

    def default(self, view: View) -> Hashable:
        if not (choices := self.choices(view)):
            raise NeedsMethod(self.lacking)
        usual = self.usual(view)
        return usual if usual in choices else next(iter(choices))

    def parse(self, view: View, given: Any) -> Hashable:
        if not (choices := self.choices(view)):
            raise NeedsMethod(self.lacking)
        return _id_among(self.name, choices, given)

    def value(self, view: View, chosen: Any) -> T:
        return self.choices(view)[chosen]


@dataclass(eq=False)
class SomeMethods(Option[Methods]):
    """Several methods, by their ids. They are read in the order of the choices."""

    among: Callable[[Any], Iterable[Method]]
    usual: Callable[[Any], Iterable[Method]]
    _: KW_ONLY
    lacking: str = "No method of this study has a score."
    """What to say if there are too few to choose from."""
    fewest: int = 1
    too_few: str = "Choose a method."

    def choices(self, view: View) -> dict[str, Method]:
        """By id. Raises NeedsMethod if they are too few."""
        if len(choices := by_id(self.among(view))) < self.fewest:
            raise NeedsMethod(self.lacking)
        return choices

    def default(self, view: View) -> Hashable:
        choices = self.choices(view)
        usual = by_id(self.usual(view))
        return tuple(id for id in choices if id in usual) or tuple(choices)[: self.fewest]

    def parse(self, view: View, given: Any) -> Hashable:
        choices = self.choices(view)
        several = isinstance(given, Iterable) and not isinstance(given, str)
        ids = {_id_among(self.name, choices, id) for id in (given if several else [given])}
        return tuple(id for id in choices if id in ids)

    def recall(self, view: View, earlier: Any) -> Hashable:
        return tuple(id for id in self.choices(view) if id in earlier)

    def value(self, view: View, chosen: Any) -> Methods:
        choices = self.choices(view)
        return tuple(choices[id] for id in chosen)

    def check(self, chosen: Any) -> None:
        if len(chosen) < self.fewest:
            raise Unavailable(self.too_few)


@dataclass(eq=False)
class Whole(Option[int]):
    """A whole number from a range."""

    values: range
    usual: int
    _: KW_ONLY
    plays: bool = False
    """Its control has a button that steps through the range."""

    def default(self, view: View) -> int:
        return self.usual

    def parse(self, view: View, given: Any) -> int:
        if _number(self.name, given) not in self.values:
            first, second, *_, last = self.values
            raise InputError(f"The option {self.name} takes {first}, {second} and so on up to {last}; not {given!r}.")
        return int(given)


@dataclass(eq=False)
class Share(Option[float]):
    """A number from 0 to 1, which its control shows as a percentage."""

    percentages: range
    usual: float

    def default(self, view: View) -> float:
        return self.usual

    def parse(self, view: View, given: Any) -> float:
        low = self.percentages[0] / 100
        high = self.percentages[-1] / 100
        if not low <= _number(self.name, given) <= high:
            raise InputError(f"The option {self.name} takes a share from {low:g} to {high:g}, not {given!r}.")
        return float(given)


@dataclass(eq=False)
class Amount(Option[float | None]):
    """A number that is typed in, and may be left out."""

    _: KW_ONLY
    low: float = 0
    is_whole: bool = False
    is_share: bool = False
    """It goes up to 1, and its control shows it as a percentage."""
    otherwise: str = ""
    """What its control says while it is empty."""

    def default(self, view: View) -> None:
        return None

    def parse(self, view: View, given: Any) -> float:
        amount = _number(self.name, given)
        high = 1 if self.is_share else sys.float_info.max
        if not self.low <= amount <= high or (self.is_whole and not amount.is_integer()):
            noun = "a whole number" if self.is_whole else "a number"
            limit = "to 1" if self.is_share else "up"
            raise InputError(f"The option {self.name} takes {noun} from {self.low:g} {limit}, not {given!r}.")
        return amount


class AmountOrColumn(Option[float | str | None]):
    """A number from 0 up, or the name of a column that holds one for each row. It may be left out."""

    def default(self, view: View) -> None:
        return None

    def parse(self, view: View, given: Any) -> Hashable:
        if isinstance(given, str):
            return _id_among(self.name, value_columns(view.study.task), given)
        if not 0 <= _number(self.name, given) <= sys.float_info.max:
            raise InputError(f"The option {self.name} takes a number from 0 up, not {given!r}.")
        return float(given)


class CutoffOption(Option[float | None]):
    """The decision's cut-off, or None to give each row its likeliest class."""

    def default(self, view: View) -> float | None:
        return view.study.decision.cutoff

    def parse(self, view: View, given: Any) -> float:
        check_cutoff(view.study.task, _number(self.name, given))
        return float(given)


class CostsOption(Option[Costs | None]):
    """The decision's costs, or None."""

    def default(self, view: View) -> Costs | None:
        return view.study.decision.costs

    def parse(self, view: View, given: Any) -> Costs:
        if not isinstance(given, tuple | list) or len(given) != len(Costs._fields):
            raise InputError(f"The costs are two numbers, for a false alarm and for a missed row, not {given!r}.")
        costs = Costs(*(_number(self.name, cost) for cost in given))
        check_costs(view.study.task, costs)
        return costs


def never(view: View) -> bool:
    """For an option that has no control."""
    return False


def by_id(methods: Iterable[Method]) -> dict[str, Method]:
    return {method.id: method for method in methods}


def one_method(label: str, key: str, among: Callable[[Any], Iterable[Method]], **more: Any) -> OneOf[Method]:
    """An option for one of the methods that `among` gives for the view."""
    return OneOf(label, key, lambda view: by_id(among(view)), label_of=attrgetter("label"), **more)


def ranked(view: View) -> Methods:
    """Without the baseline, best first. By the table's own metric, so that lists stay put when another is shown."""
    return view.computed(scores.ranked, view.study.metric())


def used_method(view: View) -> str:
    """The id of the decision's method once that has a score, and until then of the recommended one."""
    study = view.study
    if study.decision.method in by_id(_scored(view)):
        return str(study.decision.method)
    return view.computed(recommended_method, study.chosen_metric).id


def _scored(view: View) -> Methods:
    baseline = view.study.baseline
    return (*ranked(view), baseline) if baseline in view.study.undecided.scored else ranked(view)


METHOD = one_method("Method", "use_method", _scored, usual=used_method, decides=True)
METRIC: OneOf[Metric] = OneOf(
    "Metric",
    "metric",
    lambda view: {metric.name: metric for metric in view.study.metrics},
    usual=lambda view: view.study.chosen_metric.name,
    label_of=attrgetter("label"),
    decides=True,
)
