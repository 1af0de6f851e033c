"""What the report and the workbook hold: the catalog's report views, as the study's decision sets them."""

from contextlib import suppress

from ensemble_core.analysis.guessing import signal
from ensemble_core.engine.study import Study
from ensemble_core.model.choice import chosen_method
from ensemble_core.views.catalog import REPORT, WHAT_TO_EXPECT
from ensemble_core.views.view import Chart, Remember, Unavailable, new_memo


def contents(study: Study, remember: Remember) -> dict[str, dict[str, Chart]]:
    """By heading and then by id. Nothing is fitted: whatever does not apply, or lacks its fits, is left out."""
    method = chosen_method(study)
    only_guesses = method == study.baseline or not signal(study)
    sections: dict[str, dict[str, Chart]] = {}
    for heading, views in REPORT.items():
        if heading == WHAT_TO_EXPECT and only_guesses:
            continue
        for view in (view for view in views if view.suits(study.task)):
            with suppress(Unavailable):
                chart = view(study, {}, remember).chart()
                sections.setdefault(heading.format(method=method.label), {})[view.id] = chart
    return sections


def charts_of(study: Study) -> dict[str, Chart]:
    """The same charts, by id."""
    return {id: chart for charts in contents(study, new_memo()).values() for id, chart in charts.items()}
