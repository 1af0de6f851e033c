"""The report: one HTML file that needs nothing else."""

from collections.abc import Sequence
from datetime import date

import jinja2
import pandas as pd

from ensemble_core.analysis.cutoff import cost_reading, tally
from ensemble_core.analysis.guessing import signal
from ensemble_core.analysis.verdict import verdict
from ensemble_core.engine.study import Study
from ensemble_core.export.contents import charts_of, contents
from ensemble_core.export.first_page import first_page, flagging
from ensemble_core.export.sheets import for_people, number_format
from ensemble_core.export.spreadsheets import to_excel
from ensemble_core.methods.labels import setting_in_words
from ensemble_core.methods.spec import Method
from ensemble_core.model.choice import chosen_method
from ensemble_core.views import standalone
from ensemble_core.views.view import new_memo
from ensemble_core.wording import count, listed, number

_MOST_NAMED = 40


def html_report(study: Study) -> bytes:
    """One page for a manager, and then the verdict and the catalog's report views, as the decision sets them."""
    task = study.task
    remember = new_memo()
    return render(
        "template.html",
        title=study.name or f"Predicting “{task.options.target}”",
        target=task.options.target,
        source=task.table.name,
        rows=count(len(task.y), "row"),
        first=first_page(study, remember),
        metric=study.chosen_metric,
        method=chosen_method(study),
        left_out=_left_out(study),
        sections=contents(study, remember),
        data=_data(study),
        notices=[notice.message for notice in (*task.table.notices, *task.notices)],
        procedure=procedure(study),
        methods=_methods(study),
    )


def render(template: str, **values: object) -> bytes:
    """One of this folder's templates, which can `draw` a chart. All text is escaped."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("ensemble_core.export", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shared = {"draw": standalone.as_html, "library": standalone.library(), "today": _today()}
    return pages.get_template(template).render(**shared, **values).encode()


def _today() -> str:
    return f"{date.today():%d %B %Y}".lstrip("0")


def workbook(study: Study) -> bytes:
    """The verdict, and the numbers behind each of the report's charts."""
    found = verdict(study, study.chosen_metric)
    words = [found.headline, *found.sentences, *found.doubts] if found else []
    words += [*_left_out(study), *_decision(study)]
    about = pd.DataFrame({study.title: [*words, _data(study), procedure(study)]})
    tables = {id.replace("_", " "): for_people(study, chart.table) for id, chart in charts_of(study).items()}
    formats = {name: [number_format(column) for _, column in table.items()] for name, table in tables.items()}
    return to_excel({"verdict": about} | tables | {"methods": _methods(study)}, formats)


def procedure(study: Study) -> str:
    """How the scores were measured, in words."""
    task = study.task
    design = study.design
    how = "at random, with the classes in equal proportions" if task.classes else "at random"
    if study.splits.ordered:
        how = f"in the order of “{task.time}”, each predicted from earlier rows only"
    elif task.group:
        how = f"at random, with all rows of one “{task.group}” kept together"
    repeats = f" This was repeated {design.repeats} times with new folds." if design.repeats > 1 else ""
    weights = " Classes were weighted equally in training." if task.options.balance else ""
    scale = " The target was learned on a log scale, and scored in its own units." if task.options.log_target else ""
    versions = ", ".join(f"{name} {version}" for name, version in study.versions.items())
    return (
        f"The rows were split into {design.folds} folds {how}. Each method was scored on each fold after learning "
        f"without it (cross-validation), and blanks, scales and categories were handled anew each time.{repeats}"
        f"{weights}{scale} Intervals allow for the overlap between training sets (Nadeau and Bengio's correction), "
        f"and tests also for the number of pairs compared (Holm's). The seed was {design.seed}. "
        f"Versions: {versions}."
    )


def _decision(study: Study) -> list[str]:
    """What the workbook's sheets were made for."""
    decision = study.decision
    method = chosen_method(study)
    lines = [
        f"The methods are ranked by {study.chosen_metric.label}. "
        f"The sheets on mistakes and drivers are for {method.label}."
    ]
    if decision.cutoff is not None:
        lines.append("The sheets confusion and classes use the chosen cut-off. The leaderboard uses none.")
    if study.task.positive is not None and signal(study):
        lines.append(flagging(study, method))
    if decision.costs:
        lines.append(cost_reading(study, tally(study, method, decision.cutoff), decision.costs))
    return lines


def _left_out(study: Study) -> list[str]:
    unfinished = [method.label for method in study.methods if method not in (*study.scored, *study.failed)]
    lines = [f"{method.label} failed. {reason}" for method, reason in study.failed.items()]
    if unfinished:
        lines.append(f"Not finished, and so left out: {listed(unfinished, _MOST_NAMED)}.")
    return lines


def _data(study: Study) -> str:
    task = study.task
    classes = listed((f"“{label}” ({count(rows, 'row')})" for label, rows in task.class_counts.items()), _MOST_NAMED)
    values = f"one of {classes}" if classes else f"a number from {number(task.y.min())} to {number(task.y.max())}"
    return (
        f"{task.table.describe_reading()} The target “{task.options.target}” is {values}. "
        f"It was predicted from {listed((f'“{name}”' for name in task.used), _MOST_NAMED)}."
    )


def _methods(study: Study) -> pd.DataFrame:
    rows = [(method.label, method.spec.summary, _settings(method, study.task.classes)) for method in study.scored]
    return pd.DataFrame(rows, columns=["Method", "How it works", "Settings"])


def _settings(method: Method, classes: Sequence[str]) -> str:
    settings = [f"{each.label}: {setting_in_words(each, method.value(each.name), classes)}." for each in method.offered]
    if method.spec.role == "combiner":
        settings.append(f"It combines {listed((base.label for base in method.bases), _MOST_NAMED)}.")
    return " ".join(settings)
