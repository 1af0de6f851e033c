"""A study: a task, methods, and the results of their fits so far."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ensemble_core.arrays import Outputs, as_python
from ensemble_core.data.splits import Part, Splits
from ensemble_core.data.task import Task
from ensemble_core.data.training import Rows
from ensemble_core.engine.decision import Costs, Decision, check_costs, check_cutoff
from ensemble_core.engine.fits import Fit, FitResult, Problem
from ensemble_core.errors import InputError
from ensemble_core.methods.blend.portfolio import as_asked, widens
from ensemble_core.methods.catalog import PRESETS
from ensemble_core.methods.ids import resolve, serves
from ensemble_core.methods.spec import Method, Value
from ensemble_core.metrics import METRICS, Metric, metrics_for
from ensemble_core.versions import are_installed, library_versions

MOST_FOLDS = 20
MOST_REPEATS = 50
LONGEST_BUDGET = 24 * 3600
IDENTITY = "[0-9a-f]{64}"
_KEY_DIGITS = 32
"""An identity begins with this much of the study's key."""


@dataclass(frozen=True)
class Design:
    """What to compare, and how."""

    methods: tuple[str, ...] = PRESETS["Standard"]
    members: int | None = None
    settings: dict[str, dict[str, Value]] = field(default_factory=dict)
    """By method id."""
    folds: int = 5
    repeats: int = 1
    seed: int = 0
    scores_only: bool = False
    budget: float | None = None
    """Seconds for a run with the Best preset; None is the usual."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():  # NumPy's numbers could not be saved, once all the fits were done
            object.__setattr__(self, name, as_python(value))
        bounds = {"folds": (2, MOST_FOLDS), "repeats": (1, MOST_REPEATS), "seed": (0, 2**32 - 1)}
        for name, (low, high) in bounds.items():
            value = getattr(self, name)
            if not (isinstance(value, int) and low <= value <= high):
                raise InputError(f"Choose {name} from {low} to {high}, not {value!r}.")
        if self.budget is not None and not 1 <= self.budget <= LONGEST_BUDGET:
            raise InputError(f"Choose a budget from 1 to {LONGEST_BUDGET:,} seconds, not {self.budget:g}.")


@dataclass(frozen=True, eq=False)
class Study:
    """Never changed: more results make a new study, so whatever is computed from one can be kept."""

    task: Task
    design: Design
    methods: tuple[Method, ...]
    splits: Splits
    results: Mapping[Fit, FitResult] = field(default_factory=dict)
    failures: Mapping[Method, str] = field(default_factory=dict)
    tracebacks: Mapping[Method, str] = field(default_factory=dict)
    """Of the failures. They are not saved, since they name this computer's folders."""
    labels: tuple[Any, ...] = ()
    """The classes as a data frame had them, which need not be text. Empty for a file."""
    identity: str = ""
    """Tells it from other studies, also of the same table. It lasts through more fits, saving and renaming."""
    name: str = ""
    """The user's name for it, if any. See `title`."""
    decision: Decision = Decision()
    """Change it with `decide`."""
    _undecided: Study | None = field(default=None, init=False, repr=False)

    @cached_property
    def key(self) -> str:
        """Studies with one key can share fits."""
        return hashlib.sha256(f"{self.task.digest} {self.design.folds} {self.design.seed}".encode()).hexdigest()

    @property
    def title(self) -> str:
        """Its name, or else its table and target."""
        return self.name or ": ".join(filter(None, (self.task.table.name, self.task.options.target)))

    @cached_property
    def versions(self) -> dict[str, str]:
        """Of the libraries that made its results. Where fits were made with different versions, each is named."""
        sets = self.library_sets() or [library_versions()]
        names = dict.fromkeys(name for libraries in sets for name in libraries)
        return {name: " and ".join(sorted({each[name] for each in sets if name in each})) for name in names}

    @cached_property
    def scored(self) -> tuple[Method, ...]:
        """The methods whose outer fits are all done."""
        return tuple(method for method in self.methods if self.has(self.outer_fits(method)))

    @property
    def failed(self) -> dict[Method, str]:
        unsuited = "It predicts classes, and this target is a number."
        reasons = {m: self.failures.get(m) if serves(m, not self.task.classes) else unsuited for m in self.methods}
        return {method: reason for method, reason in reasons.items() if reason}

    @property
    def unfinished(self) -> tuple[Method, ...]:
        """The methods that have neither a score nor a failure."""
        ended = {*self.scored, *self.failed}
        return tuple(method for method in self.methods if method not in ended)

    @property
    def baseline(self) -> Method:
        return self.methods[0]

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return metrics_for(len(self.task.classes))

    @property
    def chosen_metric(self) -> Metric:
        """The decision's metric, or else the table's own."""
        return self.metric(self.decision.metric)

    @property
    def undecided(self) -> Study:
        """The study before any call of `decide`: the key for whatever is computed without the decision."""
        return self._undecided or self

    def decide(self, **changes: Any) -> Study:
        """The study with these fields of its decision changed, after checking them. None withdraws a choice."""
        decision = replace(self.decision, **changes)
        if decision.method is not None:
            decision = replace(decision, method=self.method(decision.method).id)
        if decision.metric is not None:
            decision = replace(decision, metric=self.metric(decision.metric).name)
        if decision.costs is not None:
            decision = replace(decision, costs=Costs(*decision.costs))
        check_cutoff(self.task, decision.cutoff)
        check_costs(self.task, decision.costs)
        if decision == self.decision:
            return self
        decided = replace(self, decision=decision)
        object.__setattr__(decided, "_undecided", self.undecided)
        return decided

    def with_decision_of(self, earlier: Study) -> Study:
        """The study with as much of an earlier one's decision as still applies."""
        if _question(earlier.task) != _question(self.task):
            return self
        decision = earlier.decision
        method = decision.method if any(method.id == decision.method for method in self.methods) else None
        if _class_of_interest(earlier.task) != _class_of_interest(self.task):
            decision = replace(decision, cutoff=None, costs=None)
        return self.decide(method=method, metric=decision.metric, cutoff=decision.cutoff, costs=decision.costs)

    def metric(self, name: str | None = None) -> Metric:
        """The metric of that name, or else the one that suits the table, whatever the decision."""
        metric = METRICS.get((name or self.task.metric).strip().lower())
        if metric is None or metric not in self.metrics:
            raise InputError(f"The metric is one of {', '.join(m.name for m in self.metrics)}, not {name!r}.")
        return metric

    def method(self, id: str) -> Method:
        for method in self.methods:
            if method.id == id.strip().lower():
                return method
        raise InputError(f"The study has no method {id!r}. It has: {', '.join(m.id for m in self.methods)}.")

    def library_sets(self) -> list[dict[str, str]]:
        """Each set of versions that made some of its results."""
        distinct = {tuple(result.libraries.items()) for result in self.results.values()}
        return [dict(libraries) for libraries in sorted(distinct)]

    def shares_fits_with(self, identity: str) -> bool:
        """Whether the study of that identity has the same task and folds."""
        return identity.startswith(self.key[:_KEY_DIGITS])

    def has(self, fits: Iterable[Fit]) -> bool:
        return all(fit in self.results for fit in fits)

    def outer_fits(self, method: Method) -> list[Fit]:
        return [Fit(method, part) for part in self.splits.outer(self.design.repeats)]

    def outer_results(self, method: Method) -> list[FitResult]:
        return [self.results[fit] for fit in self.outer_fits(method)]

    def outputs_by_row(self, method: Method, repeat: int = 0) -> Outputs:
        """Each row's outputs from the fit that did not see it; NaN for the earliest rows of a study by time."""
        outputs = np.full((len(self.task.y), len(self.task.classes) or 1), np.nan)
        for part in (Part(repeat, fold) for fold in range(self.design.folds)):
            outputs[self.splits.test(part)] = self.results[Fit(method, part)].outputs
        return outputs

    def problem(self) -> Problem:
        task = self.task
        sources = {column: number for number, column in enumerate(task.used)}
        by_feature = np.array([sources[feature.column] for feature in task.features])
        return Problem(self.key, rows_of(task), self.splits.bare(), by_feature)


