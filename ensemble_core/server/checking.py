"""Checking a visitor's later file."""

from collections.abc import Hashable
from contextlib import suppress

from ensemble_core.engine.running.calls import Calls
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.methods.cost import forecast_training
from ensemble_core.methods.spec import Method
from ensemble_core.model.check import Check, Scores, check, scores_of, trying
from ensemble_core.model.later_file import LaterFile, later_file
from ensemble_core.model.training import model_key
from ensemble_core.server.aside import aside
from ensemble_core.server.predicting import NewFile, affordable_seconds
from ensemble_core.server.workspace import Workspace


def later(file: NewFile, study: Study) -> LaterFile:
    """Which of the file's rows count, and what has shifted. It needs no model."""
    rows = file.rows
    assert rows
    return file.remember("later", study.task, lambda: later_file(study.task, rows))


def checked(file: NewFile, study: Study, method: Method) -> Check:
    """With the method's score, once it has answered for the file."""
    found = later(file, study)
    outputs = file.outputs(study, method) if len(found.y) else None

    def compute() -> Check:
        return check(study, found, method, {} if outputs is None else {method: scores_of(study, found, outputs)})

    return file.remember("check", (found, model_key(study, method), study.chosen_metric, outputs is None), compute)


def ask_for_every_method(space: Workspace, file: NewFile, study: Study) -> None:
    """Start `every_method_checked`, unless that is more work than this server takes on."""
    space.server.hosting.check_work({method: forecast_training(method, study.task) for method in study.scored})
    aside(space, "check").forget()
    space.kept["every_method"] = _asked(file, study)
    with suppress(InputError):  # `every_method_checked` raises it
        aside(space, "check").result(_asked(file, study), lambda: _trying(space, file, study))


def every_method_checked(space: Workspace, file: NewFile, study: Study, method: Method) -> Check | None:
    """None until it has been asked for and is done. If it failed or was stopped, that is raised, once."""
    if space.kept.get("every_method") != _asked(file, study):
        return None
    try:
        scores: Scores | None = aside(space, "check").result(_asked(file, study), lambda: _trying(space, file, study))
    except InputError:
        del space.kept["every_method"]
        raise
    if scores is None:
        return None
    key = (_asked(file, study), method, study.chosen_metric)
    return file.remember("every", key, lambda: check(study, later(file, study), method, scores))


def _asked(file: NewFile, study: Study) -> Hashable:
    return file.edition, tuple(model_key(study, method) for method in study.scored)


def _trying(space: Workspace, file: NewFile, study: Study) -> Calls[Scores]:
    return trying(study, later(file, study), study.scored, affordable_seconds(space))
