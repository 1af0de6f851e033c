"""A study: a task, methods, and the results of their fits so far."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ensemble_core.arrays import Outputs
from ensemble_core.data.splits import Part, Splits
from ensemble_core.data.task import Task
from ensemble_core.data.training import Rows
from ensemble_core.engine.decision import Costs, Decision, check_costs, check_cutoff
from ensemble_core.engine.fits import Fit, Problem, Result
from ensemble_core.errors import InputError
from ensemble_core.methods.catalog import PRESETS
from ensemble_core.methods.ids import resolve, serves
from ensemble_core.methods.spec import Method, Value
from ensemble_core.metrics import METRICS, Metric, metrics_for
from ensemble_core.versions import library_versions

MOST_FOLDS = 20
MOST_REPEATS = 50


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

    def __post_init__(self) -> None:
        bounds = {"folds": (2, MOST_FOLDS), "repeats": (1, MOST_REPEATS), "seed": (0, 2**32 - 1)}
        for name, (low, high) in bounds.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"Choose {name} from {low} to {high}, not {getattr(self, name)}.")


@dataclass(frozen=True, eq=False)
class Study:
    """Never changed: more results make a new study, so whatever is computed from one can be kept."""

    task: Task
    design: Design
    methods: tuple[Method, ...]
    splits: Splits
    results: Mapping[Fit, Result] = field(default_factory=dict)
    failures: Mapping[Method, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=library_versions)
    """Of the libraries that made its results."""
    tracebacks: Mapping[Method, str] = field(default_factory=dict)
    """Of the failures. They are not saved, since they name this computer's folders."""
    labels: tuple[Any, ...] = ()
    """The classes as a data frame had them, which need not be text. Empty for a file."""
    decision: Decision = Decision()
    """Change it with `decide`."""
    _undecided: "Study | None" = field(default=None, init=False, repr=False)

    @cached_property
    def key(self) -> str:
        """Studies with one key can share fits."""
        return hashlib.sha256(f"{self.task.digest} {self.design.folds} {self.design.seed}".encode()).hexdigest()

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
    def undecided(self) -> "Study":
        """The study before any call of `decide`: the key for whatever is computed without the decision."""
        return self._undecided or self

    def decide(self, **changes: Any) -> "Study":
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

    def with_decision_of(self, earlier: "Study") -> "Study":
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

    def has(self, fits: Iterable[Fit]) -> bool:
        return all(fit in self.results for fit in fits)

    def outer_fits(self, method: Method) -> list[Fit]:
        return [Fit(method, part) for part in self.splits.outer(self.design.repeats)]

    def outer_results(self, method: Method) -> list[Result]:
        return [self.results[fit] for fit in self.outer_fits(method)]

    def held_out(self, method: Method, repeat: int = 0) -> Outputs:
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
    levels = np.array([len(feature.levels) for feature in task.features])
    ordered = task.time is not None
    return Rows(task.x, levels, task.y, len(task.classes), task.units, ordered, task.options.balance, task.positive)


def new_study(task: Task, design: Design, earlier: Study | None = None) -> Study:
    """A study that is yet to run. It takes over whatever still holds of an earlier one's fits and decision."""
    rows = rows_of(task)
    if task.found_time:  # repeats were asked of shuffled folds, and these are the same every time
        design = replace(design, repeats=1)
    if rows.ordered and design.repeats > 1:
        raise InputError("Folds by time are the same every time, so they cannot be repeated. Use 1 repeat.")
    methods = resolve(design.methods, design.settings, design.members, not task.classes, task.metric)
    study = Study(task, design, methods, Splits(task.units, rows.strata, design.folds, rows.ordered, design.seed))
    if earlier is None:
        return study
    if earlier.key == study.key:
        study = replace(study, splits=earlier.splits, results=earlier.results, versions=earlier.versions)
    if _question(earlier.task) == _question(task) and earlier.task.classes == task.classes:
        study = replace(study, labels=earlier.labels)
    return study.with_decision_of(earlier)
