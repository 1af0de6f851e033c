"""From an upload to a `Setup`, within the server's limits."""

from dataclasses import replace
from functools import partial
from typing import Any

from ensemble_core.data import carrying
from ensemble_core.data.reading import read_table
from ensemble_core.data.table import ReadOptions, Table
from ensemble_core.data.task import TaskOptions
from ensemble_core.engine import same_setup
from ensemble_core.engine.storage.archive import open_study
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.server.server import Server
from ensemble_core.server.setup import Setup


def read_file(server: Server, name: str, content: bytes, before: Setup, target: str | None = None) -> Setup:
    """A new file, with the methods chosen before. A newer copy of the table before keeps its columns' roles too."""
    design = replace(before.chosen_design, scores_only=False)  # which no page can switch off
    setup = Setup(name, content, chosen_design=design, design=design)
    try:
        table = _read(server, setup, setup.reading)
    except InputError as error:
        return replace(setup, problem=str(error))
    if target:
        setup = replace(setup, chosen_options=TaskOptions(target))
    elif before.task and set(before.task.table.frame) == set(table.frame):
        old = before.task.options
        roles = TaskOptions(old.target, drop=old.drop, positive=old.positive, group=old.group, time=old.time)
        remark = f"It has the same columns as {before.name}, so it has the same target and columns left out."
        setup = replace(setup, chosen_options=roles, remarks=(remark,) if old.drop else ())
    return setup.with_table(table)


def read_as_before(server: Server, name: str, content: bytes, old: Study) -> Setup:
    """A new file with a study's whole set-up. Its remarks say what no longer applies."""
    design = replace(old.design, scores_only=False)
    setup = Setup(name, content, chosen_design=design, design=design)
    table, reading, lost = same_setup.read_as_before(old.task.table, partial(_read, server, setup))
    options, lost_options = same_setup.options_as_before(old.task, table)
    setup = replace(setup, reading=reading, chosen_options=options, remarks=(*lost, *lost_options)).with_table(table)
    if setup.task is None:
        return setup
    try:
        inherited, lost = same_setup.study_as_before(old, setup.task)
    except InputError as error:
        return replace(setup, remarks=(*setup.remarks, str(error)))
    return replace(setup, inherited=inherited, remarks=(*setup.remarks, *lost))


def read_again(server: Server, setup: Setup, **changes: Any) -> Setup:
    """The same file, with these fields of `ReadOptions` changed."""
    setup = replace(setup, reading=replace(setup.reading, **changes), remarks=())
    if "sheet" in changes and (setup.reading.drop_rows or setup.reading.keep_rows):
        remark = "The rows that you left out or kept were those of the other sheet, so they are not marked here."
        setup = replace(setup, reading=replace(setup.reading, drop_rows=(), keep_rows=()), remarks=(remark,))
    names_may_change = changes.keys() - carrying.corrections_by_column(setup.reading).keys()
    try:
        if names_may_change and carrying.corrected_columns(setup.reading):  # the reader refuses unknown names
            bare = _read(server, setup, carrying.reading_for(setup.reading, ()))
            renames = carrying.renames_between(setup.table, bare) if setup.table else {}
            reading = carrying.reading_for(carrying.renamed_reading(setup.reading, renames), bare.frame)
        else:
            reading = carrying.reading_for(setup.reading, setup.table.frame if setup.table else ())
        return setup.with_table(_read(server, setup, reading))
    except InputError as error:
        return replace(setup, table=None, task=None, problem=str(error))


def read_study(server: Server, content: bytes) -> Study:
    """A saved study."""
    server.quotas.check_study(content)
    with server.quotas.reading():
        study = open_study(content, server.hosting.study_bytes)
    server.hosting.check_table(study.task.table)
    return study


def _read(server: Server, setup: Setup, reading: ReadOptions) -> Table:
    with server.quotas.reading():
        table = read_table(setup.content, reading, name=setup.name)
    server.hosting.check_table(table)
    return table
