"""A collection: one design, and a study of it on each of many tables."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ensemble_core.data.task import Task
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import forecast_work, plan
from ensemble_core.engine.selection import design_for
from ensemble_core.engine.study import Design, Study, new_study
from ensemble_core.errors import InputError
from ensemble_core.methods.blend.portfolio import WHOLE_PORTFOLIO, widens
from ensemble_core.methods.ids import resolve
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import METRICS
from ensemble_core.wording import unused_name

Fits = Mapping[str, Sequence[Fit]]
"""By the name of their table."""


@dataclass(frozen=True, eq=False)
class Collection:
    """Never changed, like a study. Each of its studies is the one that its table would have had alone."""

    design: Design
    """As it was chosen. Each study has as much of it as suits its target."""
    studies: Mapping[str, Study] = field(default_factory=dict)
    """By the name of their table."""
    failed: Mapping[str, str] = field(default_factory=dict)
    """Why each of the other tables has no study."""
    metric: str | None = None
    """What the tables that can have it are ranked by. The rest keep their own. Change it with `ranked_by`."""

    @cached_property
    def methods(self) -> dict[str, Method]:
        """By id, without the baseline. One id can stand for methods that differ a little from table to table."""
        studies = sorted(self.studies.values(), key=lambda study: len(study.methods))
        fullest_first = [method.id for study in reversed(studies) for method in study.methods[1:]]
        by_id = {method.id: method for study in studies for method in study.methods[1:]}
        return {id: by_id[id] for id in fullest_first}

    @property
    def metrics(self) -> list[str]:
        """The names of those that some table can be ranked by."""
        return [name for name in METRICS if any(_can_rank(study, name) for study in self.studies.values())]

    def study(self, name: str) -> Study:
        if name in self.failed:
            raise InputError(f"{name} has no study. {self.failed[name]}")
        if name not in self.studies:
            raise InputError(f"There is no table {name!r}. The tables are: {', '.join(self.studies)}.")
        return self.studies[name]

    def ranked_by(self, metric: str | None) -> Collection:
        """The collection with this metric as each study's decision, where it can be. None gives each its own."""
        name = metric.strip().lower() if metric else None
        if name and name not in self.metrics:
            raise InputError(f"The metric is one of {', '.join(self.metrics)}, not {metric!r}.")
        studies = {
            table: study.decide(metric=name if name and _can_rank(study, name) else None)
            for table, study in self.studies.items()
        }
        return replace(self, studies=studies, metric=name)

    def plan(self) -> Fits:
        """Every fit of the design."""
        return {name: plan(study) for name, study in self.studies.items()}

    def missing(self, fits: Fits) -> Fits:
        """Those that are not done, but for those of methods that have failed."""
        left = {}
        for name, wanted in fits.items():
            study = self.studies[name]
            left[name] = [fit for fit in wanted if fit not in study.results and fit.method not in study.failures]
        return {name: wanted for name, wanted in left.items() if wanted}

    def forecast(self, fits: Fits) -> dict[Method, float]:
        """Seconds of one worker that the outstanding fits would take over all the tables, by method."""
        seconds: dict[Method, float] = {}
        for name, wanted in fits.items():
            for method, more in forecast_work(self.studies[name], wanted).items():
                alike = self.methods.get(method.id, method)
                seconds[alike] = seconds.get(alike, 0) + more
        return seconds


def new_collection(tasks: Mapping[str, Task | str], design: Design, earlier: Collection | None = None) -> Collection:
    """A collection that is yet to run, from each table's task or the reason why it has none.

    It takes over whatever still holds of an earlier one's fits. Raises InputError if the design is faulty, or if no
    table can be studied.
    """
    _check_design(design, [task for task in tasks.values() if isinstance(task, Task)])
    studies = {}
    failed = {}
    for name, task in tasks.items():
        if isinstance(task, str):
            failed[name] = task
            continue
        try:
            studies[name] = _new_study(task, design, earlier.studies.get(name) if earlier else None)
        except InputError as error:
            failed[name] = str(error)
    if not studies:
        reasons = (f"{name}: {reason}" for name, reason in failed.items())
        raise InputError(" ".join(["No table can be studied.", *reasons]))
    return Collection(design, studies, failed)


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names, with a number after each that has come before."""
    distinct: dict[str, None] = {}
    for name in names:
        distinct[unused_name(name, distinct)] = None
    return list(distinct)


def _check_design(design: Design, tasks: Sequence[Task]) -> None:
    """Refuse once what is wrong on every table, such as a mistyped id or a setting of a method that is not there."""
    if not any(id.strip() for id in design.methods):
        raise InputError("Choose at least one method.")
    errors = []
    for task in tasks:
        try:
            methods = resolve(design.methods, design.settings, design.members, False, task.metric, task.classes)
        except InputError as error:
            errors.append(error)
            continue
        if any(map(widens, methods)):
            raise InputError(f"Best spends a time budget on one table. For many, use standard or {WHOLE_PORTFOLIO}.")
        return
    if errors:
        raise errors[0]


def _new_study(task: Task, design: Design, earlier: Study | None) -> Study:
    suited = design_for(design, task)
    if not suited.methods:
        raise InputError("None of the methods can predict its target.")
    return new_study(task, suited, earlier)


def _can_rank(study: Study, metric: str) -> bool:
    return METRICS.get(metric) in study.metrics
