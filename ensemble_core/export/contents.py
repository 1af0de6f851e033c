"""What the report and the workbook hold: a study's main charts and tables, in reading order."""

from dataclasses import dataclass

import pandas as pd

from ensemble_core.analysis.calibration import describe_correction
from ensemble_core.analysis.cutoff import USUAL_CUTOFF, tally
from ensemble_core.analysis.diversity import with_voters
from ensemble_core.analysis.drivers import drivers
from ensemble_core.analysis.guessing import signal
from ensemble_core.analysis.scores import leaderboard, ranked
from ensemble_core.engine.study import Study
from ensemble_core.metrics import Metric
from ensemble_core.model.choice import chosen_method
from ensemble_core.views.bias_variance import error as bias_variance
from ensemble_core.views.diversity import pairs as diversity
from ensemble_core.views.learning_curves import curves
from ensemble_core.views.mistakes import classes as mistakes
from ensemble_core.views.mistakes import ranking as probabilities
from ensemble_core.views.mistakes.drivers import directions, importance_chart
from ensemble_core.views.results import leaderboard as results
from ensemble_core.views.style import Chart
from ensemble_core.wording import duration, number

_CURVES = 4


@dataclass(frozen=True, eq=False)
class Exhibit:
    name: str
    """Short enough for a sheet of a workbook."""
    chart: Chart | None
    grid: pd.DataFrame | None = None
    """A few rows of text to print under the chart."""
    remark: str = ""


def contents(study: Study) -> dict[str, list[Exhibit]]:
    """By section. Whatever does not apply, or is not fitted, is left out."""
    metric, method = study.chosen_metric, chosen_method(study)
    best_first = ranked(study, metric)
    leading = list(dict.fromkeys([method, *best_first]))[:_CURVES]
    ensembles = [other for other in best_first if "members" in other.settings][:_CURVES]
    sections = {
        "How the methods compare": [
            Exhibit("leaderboard", results.leaderboard_chart(study, metric), _leaderboard(study, metric)),
            Exhibit("evidence", results.odds_chart(study, metric)),
        ],
        f"What to expect from {method.label}": _mistakes(study) if method != study.baseline and signal(study) else [],
        "What drives the predictions": [
            Exhibit("drivers", importance_chart(study, method, metric), directions(drivers(study, method, metric)))
        ],
        "Why the methods differ": [
            Exhibit("ensemble_gains", results.gain_chart(study, metric)),
            Exhibit("bias_variance", bias_variance.bars_chart(study)),
            Exhibit("learning_curves", curves.rows_chart(study, leading, metric)),
            Exhibit("size_curves", curves.members_chart(study, ensembles, metric)),
            Exhibit("diversity", diversity.teamwork_chart(study) if with_voters(study) else None),
        ],
    }
    return {title: kept for title, exhibits in sections.items() if (kept := [e for e in exhibits if e.chart])}


def charts_of(study: Study) -> dict[str, Chart]:
    return {e.name: e.chart for exhibits in contents(study).values() for e in exhibits if e.chart}


def _leaderboard(study: Study, metric: Metric) -> pd.DataFrame:
    rows = [
        (e.method.label, number(e.score.mean), f"{number(e.score.low)} to {number(e.score.high)}", duration(e.seconds))
        for e in leaderboard(study, metric)
    ]
    return pd.DataFrame(rows, columns=["Method", metric.label, "95% interval", "Time for one fit"])


def _mistakes(study: Study) -> list[Exhibit]:
    task, method, cutoff = study.task, chosen_method(study), study.decision.cutoff
    if not task.classes:
        return [
            Exhibit("predicted_and_actual", mistakes.actual_chart(study, method)),
            Exhibit("residuals", mistakes.residuals_chart(study, method)),
        ]
    own = mistakes.OWN_ANSWERS if cutoff is not None else ""
    confusion = Exhibit("confusion", mistakes.confusion_chart(study, method), remark=own)
    calibration = Exhibit("calibration", probabilities.calibration_chart(study, method))
    if task.positive is None:
        return [confusion, Exhibit("classes", mistakes.classes_chart(study, method)), calibration]
    counts = tally(study, method, cutoff)
    remark = describe_correction(method, counts.correction) if counts.correction.curves else ""
    chart = probabilities.cutoff_chart(study, counts, USUAL_CUTOFF if cutoff is None else cutoff)
    return [
        Exhibit("cutoff", chart, probabilities.cutoff_choices(study, counts, cutoff), remark),
        Exhibit("gains", probabilities.gains_chart(study, method, task.positive)),
        confusion,
        calibration,
    ]
