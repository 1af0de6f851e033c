"""How a view is declared. Pages, the report, the workbook, Python and the contract tests all read this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from typing import Any, ClassVar, NamedTuple

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.verdict import open_doubts
from ensemble_core.data.task import Task
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method
from ensemble_core.views import style
from ensemble_core.wording import count, listed

Remember = Callable[[Hashable, Callable[[], Any]], Any]
"""Given a key and a function, what the function gave the first time that it was asked under that key."""
LeftOut = Mapping[str, Iterable[Method]]
"""Methods, by the reason that completes “Left out, since…”."""

_MOST_NAMED = 5
"""More names than this would bury the finding."""


class Unavailable(InputError):
    """The view has nothing to show. The message says why."""


class NeedsMethod(Unavailable):
    """The view would have something to show if the study had another kind of method."""


@dataclass(frozen=True, eq=False)
class Chart:
    """A view of one study, with its options chosen. All its text is plain."""

    title: str
    """The question that it answers."""
    finding: str
    """What it shows for this table."""
    left_out: str
    """The methods that it leaves out, and why."""
    how_to_read: str
    figure: go.Figure
    table: pd.DataFrame
    """Its numbers."""
    text_tables: tuple[pd.DataFrame, ...]
    """A few rows of text to print with it."""
    footnote: str
    source: str = ""
    """The table and any doubt about it, for a picture that is seen without its page."""

    @property
    def reading(self) -> str:
        """The finding, what is left out, and how to read the chart."""
        return sentences(self.finding, self.left_out, self.how_to_read)


@dataclass(frozen=True, eq=False)
class Glance:
    """A view made small, to stand beside others."""

    finding: str
    """One short sentence."""
    figure: go.Figure


class Request(NamedTuple):
    """How a page offers to run the fits that a view lacks."""

    button: str
    about: str


def sentences(*texts: str) -> str:
    """Those that are not empty, as one paragraph."""
    return " ".join(filter(None, texts))


@dataclass(eq=False)
class Option[T](ABC):
    """An attribute of a view that can be chosen. It is given as an id or a number, and read as what that names."""

    label: str
    key: str
    """Of its control. Options with one key show one choice."""
    _: KW_ONLY
    help: str = ""
    decides: bool = False
    """It is the field of the study's decision that has its name: its default is that, and its control changes it."""
    shown: Callable[[Any], bool] = lambda view: True
    """Whether the page has a control for it."""
    panel: str = ""
    """The label of a panel that its control is tucked into."""
    remark: Callable[[Any], str] = lambda view: ""
    """Given the view, words to show with its control, such as that it cannot move this metric."""
    after_fits: bool = False
    """Its choices are known only once the view's fits are done."""
    name: str = field(init=False, default="")

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, view: View, owner: type) -> T:
        return self.value(view, view.chosen(self))

    @abstractmethod
    def default(self, view: View) -> Hashable: ...

    @abstractmethod
    def parse(self, view: View, given: Any) -> Hashable:
        """What was given, checked. Raises InputError."""

    def recall(self, view: View, earlier: Any) -> Hashable:
        """What was picked earlier, as far as it still applies."""
        try:
            return self.parse(view, earlier)
        except InputError:
            return self.default(view)

    def value(self, view: View, chosen: Any) -> T:
        """What the view reads."""
        return chosen  # type: ignore[no-any-return]

    def check(self, chosen: Any) -> None:  # noqa: B027
        """Raise Unavailable if a control can show this choice, but a view cannot be made of it."""


