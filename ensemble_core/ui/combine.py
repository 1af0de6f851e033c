"""The Combine page's controls and views. Each combination is remembered by itself, so one change redoes little."""

import streamlit as st

from ensemble_core.engine.study import Study
from ensemble_core.methods.combiners.families import STACKING
from ensemble_core.methods.combiners.rules import RULES, Rule, Terms
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric, defined_mean
from ensemble_core.ui import offered, state, widgets
from ensemble_core.ui.text import callout, grid, heading, literal, note
from ensemble_core.views.combine import combinations as combination
from ensemble_core.views.combine import rules as charts
from ensemble_core.views.combine.combinations import Members, Trial, Way
from ensemble_core.views.combine.out_of_fold import inner_fits
from ensemble_core.wording import percent

_UNDEFINED = "This metric is undefined for these members. Choose another."


def pick_members(study: Study) -> Members:
    by_id = {method.id: method for method in state.computed(combination.candidates, study)}
    if len(by_id) < 2:
        widgets.dead_end("Combining needs two methods with a score.", "methods", "Add methods")
    keywords = state.kept("combined", [m.id for m in state.computed(combination.usual_members, study)], by_id)
    ticked = st.pills(
        "Members (click to tick or untick)",
        list(by_id),
        selection_mode="multi",
        format_func=lambda id: literal(by_id[id].label),
        **keywords,
    )
    if len(ticked) < 2:
        callout("Tick at least two members.")
        st.stop()
    return tuple(method for id, method in by_id.items() if id in ticked)


def rules_view(study: Study, members: Members, metric: Metric) -> None:
    top, ways = st.container(), combination.ways(study)
    terms = _veto_terms(study, members)
    label = "What each rule does" + ", and the veto's settings" * bool(study.task.classes)
    widgets.panel(label, "rules", lambda: _explain_rules(study, members, terms))
    methods = {way: _method(study, members, way, terms) for way in ways}
    with top:
        trials = tuple(filter(None, (_trial(study, way, method) for way, method in methods.items())))
        growth = state.computed(combination.best_first, study, members, metric)
        oracle = state.computed(combination.oracle, study, members)[:, study.metrics.index(metric)]
        widgets.chart(
            charts.rules_chart, study, trials, growth, float(defined_mean(oracle)), metric, otherwise=_UNDEFINED
        )
        if study.task.classes:
            named = study.task.classes[terms.veto_class]
            note(f"The veto answers “{named}” as soon as {terms.veto_votes} of the {len(members)} members name it.")
    _explain_lessons(study, members)
    heading(
        "Keep one?",
        "It joins the leaderboard and every other page, and can predict new rows. Stacking is charted only for members "
        "that the study has stacked. The more combinations you try, the more the best of them owes to luck.",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _offer(study, methods[_pick_way("combination", "Combination", ways, STACKING)], "Add to the study")


def declining_view(study: Study, members: Members) -> None:
    keywords = state.kept("threshold", round(100 * Terms().threshold))
    share = st.slider(
        "Share of the votes, for Threshold and Clear lead", 5, 100, step=5, format="%d%%", width=380, **keywords
    )
    chart = charts.declining_chart(state.computed(combination.vote_tally, study, members), Terms(threshold=share / 100))
    widgets.show(chart)
    helps = {rule.label: rule.help for rule in RULES.values()}
    grid(
        ["Rule", "Right", "Wrong", "Declined", "Reliability", "How it decides"],
        [(label, *map(percent, shares), helps[label]) for label, *shares in chart.table.to_numpy()],
    )
    note(
        "Rules that may decline cannot join the leaderboard. It scores every method on all the held-out rows, "
        "and a rule that skips the hard ones would win unfairly."
    )


def growth_view(study: Study, members: Members, metric: Metric) -> None:
    growth = state.computed(combination.best_first, study, members, metric)
    widgets.chart(charts.growth_chart, study, growth, metric, otherwise=_UNDEFINED)
    _explain_lessons(study, members)


def weights_view(study: Study, members: Members) -> None:
    ways = [way for way in reversed(combination.ways(study)) if not isinstance(way, Rule) or way.weigh]
    way = _pick_way("weights_of", "Weights of", ways, STACKING)
    method = _method(study, members, way, Terms())
    if trial := _trial(study, way, method):
        unreadable = "Only a linear meta-learner that has seen every class has weights that can be read."
        widgets.chart(charts.weights_chart, study, trial, otherwise=unreadable)
        _explain_lessons(study, members)
    else:
        callout("The study has no stacker over just these members yet. The other weights need no fit.")
        _offer(study, method, "Stack these members")


def _method(study: Study, members: Members, way: Way, terms: Terms) -> Method:
    return state.computed(combination.as_method, study, members, way, terms if way == RULES["veto"] else Terms())


def _trial(study: Study, way: Way, method: Method) -> Trial | None:
    return state.computed(combination.try_out, study, way, method)


def _pick_way(key: str, label: str, ways: list[Way], default: Way) -> Way:
    by_name = {way.name: way for way in ways}
    keywords = state.kept(key, default.name, by_name)
    return by_name[st.selectbox(label, list(by_name), format_func=lambda n: by_name[n].label, width=260, **keywords)]


def _veto_terms(study: Study, members: Members) -> Terms:
    if not (classes := study.task.classes):
        return Terms()
    named = state.recall("veto_class", classes[offered.veto_class(study)], classes)
    return Terms(classes.index(named), state.recall("veto_votes", 1, range(1, len(members) + 1)))


def _explain_rules(study: Study, members: Members, terms: Terms) -> None:
    if classes := study.task.classes:
        counts = range(1, len(members) + 1)
        with st.container(horizontal=True):
            st.selectbox(
                "Veto class", classes, width=260, **state.kept("veto_class", classes[terms.veto_class], classes)
            )
            st.selectbox("Votes that it needs", counts, width=160, **state.kept("veto_votes", terms.veto_votes, counts))
    ways = combination.ways(study)
    grid(["Rule", "How it decides"], [(w.label, w.help if isinstance(w, Rule) else w.summary) for w in ways])


def _offer(study: Study, method: Method, label: str) -> None:
    space, present, stale = state.workspace(), method in study.scored, bool(widgets.out_of_date(study))
    add = state.action(space.add_method, method.id)
    st.button(label, "add_combination", on_click=add, disabled=present or stale or space.busy, type="primary")
    if present:
        note(f"It is on the leaderboard as “{method.label}”.")
    elif method in study.failures:
        callout(f"{method.label} failed. {study.failures[method]}", tone="error")
    elif stale or space.busy:
        note("Wait for the run to end." if space.busy else "Bring the results up to date first.")


def _explain_lessons(study: Study, members: Members) -> None:
    fits = state.computed(inner_fits, study, members)
    if study.has(fits):
        note("Weights and picks were learned from trial fits within each fold's training rows, as on the leaderboard.")
        return
    source = "earlier rows" if study.splits.ordered else "other rows"
    note(
        "Some of these members have no trial fits within the training rows yet, so weights and picks were learned "
        f"from {source} of the same held-out fold. That is fair, but they are fewer rows: whatever learns may score "
        "differently after the trial fits, or once it is added to the study."
    )
    widgets.on_request(study, fits, "Run the trial fits")
