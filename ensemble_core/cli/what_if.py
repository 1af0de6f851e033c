"""The `what-if` command."""

import json
from argparse import Namespace

import numpy as np

from ensemble_core.analysis.payoff import class_to_find
from ensemble_core.cli import text
from ensemble_core.cli.predicting import decided_study, finishing
from ensemble_core.cli.streams import say, write
from ensemble_core.errors import InputError
from ensemble_core.export.case import describe_case
from ensemble_core.model.cases import read_case, starting_values
from ensemble_core.model.choice import method_to_use
from ensemble_core.model.explainer import preparing
from ensemble_core.model.new_rows import Schema
from ensemble_core.model.reasons import signed
from ensemble_core.model.training import final_fit
from ensemble_core.model.what_if import WhatIf, trying

_CURVE_POINTS = 8
"""Enough to see a curve's shape in a line or two."""


def what_if(args: Namespace) -> None:
    study = decided_study(args)
    task = study.task
    about = None if args.about is None else class_to_find(task, args.about)
    changes = dict(_change(setting, task.used) for setting in args.set)
    case = read_case(Schema.of(task, study.labels), starting_values(task, args.row), changes)
    with finishing(args) as finish:
        model = finish(final_fit(study, method_to_use(study, args.method)))
        explainer = finish(preparing(task, model))
        found = finish(trying(task, model, explainer, case, study.decision.cutoff, args.coverage, about))
    if args.json:
        write(json.dumps(describe_case(found), indent=2, allow_nan=False) + "\n")
    else:
        say(_in_words(found))


def _in_words(found: WhatIf) -> str:
    figures = (f"{label}: {value}{remark and f' ({remark})'}" for label, value, remark in found.figures())
    reasons = [
        (column, value, signed(push, found.is_chance))
        for column, value, push in found.reasons_table().itertuples(index=False)
    ]
    curves = (
        f"{curve.column}: "
        + ", ".join(
            f"{curve.label(point)} gives {found.shown(curve.answers[point])}"
            for point in _some_points(len(curve.values))
        )
        for curve in found.curves
    )
    blocks = (
        "\n".join(figures),
        text.wrap(found.caution),
        text.grid(("Column", "Value", "Push"), reasons),
        "\n".join(text.wrap(curve, "- ") for curve in curves),
    )
    return "\n\n".join(filter(None, blocks))


def _some_points(count: int) -> list[int]:
    """The first, the last, and a few between."""
    return sorted({round(place) for place in np.linspace(0, count - 1, _CURVE_POINTS)})


def _change(setting: str, columns: tuple[str, ...]) -> tuple[str, str]:
    """A column's name may hold an equals sign, and so may a value."""
    named = [column for column in columns if setting.startswith(f"{column}=")]
    column = max(named, key=len, default=setting.partition("=")[0])
    if column == setting:
        raise InputError(f"Write a change as COL=VALUE, such as age=40, not {setting!r}.")
    return column, setting[len(column) + 1 :]