class View(ABC):
    """A question about a study, and the chart that answers it.

    A subclass sets the attributes below, declares its options as further attributes, computes its result in cached
    properties, and words, draws and tabulates that. It reads the study's decision only through its options.
    """

    id: ClassVar[str]
    question: ClassVar[str]
    tab: ClassVar[str]
    """Views of one page that have the same tab are shown together."""
    expert: ClassVar[bool] = False
    """Most analysts can do without it, so its tab is tucked away and it is not computed before it is asked for."""
    starts_itself: ClassVar[bool] = False
    """A page opens on it, so its fits start without a click if they are quick."""
    draws_early: ClassVar[bool] = False
    """It can be drawn before all its fits are done."""
    is_table: ClassVar[bool] = False
    """Its figure only repeats its first text table, so a page prints that instead."""

    def __init__(
        self,
        study: Study | None,
        given: Mapping[str, Any] | None = None,
        remember: Remember | None = None,
        *,
        lenient: bool = False,
    ) -> None:
        """`given` holds options by name, and None is the default. If `lenient`, so is whatever no longer applies."""
        self._study = study
        self._given = given or {}
        self._remember = remember or new_memo()
        self._lenient = lenient
        self._chosen: dict[str, Hashable] = {}
        for name in self._given.keys() - self.options().keys():
            known = ", ".join(self.options()) or "none"
            raise InputError(f"The view {self.id} has no option {name!r}. Its options are: {known}.")

    # What a subclass declares.

    @staticmethod
    def suits(task: Task) -> bool:
        """Whether it has a meaning for this kind of target."""
        return True

    def check(self) -> None:  # noqa: B027
        """Raise Unavailable if no further fit would give it something to show."""

    def fits(self) -> Iterable[Fit]:
        """Those that it needs beyond the leaderboard's."""
        return ()

    def request(self) -> Request:
        return Request("Run the fits", "")

    @abstractmethod
    def finding(self) -> str:
        """A sentence or two about this table."""

    def how_to_read(self) -> str:
        return ""

    def left_out(self) -> LeftOut:
        """The methods that a reader would look for in vain."""
        return {}

    def figure(self) -> go.Figure:
        return style.table_figure(self.text_tables()[0])

    @abstractmethod
    def table(self) -> pd.DataFrame: ...

    def text_tables(self) -> tuple[pd.DataFrame, ...]:
        return ()

    def footnote(self) -> str:
        return ""

    def compact(self, method: Method) -> Glance:
        """About this method if the view has it, and else about the best that it has."""
        raise Unavailable("This view has no small form.")

    # What a subclass, a page or an export uses.

    @property
    def study(self) -> Study:
        assert self._study, "only the Learn page's views do without a study"
        return self._study

    @classmethod
    @cache
    def options(cls) -> Mapping[str, Option[Any]]:
        """By name, in the order of their declaration."""
        attributes = {name: value for base in reversed(cls.__mro__) for name, value in vars(base).items()}
        return {name: value for name, value in attributes.items() if isinstance(value, Option)}

    def chosen(self, option: Option[Any]) -> Any:
        """The option's id or number: the one given, or else its default."""
        if option.name not in self._chosen:
            given = self._given.get(option.name)
            read = option.recall if self._lenient else option.parse
            self._chosen[option.name] = option.default(self) if given is None else read(self, given)
        return self._chosen[option.name]

    def computed[T](self, function: Callable[..., T], *args: Hashable) -> T:
        """`function(study, *args)`, worked out once for all views and all decisions."""
        value: T = self._remember((function, args), lambda: function(self.study.undecided, *args))
        return value

    def missing_fits(self) -> tuple[Fit, ...]:
        """The fits that are still to run. Raises InputError if running them would not give a chart."""
        options = [option for option in self.options().values() if not option.after_fits]
        for option in options:
            option.check(self.chosen(option))
        self.check()
        key = (self.id, "fits", *map(self.chosen, options))
        missing: tuple[Fit, ...] = self._remember(
            key, lambda: tuple(fit for fit in self.fits() if fit not in self.study.results)
        )
        return missing

    def chart(self) -> Chart:
        """Worked out once for each choice of options. Raises Unavailable if there is nothing to show."""
        if (missing := self.missing_fits()) and not self.draws_early:
            raise Unavailable(sentences(NOT_FITTED, *failures(self.study, missing)))
        chart: Chart = self._remember((self.id, *map(self.chosen, self.options().values())), self._draw)
        return chart

    def glance(self, method: Method) -> Glance:
        """The view made small, from the fits that are done. Raises Unavailable if there is nothing to show."""
        self.check()
        decided = (self.chosen(option) for option in self.options().values() if option.decides)
        glance: Glance = self._remember((self.id, "glance", method, *decided), lambda: self.compact(method))
        return glance

    def _draw(self) -> Chart:
        left_out = (
            f"Left out, since {reason}: {names}."
            for reason, methods in self.left_out().items()
            if (names := listed((method.label for method in methods), _MOST_NAMED))
        )
        return Chart(
            self.question,
            self.finding(),
            sentences(*left_out),
            self.how_to_read(),
            self.figure(),
            self.table(),
            self.text_tables(),
            self.footnote(),
            _source(self._study) if self._study else "",
        )


def _source(study: Study) -> str:
    task = study.task
    doubts = len(open_doubts(study))
    return sentences(
        f"{task.table.name or 'The table'}: predicting “{task.options.target}” from {count(len(task.y), 'row')}.",
        f"These figures may not hold: {count(doubts, 'doubt')} about the table must be settled." if doubts else "",
    )


NOT_FITTED = "The models for this chart have not been trained yet."
UNDEFINED = "This metric cannot be worked out here. Choose another."


def failures(study: Study, fits: Iterable[Fit]) -> list[str]:
    """Why those of the fits that failed did so."""
    reasons = dict.fromkeys(study.failures[fit.method] for fit in fits if fit.method in study.failures)
    return [f"A fit failed. {reason}" for reason in reasons]


def new_memo() -> Remember:
    """For views of one study that are made outside the dashboard."""
    values: dict[Hashable, Any] = {}

    def remember(key: Hashable, compute: Callable[[], Any]) -> Any:
        if key not in values:
            values[key] = compute()
        return values[key]

    return remember


def for_classes(task: Task) -> bool:
    return bool(task.classes)


def for_numbers(task: Task) -> bool:
    return not task.classes
