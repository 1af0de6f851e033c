"""The report: one HTML file that needs nothing else."""

from datetime import date

import jinja2
import pandas as pd

from ensemble_core.analysis.cutoff import USUAL_CUTOFF, cost_reading, in_rows, tally
from ensemble_core.analysis.drivers import drivers
from ensemble_core.analysis.verdict import verdict
from ensemble_core.engine.study import Study
from ensemble_core.export.contents import charts_of, contents
from ensemble_core.export.spreadsheets import to_excel
from ensemble_core.methods.spec import Method
from ensemble_core.model.choice import chosen_method
from ensemble_core.views import standalone
from ensemble_core.wording import listed, number

_MOST_NAMED = 40


def html_report(study: Study) -> bytes:
    task, found = study.task, verdict(study, study.chosen_metric)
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
    words += [*_left_out(study), f"The sheets on mistakes and drivers are for {chosen_method(study).label}."]
    about = pd.DataFrame({"About this study": [*words, _data(study), procedure(study)]})
    tables = {name: chart.table for name, chart in charts_of(study).items()}
    return to_excel({"verdict": about} | tables | {"methods": _methods(study)})


def procedure(study: Study) -> str:
    task, design = study.task, study.design
    how = "at random" + ", with the classes in equal proportions" * bool(task.classes)
    if study.splits.ordered:
        how = f"in the order of “{task.time}”, each predicted from earlier rows only"
    elif task.group:
        how = f"at random, with all rows of one “{task.group}” kept together"
    repeats = f" This was repeated {design.repeats} times with new folds." * (design.repeats > 1)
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
    method, cutoff, lines = chosen_method(study), study.decision.cutoff, []
    if study.task.positive is not None:
        counts, usual = tally(study, method, cutoff), USUAL_CUTOFF if cutoff is None else cutoff
        lines.append(
            f"With {method.label} and {'a' if cutoff is None else 'the chosen'} cut-off of {usual:g} on its "
            f"probability, you would {in_rows(study, counts.at(usual))}."
        )
        if cutoff is None and (wider := counts.reaching(0.75)) < usual:
            lines.append(f"At {wider:g}, you would {in_rows(study, counts.at(wider))}.")
        if study.decision.costs:
            lines.append(cost_reading(study, counts, study.decision.costs))
    if clear := [f"“{d.column}”" for d in drivers(study, method, study.chosen_metric) if d.loss.low > 0][:3]:
        lines.append(f"{method.label} relies most clearly on {listed(clear)}.")
    return lines


def _left_out(study: Study) -> list[str]:
    unfinished = [method.label for method in study.methods if method not in (*study.scored, *study.failed)]
    lines = [f"{method.label} failed. {reason}" for method, reason in study.failed.items()]
    return lines + [f"Not finished, and so left out: {listed(unfinished, _MOST_NAMED)}."] * bool(unfinished)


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
    bases = [f"over {listed((b.label for b in method.bases), _MOST_NAMED)}"] * (method.spec.role == "combiner")
    return ", ".join([*settings, *bases])
