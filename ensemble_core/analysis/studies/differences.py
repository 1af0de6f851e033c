"""What differs between the set-ups of two studies."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ensemble_core.data.task import Task
from ensemble_core.engine.study import Study
from ensemble_core.methods.labels import setting_in_words
from ensemble_core.methods.spec import Method
from ensemble_core.wording import count, duration, listed

_NONE = "none"
_MOST_NAMED = 8


class Difference(NamedTuple):
    what: str
    first: str
    second: str


def differences(first: Study, second: Study) -> list[Difference]:
    """The data first, then the methods, the folds and the decision."""
    one, other = first.task, second.task
    rows = [
        *_side_by_side(_data(one), _data(other)),
        Difference("Columns only here", _only(one.used, other.used), _only(other.used, one.used)),
        *_changed_columns(one, other),
        *_methods(first, second),
        *_side_by_side(_procedure(first), _procedure(second)),
    ]
    return [row for row in rows if row.first != row.second]


def _side_by_side(first: dict[str, str], second: dict[str, str]) -> Iterator[Difference]:
    return (Difference(what, first[what], second[what]) for what in first if what in second)


def _data(task: Task) -> dict[str, str]:
    return {
        "Table": task.table.name or "unnamed",
        "Target": task.options.target,
        "Predicts": listed(task.classes, _MOST_NAMED) or "a number",
        "Class of interest": _NONE if task.positive is None else task.classes[task.positive],
        "Rows": f"{len(task.y):,}",
    }


def _procedure(study: Study) -> dict[str, str]:
    task = study.task
    decision = study.decision
    costs = decision.costs
    return {
        "Classes weighted": "yes" if task.options.balance else "no",
        "Log scale": "yes" if task.options.log_target else "no",
        "Folds": f"{study.design.folds} {_fold_rule(task)}",
        "Repeats": str(study.design.repeats),
        "Seed": str(study.design.seed),
        "Time budget": "the usual" if study.design.budget is None else duration(study.design.budget),
        "Ranked by": study.chosen_metric.label,
        "Chosen method": study.method(decision.method).label if decision.method else "the recommended one",
        "Cut-off": _NONE if decision.cutoff is None else f"{decision.cutoff:g}",
        "Costs": f"{costs.false_alarm:g} for a false alarm, {costs.miss:g} for a miss" if costs else _NONE,
    } | {f"Version of {name}": version for name, version in study.versions.items()}


def _fold_rule(task: Task) -> str:
    if task.time:
        return f"in the order of “{task.time}”"
    if task.group:
        return f"by “{task.group}”"
    related = len(task.units) - task.units.max() - 1
    return f"at random, with {count(related, 'row')} kept beside a copy" if related else "at random"


def _only(names: Sequence[str], others: Sequence[str]) -> str:
    return listed((name for name in names if name not in others), _MOST_NAMED) or _NONE


def _changed_columns(one: Task, other: Task) -> Iterator[Difference]:
    """Columns that both learn from, but that were read in another way or hold other values."""
    shared = [name for name in (one.options.target, *one.used) if name in (other.options.target, *other.used)]
    kinds = [{column.name: column.kind for column in task.table.columns} for task in (one, other)]
    yield from (Difference(f"“{name}” is read as", kinds[0][name], kinds[1][name]) for name in shared)
    if len(one.table.frame) == len(other.table.frame):
        alike = (name for name in shared if kinds[0][name] == kinds[1][name])
        if changed := [name for name in alike if not one.table.frame[name].equals(other.table.frame[name])]:
            yield Difference("Values", "as they are", f"others in {listed(changed, _MOST_NAMED)}")


def _methods(first: Study, second: Study) -> Iterator[Difference]:
    ours, theirs = ({method.id: method for method in study.methods} for study in (first, second))
    yield Difference(
        "Methods only here",
        _only([method.label for id, method in ours.items() if id not in theirs], ()),
        _only([method.label for id, method in theirs.items() if id not in ours], ()),
    )
    sizes = [study.design.members for study in (first, second)]
    yield Difference("Members of every ensemble", *(str(size or "the usual") for size in sizes))
    for id in (id for id in ours if id in theirs):
        settings = (_settings(first, ours[id]), _settings(second, theirs[id]))
        yield from _side_by_side(*settings)


def _settings(study: Study, method: Method) -> dict[str, str]:
    """Without a size that the whole study was given."""
    name = method.spec.label + (f" · {method.base.spec.label}" if method.spec.role == "family" else "")
    values = {
        f"{name}: {setting.label.lower()}": setting_in_words(setting, method.value(setting.name), study.task.classes)
        for setting in method.offered
        if (setting.name, method.value(setting.name)) != ("members", study.design.members)
    }
    if method.spec.role == "combiner":
        values[f"{name} combines"] = listed(sorted(base.spec.label for base in method.bases), _MOST_NAMED)
    return values
