"""Tables, tasks and studies as strict JSON."""

import math
from dataclasses import asdict
from typing import Any

from ensemble_core.analysis.bias_variance import bias_variance
from ensemble_core.analysis.curves import learning_curve, size_curve
from ensemble_core.analysis.diversity import diversity
from ensemble_core.analysis.scores import Entry, leaderboard, score_of
from ensemble_core.analysis.verdict import verdict
from ensemble_core.data.table import Column, Table
from ensemble_core.data.task import Task
from ensemble_core.engine.study import Study
from ensemble_core.metrics import Metric

Json = dict[str, Any]


def describe_table(table: Table, task: Task | None = None) -> Json:
    summary: Json = {"rows": len(table.frame), "reading": asdict(table.reading)}
    if task is not None:
        summary |= _task(task) | {"file_rows": len(table.frame)}
    summary["columns"] = [_column(table, column, task) for column in table.columns]
    summary["notices"] = _notices(table, task)
    return dict(strict(summary))


def describe_study(study: Study, metric: Metric) -> Json:
    found, design = verdict(study, metric), study.design
    summary = _task(study.task) | {
        "metric": metric.name,
        "folds": design.folds,
        "repeats": design.repeats,
        "seed": design.seed,
        "versions": study.versions,
        "notices": _notices(study.task.table, study.task),
        "verdict": found
        and {
            "metric": found.metric.name,
            "best": found.best.id,
            "simpler": found.simpler and found.simpler.id,
            "tied": [method.id for method in found.tied],
            "recommended": found.recommended.id,
            "beats_baseline": found.beats_baseline,
            "expected": found.expected,
            "text": found.text,
        },
        "failed": {method.id: reason for method, reason in study.failed.items()},
        "methods": {entry.method.id: _method(study, entry, metric) for entry in leaderboard(study, metric)},
    }
    return dict(strict(summary))


def _task(task: Task) -> Json:
    return {
        "task": task.kind,
        "target": task.options.target,
        "rows": len(task.y),
        "classes": task.class_counts or None,
        "positive": None if task.positive is None else task.classes[task.positive],
    }


def _notices(table: Table, task: Task | None) -> list[Json]:
    notices = (*table.notices, *(task.notices if task else ()))
    return [{"kind": n.kind, "columns": n.columns, "message": n.message, "doubt": n.doubt} for n in notices]


def _column(table: Table, column: Column, task: Task | None) -> Json:
    values = table.frame[column.name]
    used = column.name in task.used if task else column.kind != "identifier"
    summary: Json = {"name": column.name, "kind": column.kind, "used": used, "missing": column.missing}
    if column.kind == "number":
        summary |= {"min": float(values.min()), "max": float(values.max())}
    elif column.kind == "date" and column.missing < len(values):
        summary |= {"min": values.min().isoformat(), "max": values.max().isoformat()}
    elif column.kind == "category":
        summary["levels"] = {label: int(count) for label, count in values.value_counts(sort=False).items()}
    return summary


def _method(study: Study, entry: Entry, metric: Metric) -> Json:
    method = entry.method
    terms = bias_variance(study, method)
    diverse = diversity(study, method)
    curve = learning_curve(study, method, metric)
    return {
        "label": method.label,
        "settings": {setting.name: method.value(setting.name) for setting in method.offered},
        "scores": {other.name: asdict(score_of(study, method, other)) for other in study.metrics},
        "base": entry.base and entry.base.id,
        "gain": entry.gain and asdict(entry.gain),
        "out_of_bag": entry.out_of_bag,
        "fit_seconds": entry.seconds,
        "learning_curve": [{"rows": p.rows, "train": p.train.mean, "test": p.test.mean} for p in curve],
        "size_curve": [{"members": p.members, "test": p.test.mean} for p in size_curve(study, method, metric)] or None,
        "bias_variance": terms
        and {"rows": terms.rows, "error": terms.error.mean, "bias": terms.bias.mean, "variance": terms.variance.mean},
        "diversity": diverse and diverse.measures,
    }


def strict(value: Any) -> Any:
    """JSON has no NaN or infinity: an undefined value is null."""
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
