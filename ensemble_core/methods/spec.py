"""How a method is declared. The form, the command line, the docs and the contract tests all read this."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from typing import Any, Literal, NamedTuple

from ensemble_core.data.training import Training
from ensemble_core.errors import InputError
from ensemble_core.methods.combining import FittedCombiner, OutOfFold
from ensemble_core.methods.model import Model
from ensemble_core.methods.path import Path

Value = int | float | str | bool
Role = Literal["learner", "ensemble", "family", "combiner"]
Idea = Literal["single", "parallel", "serial", "hybrid", "mixed"]
Sees = Literal[
    "all", "rows", "columns", "rows and columns", "own rows", "changed columns", "changed target", "mistakes"
]


@dataclass(frozen=True)
class Setting:
    """Its type is that of its default."""

    name: str
    label: str
    default: Value
    help: str
    low: float = 0
    high: float = 0
    choices: tuple[str, ...] = ()
    grid: tuple[Value, ...] = ()
    """Values worth trying, from the simplest model to the most flexible, for tuning and for curves."""
    names_class: bool = False
    """It is a class's position from 1, and may be given as the class's name."""
    zero: str = ""
    """What 0 stands for, if it is no amount: "no limit" or "automatic"."""

    def parse(self, value: Value) -> Value:
        text = str(value).strip()
        if isinstance(self.default, bool | str):
            known: dict[str, Value] = {c: c for c in self.choices} or {"true": True, "false": False}
            if text.lower() not in known:
                raise InputError(f"The setting {self.name} is one of {', '.join(known)}, not {text!r}.")
            return known[text.lower()]
        whole = isinstance(self.default, int)
        try:
            number = float(text)
        except ValueError:
            number = float("nan")
        if not self.low <= number <= self.high or (whole and not number.is_integer()):
            noun = "a whole number" if whole else "a number"
            raise InputError(f"The setting {self.name} is {noun} from {self.low:g} to {self.high:g}, not {text!r}.")
        return int(number) if whole else number


def members_setting(default: int = 100, help: str = "How many models are trained and combined.") -> Setting:
    return Setting("members", "Members", default, help + " More is slower, and rarely worse.", 1, 2000)


class Cost(NamedTuple):
    """Rough seconds for one model or one member, to order the work and to warn. Runs correct it as they go."""

    fixed: float = 0.002
    per_cell: float = 1e-6
    per_pair: float = 0.0
    """Per column and pair of rows, for learners that compare every row with every other."""
    per_class: float = 0.0
    """With more than two classes, what each further one adds, as a share of the time for two."""
    per_bin: float = 0.0
    """For boosted trees, whose bins and leaves both grow in number with the rows, up to a limit."""
    row_share: float = 1.0
    """For a family: about what share of the rows each member learns from."""


class Sketch(NamedTuple):
    """What an ensemble's diagram shows. How its members are arranged follows from its `idea`."""

    sees: Sees
    """What each member learns from."""
    members: str
    """That, in a few words."""
    answer: str
    """How their answers become one, in two or three words."""


@dataclass(frozen=True)
class Spec:
    """A kind of method: how it is fitted, what can be set, and what it can do."""

    name: str
    label: str
    summary: str
    fit: Callable[[Method, Training], Model] = field(compare=False)
    settings: tuple[Setting, ...] = ()
    role: Role = "learner"
    idea: Idea = "single"
    sketch: Sketch | None = None
    """Without one, an ensemble gets the usual diagram of its idea."""
    regression: bool = True
    takes_weights: bool = True
    """If not, it is fitted on a weighted resample instead."""
    gives_scores: bool = False
    """Its outputs rank the classes but are not probabilities until they are calibrated."""
    voters: bool = False
    """It has members that each give an answer of their own, so it has diversity."""
    built_on: str = ""
    """For a whole ensemble, the learner that its gain is measured against."""
    cost: Cost = Cost()
    curves: bool = True
    """Whether it is also fitted on smaller shares of the rows."""
    curves_on_request: bool = False
    """Those fits would double a run, so they wait until a view asks for them."""
    path: Callable[[Method, Training], Path] | None = field(default=None, compare=False)
    """For a learner that stops early: its models from simple to flexible. See `stopping`."""
    learn: Callable[[Method, OutOfFold, Training], FittedCombiner] | None = field(default=None, compare=False)
    """For a combiner that needs only enough out-of-fold rows, not all of them: how it learns from them."""
    seconds: Callable[[Method, float, int, int], float] | None = field(default=None, compare=False)
    """In place of `cost`, for a method that adapts its effort: one fit's seconds for these rows, columns, classes."""
    extra: str = ""
    """The optional library that it needs. That is also the name of the extra that installs it."""

    @property
    def missing(self) -> str:
        """How to install its library, if that is optional and absent."""
        if not self.extra or find_spec(self.extra):
            return ""
        return f"{self.label} is not installed. Run `pip install {self.extra}` where Ensemble Lab is, and start again."

    @property
    def takes_log_target(self) -> bool:
        """Guessing is the plain average on any scale, and combiners and `stopping` see to the scale themselves."""
        return self.name != "baseline" and self.role != "combiner" and not self.path


@dataclass(frozen=True, eq=False)
class Method:
    """A spec with its bases and its settings. Two methods are equal when they would fit the same."""

    spec: Spec
    bases: tuple[Method, ...] = ()
    chosen: tuple[tuple[str, Value], ...] = ()
    """The settings that differ from their defaults, sorted."""
    alias: str = ""
    """The id it was asked for by, and `title` its name on screen. Neither changes a fit."""
    title: str = ""

    def __getitem__(self, name: str) -> Any:
        return self.settings[name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Method) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return self.key

    @cached_property
    def settings(self) -> dict[str, Value]:
        return {setting.name: setting.default for setting in self.spec.settings} | dict(self.chosen)

    @cached_property
    def key(self) -> str:
        return f"{self.spec.name}({','.join([*(b.key for b in self.bases), *(f'{k}={v}' for k, v in self.chosen)])})"

    @property
    def id(self) -> str:
        return self.alias or self.spec.name

    @property
    def label(self) -> str:
        return self.title or self.spec.label

    @property
    def base(self) -> Method:
        return self.bases[0]

    @property
    def offered(self) -> tuple[Setting, ...]:
        """Its own settings and, for a family, those of its base that it does not hide."""
        inherited = self.base.offered if self.spec.role == "family" else ()
        return self.spec.settings + tuple(s for s in inherited if s.name not in self.settings)

    def value(self, name: str) -> Value:
        """The value of one of the `offered` settings."""
        return self.settings[name] if name in self.settings else self.base.value(name)

    def set(self, /, **values: Value) -> Method:
        method = self
        for name, value in values.items():
            setting = next((s for s in self.offered if s.name == name), None)
            if setting is None:
                known = ", ".join(s.name for s in self.offered) or "none"
                raise InputError(f"{self.id} has no setting {name!r}. Its settings are: {known}.")
            if name in self.settings:
                chosen = dict(method.chosen) | {name: setting.parse(value)}
                if chosen[name] == setting.default:
                    del chosen[name]
                method = replace(method, chosen=tuple(sorted(chosen.items())))
            else:
                method = replace(method, bases=(method.base.set(**{name: value}),))
        return method
