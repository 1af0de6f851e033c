"""The report: one HTML file that needs nothing else."""

from datetime import date

import jinja2
import pandas as pd

from ensemble_core.analysis.cutoff import USUAL_CUTOFF, cost_reading, in_rows, interest, tally
from ensemble_core.analysis.drivers import drivers, reliance
from ensemble_core.analysis.verdict import verdict
from ensemble_core.engine.study import Study
from ensemble_core.export.contents import charts_of, contents
from ensemble_core.export.spreadsheets import to_excel
from ensemble_core.methods.spec import Method
from ensemble_core.model.choice import chosen_method
from ensemble_core.views import standalone
from ensemble_core.wording import listed, number

_MOST_NAMED = 40
_MOST_OF_THE_CLASS = 0.75
"""Without a chosen cut-off, the report also says what it takes to reach this share of the class."""


def html_report(study: Study) -> bytes:
    """The verdict and the catalog's report views, as the study's decision sets them."""
    task = study.task
    found = verdict(study, study.chosen_metric)
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("ensemble_core.export", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = pages.get_template("template.html").render(
        target=task.options.target,
        source=task.table.name,
        rows=f"{len(task.y):,}",
        today=date.today().isoformat(),
        verdict=found,
        metric=study.chosen_metric,
        method=chosen_method(study),
        in_practice=_in_practice(study) if found and found.beats_baseline else [],
        left_out=_left_out(study),
        sections=contents(study),
        draw=standalone.as_html,
        library=standalone.library(),
        data=_data(study),
        notices=[notice.message for notice in (*task.table.notices, *task.notices)],
        procedure=procedure(study),
        methods=_methods(study),
    )
    return page.encode()


def workbook(study: Study) -> bytes:
    """The verdict, and the numbers behind each of the report's charts."""
    found = verdict(study, study.chosen_metric)
    words = [found.headline, *found.sentences, *found.doubts] if found else []
    words += [*_left_out(study), *_decision(study)]
    about = pd.DataFrame({"About this study": [*words, _data(study), procedure(study)]})
    tables = {name: chart.table for name, chart in charts_of(study).items()}
    return to_excel({"verdict": about} | tables | {"methods": _methods(study)})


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


def _in_practice(study: Study) -> list[str]:
    lines = [] if study.task.positive is None else _flagging(study)
    method = chosen_method(study)
    return list(filter(None, [*lines, reliance(method, drivers(study, method, study.chosen_metric))]))


def _flagging(study: Study) -> list[str]:
    """What the decision's cut-off, or else the usual one, comes to in rows and in costs."""
    method = chosen_method(study)
    chosen = study.decision.cutoff
    cutoff = USUAL_CUTOFF if chosen is None else chosen
    counts = tally(study, method, chosen)
    lines = [
        f"With {method.label} and {'a' if chosen is None else 'the chosen'} cut-off of {cutoff:g} on its "
        f"probability, you would {in_rows(study, counts.at(cutoff))}."
    ]
    if chosen is None and (wider := counts.reaching(_MOST_OF_THE_CLASS)) < cutoff:
        lines.append(f"At {wider:g}, you would {in_rows(study, counts.at(wider))}.")
    if study.decision.costs:
        lines.append(cost_reading(study, counts, study.decision.costs))
    return lines


def _decision(study: Study) -> list[str]:
    """What the workbook's sheets were made for."""
    decision = study.decision
    lines = [
        f"The methods are ranked by {study.chosen_metric.label}. "
        f"The sheets on mistakes and drivers are for {chosen_method(study).label}."
    ]
    if decision.cutoff is not None:
        lines.append(
            f"The sheets confusion and classes use the chosen cut-off of {decision.cutoff:g}: a row counts as "
            f"“{interest(study)}” from that probability. The leaderboard scores each method's own classes."
        )
    if decision.cutoff is not None or decision.costs:
        lines += _flagging(study)
    return lines


def _left_out(study: Study) -> list[str]:
    unfinished = [method.label for method in study.methods if method not in (*study.scored, *study.failed)]
    lines = [f"{method.label} failed. {reason}" for method, reason in study.failed.items()]
    if unfinished:
        lines.append(f"Not finished, and so left out: {listed(unfinished, _MOST_NAMED)}.")
    return lines


def _data(study: Study) -> str:
    task = study.task
    classes = listed((f"“{label}” ({count:,} rows)" for label, count in task.class_counts.items()), _MOST_NAMED)
    values = f"one of {classes}" if classes else f"a number from {number(task.y.min())} to {number(task.y.max())}"
    return (
        f"{task.table.describe_reading()} The target “{task.options.target}” is {values}. "
        f"It was predicted from {listed((f'“{name}”' for name in task.used), _MOST_NAMED)}."
    )


def _methods(study: Study) -> pd.DataFrame:
    rows = [(method.label, method.spec.summary, _settings(method)) for method in study.scored]
    return pd.DataFrame(rows, columns=["Method", "How it works", "Settings"])


def _settings(method: Method) -> str:
    settings = [f"{setting.name}={method.value(setting.name)}" for setting in method.offered]
    if method.spec.role == "combiner":
        settings.append(f"over {listed((base.label for base in method.bases), _MOST_NAMED)}")
    return ", ".join(settings)
