"""The verdict over many tables, its charts, each table's own study, and what can be taken away."""

from functools import partial

import streamlit as st

from ensemble_core.analysis.many_tables import verdict
from ensemble_core.analysis.many_tables.standings import UNFINISHED, Standings
from ensemble_core.engine.collection import Collection
from ensemble_core.engine.storage.collection_archive import pack_collection
from ensemble_core.export.many_tables import collection_report
from ensemble_core.export.paper import paper_of_collection
from ensemble_core.metrics import METRICS
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import state, widgets
from ensemble_core.ui.charts import show_chart
from ensemble_core.ui.downloads import download_button
from ensemble_core.ui.paper import paper_view
from ensemble_core.ui.text import callout, heading, key_figures, literal, note
from ensemble_core.views.many_tables.base import CollectionView
from ensemble_core.views.many_tables.catalog import VIEWS
from ensemble_core.views.many_tables.grids import Scores
from ensemble_core.views.view import Unavailable
from ensemble_core.wording import count, duration

_FOR_A_PAPER = "For a paper"
_OWN_METRIC = "Each table's own metric"


def show_results(space: Workspace, collection: Collection) -> None:
    remember = partial(space.many.remember, collection)
    found = Scores(collection, remember).standings
    if space.many.busy and (unfinished := list(found.tables_left_out.values()).count(UNFINISHED)):
        note(f"The verdict comes when the last {count(unfinished, 'table')} {'is' if unfinished == 1 else 'are'} done.")
        _show(space, Scores(collection, remember))
        _studies(space, collection)
        return
    if not space.many.busy:
        _state_of_the_run(space, collection)
    _verdict(collection, found)
    views = {view.tab: view for view in VIEWS.values()}
    tab = widgets.pick_view("many_tables", [*views, _FOR_A_PAPER])
    if tab == _FOR_A_PAPER:
        paper_view(remember(paper_of_collection, partial(paper_of_collection, collection)))
    else:
        _show(space, views[tab](collection, remember))
    _studies(space, collection)
    _take_away(space, collection)


def _verdict(collection: Collection, found: Standings) -> None:
    if outcome := verdict.outcome(collection, found):
        sure = len(outcome.beaten) == len(found.methods) - 1 and not outcome.doubts
        callout(" ".join(outcome.sentences), title=outcome.headline, tone="good" if sure else "info")
        key_figures(*verdict.key_figures(found))
        if outcome.doubts:
            label = f"{count(len(outcome.doubts), 'open question')} about the tables could make scores wrong"
            with st.expander(label, icon=":material/warning:"):
                callout(*outcome.doubts, tone="warning")
    if left_out := verdict.left_out(collection, found):
        callout(*left_out, tone="warning")


def _state_of_the_run(space: Workspace, collection: Collection) -> None:
    many = space.many
    ended = f"The run ended early. {many.run.stopped if many.run else ''} What was finished is kept."
    if many.is_out_of_date:
        _offer_run(space, "Out of date: you have since changed the tables or the methods.", "Run")
    elif many.remember(collection, Collection.missing, lambda: collection.missing(collection.plan())):
        _offer_run(space, ended, "Carry on")
    elif many.run and many.run.stopped:  # it was fitting for a chart, which offers that again
        callout(ended, tone="warning")


def _offer_run(space: Workspace, message: str, label: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        callout(message, tone="warning")
        st.button(label, "many_carry_on", on_click=state.action(space.start_many), disabled=space.busy, type="primary")


def _show(space: Workspace, view: CollectionView) -> None:
    try:
        if missing := view.missing_table_fits():
            heading(view.question, view.request().about)
            run = state.action(space.start_many, missing)
            st.button(view.request().button, f"many_fit_{view.id}", on_click=run, disabled=space.busy, type="primary")
            seconds = sum(view.collection.forecast(missing).values()) / len(space.server.pool.workers)
            note("Wait for the run to end." if space.busy else f"This takes roughly {duration(max(seconds, 1))}.")
        else:
            show_chart(view)
    except Unavailable as reason:
        callout("The first results will appear here in a moment." if space.many.busy else str(reason))


def _studies(space: Workspace, collection: Collection) -> None:
    heading("Open a table's own study")
    with st.container(horizontal=True):
        for place, (name, study) in enumerate(collection.studies.items()):
            opening = state.action(_open, space, name, then="results")
            st.button(literal(name), f"many_open_{place}", on_click=opening, disabled=len(study.scored) < 2)


def _open(space: Workspace, name: str) -> None:
    """The Studies page stays as it was left, although each table has its own choices of view."""
    assert space.many.collection
    views = {key: tab for key, tab in space.kept.items() if key in ("view_studies", "view_many_tables")}
    space.open_study(space.many.collection.study(name))
    space.kept.update(views)


def _take_away(space: Workspace, collection: Collection) -> None:
    def rank_by(name: str) -> None:
        space.many.metric = name or None

    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = {"": _OWN_METRIC} | {name: METRICS[name].label for name in collection.metrics}
        explained = "A table that cannot have this metric keeps its own."
        shown = state.bound("many_metric", collection.metric or "", rank_by)
        st.selectbox("Rank by", list(labels), format_func=labels.__getitem__, help=explained, width=240, **shown)
        download_button("Report (HTML)", "many_report", "many_tables.html", partial(collection_report, collection))
        explained = "Upload it here to reopen it. It contains all the tables."
        download_button(
            "Save (zip)", "many_save", "many_tables.zip", partial(pack_collection, collection), help=explained
        )
