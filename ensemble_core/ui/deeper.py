"""The views that need more fits, or more than a chart."""

import pandas as pd
import streamlit as st

from ensemble_core.analysis.bias_variance import by_rows_fits, fitted_repeats, repeat_fits
from ensemble_core.analysis.boosting_rounds import with_rounds
from ensemble_core.analysis.complexity import complexity_fits, variable_settings
from ensemble_core.analysis.label_noise import noise_fits, one_of_each_idea
from ensemble_core.analysis.trials import has_wood_terms, plan_trials, trial_fits
from ensemble_core.charts import boosting_rounds, complexity, label_noise, trials
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.ui import state, widgets
from ensemble_core.ui.text import callout, grid, heading, note
from ensemble_core.wording import number

_MOST_REPEATS = 9
_COLUMNS_SHOWN = 10
_TOO_FEW_ROWS = "This view trains models on several separate pieces of the table, and there are too few rows for that."
_CHOOSE = "Choose a method above."


def _contrasting(study: Study, key: str) -> tuple[Method, ...]:
    """By default, the best of each kind of method. Combiners need many fits, so they are left to be chosen."""
    methods = [method for method in widgets.ranked(study) if method.spec.curves]
    usual = one_of_each_idea([method for method in methods if method.spec.role != "combiner"])
    return widgets.pick_methods(key, methods, usual[:4])


def offer_tighter_figures(study: Study) -> None:
    done = [repeats for method in study.scored if (repeats := fitted_repeats(study, method))]
    if not done or study.splits.ordered:
        return
    repeats = min(done) + 2
    if repeats <= min(_MOST_REPEATS, state.workspace().server.hosting.repeats):
        heading("Too rough?", f"Dealing the rows {repeats} times in all narrows the intervals somewhat.")
        widgets.on_request(study, repeat_fits(study, repeats), "Tighten the figures")


def terms_by_rows(study: Study) -> None:
    methods = _contrasting(study, "terms_by_rows")
    if not state.computed(_has_several_sizes, study):
        callout(_TOO_FEW_ROWS)
    elif widgets.on_request(study, state.computed(by_rows_fits, study, methods), "Fit on fewer rows"):
        widgets.chart(trials.by_rows_chart, study, methods, otherwise=_CHOOSE)


def _has_several_sizes(study: Study) -> bool:
    return len(study.splits.shares()) > 1


def terms_by_members(study: Study) -> None:
    ensembles = [method for method in widgets.ranked(study) if has_wood_terms(study, method)]
    if not ensembles:
        widgets.dead_end(
            "This needs a plain vote or average of members, such as bagging or a forest.", "methods", "Add one"
        )
    method = widgets.pick_method("terms_ensemble", ensembles, label="Ensemble")
    if not (planned := state.computed(plan_trials, study)):
        callout(_TOO_FEW_ROWS)
    elif widgets.on_request(study, trial_fits(study, method, planned), "Fit and keep the members"):
        widgets.chart(trials.wood_chart, study, method, planned)


def helpful_variance(study: Study) -> None:
    methods = _contrasting(study, "terms_of_domingos")
    if not (planned := state.computed(plan_trials, study)):
        callout(_TOO_FEW_ROWS)
    elif widgets.on_request(
        study, [f for m in methods for f in trial_fits(study, m, planned)], "Fit on separate pieces"
    ):
        widgets.chart(trials.domingos_chart, study, methods, planned, otherwise=_CHOOSE)


def one_setting(study: Study, metric: Metric) -> None:
    methods = [method for method in widgets.ranked(study) if variable_settings(method)]
    if not methods:
        widgets.dead_end("None of these methods has a setting to vary. A decision tree has.", "methods", "Add one")
    with st.container(horizontal=True):
        method = widgets.pick_method("varied_method", methods)
        settings = variable_settings(method)
        keywords = state.kept("varied_setting", next(iter(settings)), settings)
        name = st.selectbox("Setting", list(settings), format_func=lambda n: settings[n].label, width=260, **keywords)
    note(settings[name].help)
    if widgets.on_request(study, state.computed(complexity_fits, study, method, name), "Try each value"):
        undefined = f"{metric.label} is undefined here. Choose another metric."
        widgets.chart(complexity.complexity_chart, study, method, name, metric, otherwise=undefined)
        widgets.chart(complexity.trade_off_chart, study, method, name)


def wrong_labels(study: Study, metric: Metric) -> None:
    methods = _contrasting(study, "noisy_methods")
    if widgets.on_request(study, [fit for m in methods for fit in noise_fits(study, m)], "Fit with wrong labels"):
        otherwise = f"{metric.label} is undefined here. Choose another metric." if methods else _CHOOSE
        widgets.chart(label_noise.noise_chart, study, methods, metric, otherwise=otherwise)


def pick_boosted(study: Study) -> Method:
    boosted = state.computed(with_rounds, study)
    if not boosted:
        widgets.dead_end("This needs AdaBoost, which gives each row a weight in each round.", "methods", "Add it")
    return widgets.pick_method("boosted", boosted)


def hard_rows(study: Study) -> None:
    chart = state.computed(boosting_rounds.heavy_rows_chart, study, pick_boosted(study))
    widgets.show(chart)
    shown = chart.table.iloc[: boosting_rounds.ROWS_DRAWN, :_COLUMNS_SHOWN]
    grid(
        list(shown), [[str(row), number(weight), *map(_cell, cells)] for row, weight, *cells in shown.to_numpy(object)]
    )
    note("Rows are counted from the first row of data. The download has every column of the heaviest rows.")


def _cell(value: object) -> str:
    return "" if pd.isna(value) else f"{value:.10g}" if isinstance(value, float) else str(value)[:60]
