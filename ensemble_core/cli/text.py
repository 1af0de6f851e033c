"""Results as a terminal shows them."""

import textwrap
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

import pandas as pd

from ensemble_core.analysis.bias_variance import bias_variance
from ensemble_core.analysis.scores import leaderboard
from ensemble_core.analysis.verdict import verdict
from ensemble_core.data.table import Table
from ensemble_core.engine.study import Study
from ensemble_core.methods.catalog import SPECS
from ensemble_core.metrics import Metric
from ensemble_core.model.check import Check
from ensemble_core.views.results.leaderboard_text import OUT_OF_BAG, OUT_OF_BAG_NOTE, leaderboard_text
from ensemble_core.wording import listed, number

_ROLES = {
    "learner": "Learners",
    "ensemble": "Whole ensembles",
    "family": "Families over any method, as in bagging:knn or bagging:adaboost:stump",
    "combiner": "Combiners over the study's learners, or over named methods, as in stacking:knn+random_forest",
}


def methods() -> str:
    blocks = []
    for role, heading in _ROLES.items():
        blocks.append(f"\n{heading}")
        for spec in (spec for spec in SPECS.values() if spec.role == role):
            summary = spec.summary + ("" if spec.regression else " Classes only.")
            settings = ", ".join(f"{setting.name}={setting.default}" for setting in spec.settings)
            blocks.append(wrap(summary, f"  {spec.name:15}"))
            blocks += [wrap(f"Settings: {settings}", " " * 17)] if settings else []
    return "\n".join(blocks).strip()


def table(read: Table, summary: dict[str, Any]) -> str:
    rows = [
        (c["name"], c["kind"], "yes" if c["used"] else "no", f"{c['missing']:,}", _range(c)) for c in summary["columns"]
    ]
    blocks = [wrap(read.describe_reading()), grid(("column", "kind", "used", "missing", "values"), rows)]
    if "task" in summary:
        classes = listed(f"{label} ({count:,})" for label, count in (summary["classes"] or {}).items())
        blocks.append(wrap(f"Task: {summary['task']} of {summary['target']} on {summary['rows']:,} rows. {classes}"))
    return "\n\n".join([*blocks, *(wrap(notice["message"], "- ") for notice in summary["notices"])])


def study(done: Study, metric: Metric) -> str:
    task = done.task
    found = verdict(done, metric)
    entries = leaderboard(done, metric)
    board = leaderboard_text(entries, metric, attrgetter("id"))
    terms = [bias_variance(done, entry.method) for entry in entries]
    if any(terms):
        board["Bias + noise"] = [number(each.bias.mean) if each else "" for each in terms]
        board["Variance"] = [number(each.variance.mean) if each else "" for each in terms]
    notices = [notice for notice in (*task.table.notices, *task.notices) if not (found and notice.doubt)]
    blocks = [
        "\n".join(wrap(notice.message, "- ") for notice in notices),
        grid(list(board), board.to_numpy().tolist()),
        OUT_OF_BAG_NOTE if OUT_OF_BAG in board else "",
        "\n".join(wrap(f"{method.id} failed: {reason}") for method, reason in done.failed.items()),
        "\n".join(map(wrap, (found.headline, *found.sentences, *found.doubts))) if found else "",
    ]
    return "\n\n".join(filter(None, blocks))


def check(found: Check) -> str:
    blocks = ["\n".join(map(wrap, found.text.splitlines()))]
    if len(found.methods) > 1:
        rows = [
            (
                each.method.id,
                number(each.score),
                f"{number(each.expected.low)} to {number(each.expected.high)}",
                {True: "yes", False: "no", None: ""}[each.held_up],
            )
            for each in found.methods
        ]
        blocks.append(grid(("Method", found.metric.label, "Expected", "Held up"), rows))
    return "\n\n".join(blocks)


def segments(weakest: Sequence[str], finding: str, groups: pd.DataFrame) -> str:
    listing = "\n".join(wrap(sentence, "- ") for sentence in weakest)
    return "\n\n".join((listing, wrap(finding), grid(list(groups), groups.to_numpy().tolist())))


def _range(column: dict[str, Any]) -> str:
    if "levels" in column:
        return textwrap.shorten(listed(column["levels"]), 60, placeholder="...")
    return "" if column.get("min") is None else f"{column['min']} to {column['max']}"


def wrap(words: str, lead: str = "") -> str:
    return textwrap.fill(words, 110, initial_indent=lead, subsequent_indent=" " * len(lead))


def grid(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines)
