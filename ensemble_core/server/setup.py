"""The choices on the Data and Methods pages. Each change gives a new `Setup`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ensemble_core.data.prepare import make_task, suggest_target
from ensemble_core.data.table import ReadOptions, Table
from ensemble_core.data.task import Task, TaskKind, TaskOptions
from ensemble_core.engine.study import Design, Study, new_study
from ensemble_core.errors import InputError
from ensemble_core.methods.catalog import expand


@dataclass(frozen=True, eq=False)
class Setup:
    """A file, the choices about it, and as much as could be made of them."""

    name: str = ""
    content: bytes = b""
    """Empty for a reopened study, which has the table but not its file."""
    reading: ReadOptions = ReadOptions()
    table: Table | None = None
    options: TaskOptions | None = None
    task: Task | None = None
    problem: str = ""
    """Why there is no table, or no task."""
    design: Design = Design()
    kind: TaskKind | None = None
    """The kind of task that the design was chosen for."""

    @classmethod
    def of(cls, study: Study) -> "Setup":
        """The choices that a study was made with."""
        task = study.task
        return cls(
            task.table.name, table=task.table, options=task.options, task=task, design=study.design, kind=task.kind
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

    def with_table(self, table: Table) -> "Setup":
        """The same choices, about a table that has just been read."""
        options = self.options
        if options is None or not {options.target, *options.drop, *options.keep} <= set(table.frame):
            options = TaskOptions(suggest_target(table))
        return replace(self, table=table, options=options)._with_task()

    def with_options(self, **changes: Any) -> "Setup":
        """With these fields of `TaskOptions` changed."""
        assert self.options
        return replace(self, options=replace(self.options, **changes))._with_task()

    def with_design(self, **changes: Any) -> "Setup":
        """With these fields of `Design` changed."""
        design = replace(self.design, **changes)
        settings = {id: values for id, values in design.settings.items() if id in design.methods}
        return replace(self, design=replace(design, settings=settings))

    def _with_task(self) -> "Setup":
        assert self.table and self.options
        try:
            task = make_task(self.table, self.options)
        except InputError as error:
            return replace(self, task=None, problem=str(error))
        design = self.design
        if self.kind != task.kind:
            design = replace(design, methods=expand("standard", not task.classes), settings={})
        design = replace(design, repeats=1) if task.time else design
        return replace(self, task=task, problem="", design=design, kind=task.kind)
