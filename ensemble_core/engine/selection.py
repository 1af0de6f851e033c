"""Which of the methods and settings that a visitor has chosen apply to the task at hand.

The rest are set aside, not forgotten: they come back with a target or a method that they suit.
"""

from collections.abc import Sequence
from dataclasses import replace

from ensemble_core.data.task import Task
from ensemble_core.engine.study import Design
from ensemble_core.errors import InputError
from ensemble_core.methods.catalog import PRESETS, SPECS, expand
from ensemble_core.methods.combiners.families import VOTING
from ensemble_core.methods.combiners.rules import rule_named
from ensemble_core.methods.ensembles.tuning import TUNED
from ensemble_core.methods.ids import Settings, resolve
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import METRICS, metrics_for

_COMBINERS = {name for name, spec in SPECS.items() if spec.role == "combiner"}


def design_for(chosen: Design, task: Task) -> Design:
    """As much of the chosen design as applies to the task."""
    methods = tuple(id for id in chosen.methods if _suits([id], {}, task, if_faulty=True))
    if len(methods) < len(chosen.methods):  # a combiner may be left with too few to combine
        others = [id for id in methods if id not in _COMBINERS]
        methods = tuple(id for id in methods if id in others or _suits([*others, id], {}, task, if_faulty=False))
    settings = {
        id: values for id, values in chosen.settings.items() if _suits(methods, {id: values}, task, if_faulty=False)
    }
    design = replace(chosen, methods=methods, settings=settings)
    return replace(design, repeats=1) if task.time else design


def preset_of(methods: Sequence[str], task: Task) -> str | None:
    """The name of the preset that these methods make up, if any."""
    return next((name for name in PRESETS if set(expand(name, not task.classes)) == set(methods)), None)


def _suits(ids: Sequence[str], settings: Settings, task: Task, if_faulty: bool) -> bool:
    """Faulty are a mistyped id, which stays so that the page explains it, and settings that no method takes."""
    try:
        methods = resolve(ids, settings, None, not task.classes, task.metric, task.classes)
    except InputError:
        return if_faulty
    return all(_can_predict(method, task) for method in methods)


def _can_predict(method: Method, task: Task) -> bool:
    if method.spec == TUNED and METRICS[method["metric"]] not in metrics_for(len(task.classes)):
        return False
    if not task.classes and not _predicts_numbers(method):
        return False
    return all(_can_predict(base, task) for base in method.bases)


def _predicts_numbers(method: Method) -> bool:
    if method.spec == VOTING:
        return rule_named(method["rule"]).numbers
    return method.spec.regression
