"""The views that need more fits, or more than a chart."""

from collections.abc import Sequence

import streamlit as st

from ensemble_core.analysis.bias_variance import by_rows_fits, fitted_repeats, repeat_fits
from ensemble_core.analysis.boosting_rounds import with_rounds
from ensemble_core.analysis.complexity import complexity_fits, variable_settings
from ensemble_core.analysis.label_noise import noise_fits, one_of_each_idea
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.ui import state, widgets
from ensemble_core.ui.text import callout, cell_text, grid, heading, note, say
from ensemble_core.views.bias_variance import by_members as trials
from ensemble_core.views.bias_variance.pieces import Trials, has_wood_terms, plan_trials, trial_fits
from ensemble_core.views.learning_curves import boosting as boosting_rounds
from ensemble_core.views.learning_curves import complexity, label_noise

_MOST_REPEATS = 9
_COLUMNS_SHOWN = 10
_TOO_FEW_ROWS = "This view trains models on several separate pieces of the table, and there are too few rows for that."
_UNDEFINED = "This metric is undefined here. Choose another."
_CHOOSE = "Choose a method above."


def _fitted(study: Study, fits: Sequence[Fit], label: str, about: str) -> bool:
    """Until they are, says what the view will show and offers to run them."""
    if not study.has(fits):
        say(about)
    return widgets.on_request(study, fits, label)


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
    if not state.computed(_has_several_sizes, study):
        callout(_TOO_FEW_ROWS)
        return
    methods = _contrasting(study, "terms_by_rows")
    about = "See whether more rows would lower a method's bias, its variance, or neither."
    if _fitted(study, state.computed(by_rows_fits, study, methods), "Fit on fewer rows", about):
        widgets.chart(trials.by_rows_chart, study, methods, otherwise=_CHOOSE)


def _has_several_sizes(study: Study) -> bool:
    return len(study.splits.shares()) > 1


def _need_trials(study: Study) -> Trials:
    planned = state.computed(plan_trials, study)
    if planned is None:
        callout(_TOO_FEW_ROWS)
        st.stop()
    return planned


def pick_ensemble(key: str, ensembles: Sequence[Method]) -> Method:
    """By default a parallel one, such as a forest, where the theory is plainest to see."""
    parallel = next((method for method in ensembles if method.spec.idea == "parallel"), None)
    return widgets.pick_method(key, ensembles, parallel, "Ensemble")


def terms_by_members(study: Study) -> None:
    ensembles = [method for method in widgets.ranked(study) if has_wood_terms(study, method)]
    if not ensembles:
        widgets.dead_end(
            "This needs a plain vote or average of members, such as bagging or a forest.", "methods", "Add one"
        )
    planned, method = _need_trials(study), pick_ensemble("terms_ensemble", ensembles)
    about = "See how much of its members' bias and variance an ensemble cancels as it grows."
    if _fitted(study, trial_fits(study, method, planned), "Fit and keep the members", about):
        widgets.chart(trials.wood_chart, study, method, planned)


def helpful_variance(study: Study) -> None:
    planned, methods = _need_trials(study), _contrasting(study, "terms_of_domingos")
    fits = [fit for method in methods for fit in trial_fits(study, method, planned)]
    about = "Variance spoils right answers, but it also corrects some wrong ones. See how much of each it does."
    if _fitted(study, fits, "Fit on separate pieces", about):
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
    about = "See the scores, the bias and the variance as this setting goes from simple to flexible."
    if _fitted(study, state.computed(complexity_fits, study, method, name), "Try each value", about):
        widgets.chart(complexity.complexity_chart, study, method, name, metric, otherwise=_UNDEFINED)
        widgets.chart(complexity.trade_off_chart, study, method, name)


def wrong_labels(study: Study, metric: Metric) -> None:
    methods = _contrasting(study, "noisy_methods")
    fits = [fit for method in methods for fit in noise_fits(study, method)]
    about = "See how each method scores when some of its training targets are made wrong on purpose."
    if _fitted(study, fits, "Fit with wrong labels", about):
        widgets.chart(label_noise.noise_chart, study, methods, metric, otherwise=_UNDEFINED if methods else _CHOOSE)


def pick_boosted(study: Study) -> Method:
    boosted = state.computed(with_rounds, study)
    if not boosted:
        widgets.dead_end("This needs AdaBoost, which gives each row a weight in each round.", "methods", "Add it")
    return widgets.pick_method("boosted", boosted)


def hard_rows(study: Study) -> None:
    chart = state.computed(boosting_rounds.heavy_rows_chart, study, pick_boosted(study))
    widgets.show(chart)
    shown = chart.table.iloc[: boosting_rounds.ROWS_DRAWN, :_COLUMNS_SHOWN]
    rows = shown.to_numpy(object)
    grid(list(shown), [[str(row), f"{weight:.1f}", *map(cell_text, cells)] for row, weight, *cells in rows])
    note("Rows are counted from the first row of data. The download has every column of the heaviest rows.")
