"""A short Python script that repeats a study. Whatever the user wrote enters it through `repr` alone."""

from dataclasses import fields, replace
from typing import Any

from ensemble_core.data.table import ReadOptions, Table
from ensemble_core.data.task import TaskOptions
from ensemble_core.engine.study import Design, Study
from ensemble_core.engine.widening import repeatable_design
from ensemble_core.metrics import Metric

_SCRIPT = '''"""Repeats a study of Ensemble Lab. Put it and the data file in Ensemble Lab's folder, and there run:

    python start.py THIS_SCRIPT.py [DATA_FILE]

If Ensemble Lab was installed with pip, run `python THIS_SCRIPT.py [DATA_FILE]` from any folder.
"""

import sys

try:
    from ensemble_core import ReadOptions, compare
except ModuleNotFoundError as error:
    sys.exit(f"This Python lacks {{error.name}}. {{__doc__}}")

# The numbers are the same with the same file and these versions:
# {versions!r}
results = compare(
    sys.argv[1] if len(sys.argv) > 1 else {name!r},
{arguments})
print(results.leaderboard({metric!r}).to_string())
'''


def python_script(study: Study, metric: Metric) -> str:
    options = study.task.options
    table = study.task.table
    design = repeatable_design(study)
    values = {"target": options.target, "methods": design.methods, "folds": design.folds, "seed": design.seed}
    values |= _changed(design, Design()) | _changed(options, TaskOptions(options.target))
    written = {"task" if name == "kind" else name: repr(value) for name, value in values.items()}
    written["reading"] = f"ReadOptions({', '.join(f'{name}={value!r}' for name, value in _reading(table).items())})"
    arguments = "".join(f"    {name}={value},\n" for name, value in written.items())
    name = table.name or "table.csv"
    return _SCRIPT.format(versions=study.versions, name=name, arguments=arguments, metric=metric.name)


def _changed(chosen: Any, usual: Any) -> dict[str, Any]:
    values = {field.name: getattr(chosen, field.name) for field in fields(chosen)}
    return {name: value for name, value in values.items() if value != getattr(usual, name)}


def _reading(table: Table) -> dict[str, Any]:
    """A choice that was worked out column by column must not be forced on them all."""
    reading = table.reading
    if any(column.decimal not in (None, reading.decimal) for column in table.columns):
        reading = replace(reading, decimal=None)
    if any(column.day_first not in (None, reading.day_first) for column in table.columns):
        reading = replace(reading, day_first=None)
    return _changed(reading, ReadOptions())
