"""What surrounds every page: navigation, the run's progress, and messages."""

import time
from typing import Any

import streamlit as st

from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.work import Work
from ensemble_core.paths import APP_ROOT
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import prefetch, state, visitor
from ensemble_core.ui.text import STYLE, callout, literal, note, page_heading
from ensemble_core.views import pictures
from ensemble_core.wording import count, duration, listed

_PAGES = {
    "Set up": (("data", "Data", "table"), ("methods", "Methods", "tune")),
    "Compare": (
        ("results", "Results", "leaderboard"),
        ("bias_variance", "Bias and variance", "stacked_bar_chart"),
        ("learning_curves", "Learning curves", "show_chart"),
        ("diversity", "Diversity", "scatter_plot"),
        ("combine", "Combine", "how_to_vote"),
    ),
    "Use": (
        ("mistakes", "Mistakes and drivers", "troubleshoot"),
        ("predict", "Predict and export", "output"),
        ("studies", "Studies", "library_books"),
    ),
    "Background": (("learn", "Learn", "school"),),
}
TITLES = {name: title for pages in _PAGES.values() for name, title, _ in pages}
_ICON, _LOGO = ((APP_ROOT / "pages" / name).read_text("utf-8") for name in ("icon.svg", "logo.svg"))
_BAR_REFRESH_SECONDS = 0.4
_SCORE_REFRESH_SECONDS = 1
_CURVE_REFRESH_SECONDS = 4
"""These three are for a run that has the pool to itself. One that shares it moves more slowly and is redrawn less
often, so that many visitors' redrawing costs the server no more than one's."""
_SLOWEST_BAR_SECONDS = 2
"""Any longer, and a run would seem to hang."""


def run_app() -> None:
    st.set_page_config(page_icon=_ICON, layout="wide")  # first, or the browser asks Google for the page's own icon
    sections = {
        section: [
            st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:", default=name == "data")
            for name, title, icon in pages
        ]
        for section, pages in _PAGES.items()
    }
    page = st.navigation(sections, expanded=True)
    st.set_page_config(page_title=f"{page.title} · Ensemble Lab")
    st.logo(_LOGO, size="large", icon_image=_ICON)
    st.html(STYLE)
    try:
        space = visitor.enter()
        prefetch.load_pages()
        if destination := state.take_destination():
            st.switch_page(f"pages/{destination}.py")
        _sidebar(space)
        earlier_run = space.run
        was_busy = space.busy
        with (status := st.container(key="running" if was_busy else None)):
            _messages(space)
            if was_busy:
                _watch_run(space)
        state.mark_routed()
        page.run()
        if space.run is not earlier_run and not was_busy:  # the page has started its own fits
            with status:
                _watch_run(space)
        if (study := space.study) and not space.busy:
            prefetch.prepare_views(space, study)
    except Exception as error:
        callout(state.explain(error), tone="error")


def page(title: str, question: str) -> Workspace:
    """Every page begins with this. On a cold link Streamlit runs the page without app.py, so it runs the app."""
    if not state.was_routed():
        run_app()
        st.stop()
    page_heading(title, question)
    return state.workspace()


def _sidebar(space: Workspace) -> None:
    script = pictures.SCRIPT + (prefetch.plotly_script() if space.study else "")
    with st.sidebar:
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)  # here, where a change of page leaves it
        if task := space.setup.task:
            rows = count(len(task.y), "row")
            note(f"{task.table.name or 'Your table'}: predicting “{task.options.target}” from {rows}.")
        if space.store is None:
            note(space.server.hosting.describe())
            _watch_expiry()


@st.fragment(run_every=20)
def _watch_expiry() -> None:
    """Clears a tab that was left open, and with it the downloads that the tab still offers."""
    if state.workspace().expired:
        st.rerun()


def _messages(space: Workspace) -> None:
    state.show_refusal()
    if space.loss:
        callout(space.loss, tone="warning")
    if isinstance(space.run, Run) and space.run.stopped and not space.busy:
        callout(
            f"The run ended early. {space.run.stopped} What was finished is kept. To carry on, press Run on Methods.",
            tone="warning",
        )


def _watch_run(space: Workspace) -> None:
    seconds = min(_BAR_REFRESH_SECONDS * space.server.pool.slowdown, _SLOWEST_BAR_SECONDS)
    st.fragment(_progress, run_every=seconds)(space, _scored(space), time.monotonic())
    prefetch.load_slider()


def _progress(space: Workspace, scored: int, drawn: float) -> None:
    run = space.run
    if run is None or not space.busy:
        with space.lock:  # another tab may have stopped the run, and still be opening its table
            st.rerun()
    space.used = time.monotonic()
    age = (space.used - drawn) / space.server.pool.slowdown
    has_new_scores = _scored(space) != scored
    if (has_new_scores and (scored < 2 or age > _SCORE_REFRESH_SECONDS)) or age > _CURVE_REFRESH_SECONDS:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", border=True, key="progress"):
        st.progress(*_describe(space, run))
        st.button("Stop", "stop", on_click=state.action(_stop, space), icon=":material/stop:")


def _scored(space: Workspace) -> int:
    return len(space.study.scored) if space.study else 0


def _stop(space: Workspace) -> None:
    space.stop()
    if space.run:
        space.run.finished.wait(0.5)


def _describe(space: Workspace, run: Work[Any]) -> tuple[float, str]:
    pool = space.server.pool
    progress, place = pool.progress(run), pool.place(run)
    text = f"{progress.done:,} of {progress.total:,} {progress.noun}"
    if progress.seconds_left is not None:
        text += f", about {duration(max(round(progress.seconds_left), 1))} left"
    if place and space.server.hosting.hosted:
        return progress.fraction, f"{text}. Waiting for a turn: place {place} in the queue."
    return progress.fraction, text + (
        f". Now: {literal(listed(progress.working_on, 3))}" if progress.working_on else ""
    )