def _question(task: Task) -> tuple[str, str]:
    return task.options.target, task.kind


def _class_of_interest(task: Task) -> str | None:
    return None if task.positive is None else task.classes[task.positive]


def rows_of(task: Task) -> Rows:
    """All that a fit may learn from."""
    return Rows(
        raw=task.x,
        levels=np.array([len(feature.levels) for feature in task.features]),
        y=task.y,
        classes=len(task.classes),
        units=task.units,
        ordered=task.time is not None,
        balance=task.options.balance,
        positive=task.positive,
        texts=task.texts,
        log_target=task.options.log_target,
    )


def splits_for(task: Task, design: Design) -> Splits:
    """The task's folds, keeping the classes' shares even."""
    strata = task.y if task.classes else np.zeros(len(task.y), np.intp)
    return Splits(task.units, strata, design.folds, task.time is not None, design.seed)


def new_study(task: Task, design: Design, earlier: Study | None = None) -> Study:
    """A study that is yet to run. It takes over whatever still holds of an earlier one's fits and decision."""
    if task.found_time:  # repeats were asked of shuffled folds, and these are the same every time
        design = replace(design, repeats=1)
    if task.time is not None and design.repeats > 1:
        raise InputError("Folds by time are the same every time, so they cannot be repeated. Use 1 repeat.")
    methods = resolve(design.methods, design.settings, design.members, not task.classes, task.metric, task.classes)
    study = Study(task, design, methods, splits_for(task, design))
    if earlier is None:
        return replace(study, identity=_identity(study))
    if earlier.key == study.key:
        widened = {as_asked(method): method.bases for method in earlier.methods if widens(method)}
        methods = tuple(replace(method, bases=widened.get(method, method.bases)) for method in methods)
        study = replace(study, methods=methods, splits=earlier.splits, results=earlier.results)
    if earlier.key == study.key and _comparison(earlier) == _comparison(study):
        study = replace(study, identity=earlier.identity, name=earlier.name)
    else:
        study = replace(study, identity=_identity(study))
    if _question(earlier.task) == _question(task) and earlier.task.classes == task.classes:
        study = replace(study, labels=earlier.labels)
    return study.with_decision_of(earlier)


def _comparison(study: Study) -> tuple[object, ...]:
    methods = [(method.id, as_asked(method).key) for method in study.methods]
    return methods, study.design.repeats, study.design.scores_only


def _identity(study: Study) -> str:
    """The same comparison, run again on the same table with the same libraries, is the same study."""
    earlier_libraries = [libraries for libraries in study.library_sets() if not are_installed(libraries)]
    facts = (study.title, _comparison(study), library_versions(), earlier_libraries)
    return study.key[:_KEY_DIGITS] + hashlib.sha256(repr(facts).encode()).hexdigest()[_KEY_DIGITS:]
