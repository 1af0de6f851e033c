"""A chart's table as a sheet for people: words in place of ids, and no more digits than mean something."""

import math
import re

import numpy as np
import pandas as pd

from ensemble_core.analysis.columns import rounded
from ensemble_core.engine.study import Study
from ensemble_core.metrics import METRICS

_DIGITS = 6
_SHOWN_DIGITS = 3
"""Of a column's typical value. A cell holds more than it shows."""
_TITLES = {name: metric.label for name, metric in METRICS.items()} | {
    "low": "Likely from",
    "high": "Likely to",
    "base": "Built on",
    "mean": "Gain",
    "cutoff": "Cut-off",
    "held_out": "Score on unseen rows",
    "training": "Score on training rows",
    "out_of_bag": "Out-of-bag score",
    "fit_seconds": "Seconds to fit",
    "of_the_class": "Rows of the class reached",
    "said": "Chance that it gave",
    "happened": "How often it happened",
    "importance": "Loss when shuffled",
    "groups": "Where it is",
    "fault": "Kind of mistake",
    "made": "Mistakes",
    "possible": "Out of",
    "made_elsewhere": "Mistakes elsewhere",
    "possible_elsewhere": "Out of, elsewhere",
    "clear": "More than luck",
}
_FAULTS = {"misses": "Missed", "false_alarms": "False alarm", "wrong": "Wrong class", "large_misses": "Large miss"}
_METHOD_COLUMNS = ("method", "base")


def for_people(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    labels = {method.id: method.label for method in study.methods}
    table = table.drop(columns="label") if {"method", "label"} <= set(table) else table.copy()
    for name, column in table.items():
        if name in _METHOD_COLUMNS:
            table[name] = column.map(lambda id: labels.get(id, id))
        elif name == "fault":
            table[name] = column.map(_FAULTS)
        elif column.dtype.kind == "f":
            table[name] = [rounded(value, _DIGITS) for value in column.tolist()]
    return table.rename(columns=_title)


def number_format(column: pd.Series) -> str | None:
    """Excel's, with the same decimals down a column of fractions."""
    if column.dtype.kind != "f":
        return None
    sizes = column[np.isfinite(column)].abs()
    if (sizes % 1 == 0).all():
        return "#,##0"
    decimals = _SHOWN_DIGITS - 1 - math.floor(math.log10(sizes[sizes > 0].median()))
    return "#,##0." + "0" * max(decimals, 1)


def _title(name: str) -> str:
    """A title with a space in it is words already, and may quote the user's."""
    if name in _TITLES:
        return _TITLES[name]
    if " " not in name:
        name = re.sub(r"_low$", ", likely from", name)
        name = re.sub(r"_high$", ", likely to", name).replace("_", " ")
    return name[:1].upper() + name[1:]
