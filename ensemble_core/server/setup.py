"""The choices on the Data and Methods pages. Each change gives a new `Setup`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ensemble_core.data import carrying
from ensemble_core.data.prepare import make_task, suggest_target
from ensemble_core.data.table import ReadOptions, Table
from ensemble_core.data.task import Task, TaskOptions
from ensemble_core.engine.selection import design_for, preset_of
from ensemble_core.engine.study import Design, Study, new_study
from ensemble_core.errors import InputError
from ensemble_core.methods.catalog import expand
from ensemble_core.wording import quoted


@dataclass(frozen=True, eq=False)
class Setup:
    """A file, the choices about it, and as much as could be made of them."""

    name: str = ""
    content: bytes = b""
    """Empty for a reopened study, which has the table but not its file."""
    reading: ReadOptions = ReadOptions()
    table: Table | None = None
    chosen_options: TaskOptions | None = None
    """All that the user chose, even about columns that this reading of the file lacks."""
    options: TaskOptions | None = None
    """As much of that as applies to the table."""
    task: Task | None = None
    problem: str = ""
    """Why there is no table, or no task."""
    remarks: tuple[str, ...] = ()
    """What the last change did to earlier choices."""
    chosen_design: Design = Design()
    """All that the user chose, even methods that cannot predict this target and the settings of unticked ones."""
    design: Design = Design()
    """As much of that as applies to the task."""
    inherited: Study | None = None
    """For a set-up that was carried over from another file: a study of this table that holds the decision."""

    @classmethod
    def of(cls, study: Study) -> Setup:
        """The choices that a study was made with."""
        task = study.task
        return cls(
            name=task.table.name,
            table=task.table,
            chosen_options=task.options,
            options=task.options,
            task=task,
            chosen_design=study.design,
            design=study.design,
        )

    @cached_property
    def wanted(self) -> Study | None:
        """The study that these choices describe, without results; None if they describe none."""
        try:
            return new_study(self.task, self.design) if self.task else None
        except InputError:
            return None

    @cached_property
    def nbytes(self) -> int:
        table = 0 if self.table is None else int(self.table.frame.memory_usage(deep=True).sum())
        return len(self.content) + table + (self.task.x.nbytes if self.task else 0)

    @property
    def unsuited(self) -> tuple[str, ...]:
        """The ids of chosen methods that cannot predict this target."""
        return tuple(id for id in self.chosen_design.methods if id not in self.design.methods)

    def with_table(self, table: Table) -> Setup:
        """The same choices, as far as they go, about a table that has just been read."""
        renames = carrying.renames_between(self.table, table) if self.table else {}
        chosen = carrying.renamed_options(self.chosen_options or TaskOptions(suggest_target(table)), renames)
        options, lost = carrying.options_for(chosen, table)
        reading = carrying.renamed_reading(self.reading, renames)
        if absent := [name for name in carrying.corrected_columns(reading) if name not in table.frame]:
            lost.append(f"You corrected how to read {quoted(absent)}, not found here.")
        changed = replace(self, reading=reading, table=table, chosen_options=chosen, options=options)
        return replace(changed, remarks=(*self.remarks, *lost))._with_task()

    def with_options(self, **changes: Any) -> Setup:
        """With these fields of `TaskOptions` changed. A column that is left out stays so while it is absent."""
        assert self.table and self.options and self.chosen_options
        options, lost = carrying.with_existing_classes(replace(self.options, **changes), self.table)
        absent = [name for name in self.chosen_options.drop if name not in self.table.frame]
        chosen = replace(options, drop=(*options.drop, *absent))
        return replace(self, chosen_options=chosen, options=options, remarks=tuple(lost))._with_task()

    def with_design(self, **changes: Any) -> Setup:
        """With these fields of `Design` changed. The methods and settings that were set aside stay there."""
        chosen = replace(self.chosen_design, **changes)
        if "methods" in changes:
            chosen = replace(chosen, methods=self._with_those_aside(chosen.methods))
        if "settings" in changes:
            aside = {id: values for id, values in self.chosen_design.settings.items() if id not in self.design.settings}
            chosen = replace(chosen, settings=aside | chosen.settings)
        design = design_for(chosen, self.task) if self.task else chosen
        if self.wanted and changes.keys() == {"settings"} and design.settings != changes["settings"]:
            raise InputError("That setting does not suit this target, so it was not changed.")
        return replace(self, chosen_design=chosen, design=design)

    def _with_those_aside(self, methods: tuple[str, ...]) -> tuple[str, ...]:
        preset = preset_of(methods, self.task) if self.task else None
        aside = expand(preset, regression=False) if preset else self.unsuited
        return tuple(dict.fromkeys((*methods, *aside)))

    def _with_task(self) -> Setup:
        assert self.table and self.options
        try:
            task = make_task(self.table, self.options)
        except InputError as error:
            return replace(self, task=None, problem=str(error))
        return replace(self, task=task, problem="", design=design_for(self.chosen_design, task))
