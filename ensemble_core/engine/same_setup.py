"""A study's set-up, carried over to a new file. Each step also says what no longer applies."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ensemble_core.data import carrying
from ensemble_core.data.carrying import Lost
from ensemble_core.data.table import ReadOptions, Table
from ensemble_core.data.task import Task, TaskOptions
from ensemble_core.engine.selection import design_for
from ensemble_core.engine.study import Study, new_study
from ensemble_core.errors import InputError
from ensemble_core.wording import listed, quote, quoted

Reader = Callable[[ReadOptions], Table]
"""Reads the new file with these corrections."""


def read_as_before(old: Table, read: Reader) -> tuple[Table, ReadOptions, Lost]:
    """The new table, and the corrections that it was read with."""
    table, layout = _find_layout(old, read)
    by_column = carrying.renamed_reading(old.reading, carrying.respellings(old, table))
    corrections = _conventions(old, table)
    corrections.update(carrying.corrections_by_column(carrying.reading_for(by_column, table.frame)))
    reading = replace(layout, **corrections)
    lost = []
    if absent := [name for name in carrying.corrected_columns(by_column) if name not in table.frame]:
        lost.append(f"You corrected how to read {quoted(absent)}, not found here.")
    if old.reading.drop_rows or old.reading.keep_rows:
        lost.append("The rows that you left out or kept were those of the other file, so they are not marked here.")
    if old.reading.sheet and table.reading.sheet not in (None, old.reading.sheet):
        lost.append(f"The sheet {table.reading.sheet!r} was read in place of {old.reading.sheet!r}.")
    return (table if reading == layout else read(reading)), reading, lost


def options_as_before(old: Task, table: Table) -> tuple[TaskOptions, Lost]:
    """The same target, columns and folds. A column that the old table lacked is left out: it may give the answer."""
    renames = carrying.respellings(old.table, table)
    positive = None if old.positive is None else old.classes[old.positive]
    chosen = replace(old.options, kind=old.kind, positive=positive, group=old.group, time=old.time)
    options, lost = carrying.options_for(carrying.renamed_options(chosen, renames), table)
    if absent := [name for name in old.used if renames.get(name, name) not in table.frame]:
        lost.append(f"The study learned from {quoted(absent)}, not found here.")
    known = {options.target, *(renames.get(name, name) for name in old.table.frame)}
    added = [name for name in table.frame if name not in known]
    if added and len(added) < len(table.frame.columns) - 1:
        lost.append(f"Left out {quoted(added)}, which the study's file did not have.")
        options = replace(options, drop=(*options.drop, *added))
    return options, lost


def study_as_before(old: Study, task: Task) -> tuple[Study, Lost]:
    """A study that is yet to run, with the same methods, settings and decision."""
    design = design_for(old.design, task)
    study = new_study(task, design).with_decision_of(old)
    lost = []
    if unsuited := [method.label for method in old.methods[1:] if method.id not in {m.id for m in study.methods}]:
        lost.append(f"Set aside, since this target does not suit them: {listed(unsuited)}.")
    if task.time and not old.task.time:
        lost.append(f"The folds now follow the time in {quote(task.time)}.")
    if task.group and not old.task.group:
        lost.append(f"Rows are now kept together by {quote(task.group)}.")
    if added := [name for name in task.classes if old.task.classes and name not in old.task.classes]:
        lost.append(f"The target has new classes: {quoted(added)}.")
    chosen = {"method": "method", "metric": "metric", "cutoff": "cut-off", "costs": "costs"}
    if gone := [word for name, word in chosen.items() if getattr(study.decision, name) != getattr(old.decision, name)]:
        lost.append(f"Your choice of {listed(gone)} does not apply here.")
    return study, lost


def _find_layout(old: Table, read: Reader) -> tuple[Table, ReadOptions]:
    """The reading that finds most of the old columns. The old layout comes last, since files of a kind still vary."""
    was = old.reading
    free = ReadOptions(missing=was.missing, keep_notes=was.keep_notes)
    same_sheet = replace(free, sheet=was.sheet)
    same_layout = replace(same_sheet, header_row=was.header_row, separator=was.separator)
    wanted = {name.casefold() for name in old.frame}
    found: list[tuple[int, Table, ReadOptions]] = []
    tried: list[ReadOptions] = []
    for reading in (same_sheet, free, same_layout, replace(same_layout, encoding=was.encoding)):
        if reading not in tried and not any(count == len(wanted) for count, _, _ in found):
            tried.append(reading)
            with suppress(InputError):
                table = read(reading)
                found.append((len(wanted & {name.casefold() for name in table.frame}), table, reading))
    if not found:
        return read(free), free  # which says why it cannot be read
    return max(found, key=lambda each: each[0])[1:]


def _conventions(old: Table, new: Table) -> dict[str, Any]:
    """What settles the cells that can be read in two ways: only what was sure then, for a file of the same make."""
    was = old.reading
    if (old.format, was.separator) != (new.format, new.reading.separator):
        return {}
    doubted = {notice.kind for notice in old.notices if notice.doubt}
    settled: dict[str, Any] = {}
    if "decimal" not in doubted and {column.decimal for column in old.columns} - {None} == {was.decimal}:
        settled["decimal"] = was.decimal
    if "dates" not in doubted and {column.day_first for column in old.columns} - {None} == {was.day_first}:
        settled["day_first"] = was.day_first
    if was.encoding and all(_is_code_page(table.reading.encoding) for table in (old, new)):
        settled["encoding"] = was.encoding
    return settled


def _is_code_page(encoding: str | None) -> bool:
    """Unlike Unicode, one code page cannot be told from another for sure."""
    return encoding is not None and not encoding.lower().startswith(("utf", "ascii"))
