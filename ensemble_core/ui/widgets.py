"""The pieces that result pages are made of."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import forecast_work
from ensemble_core.engine.study import Study
from ensemble_core.export.spreadsheets import to_csv
from ensemble_core.methods.blend.portfolio import as_asked
from ensemble_core.methods.spec import Method
from ensemble_core.ui import state
from ensemble_core.ui.downloads import download_button
from ensemble_core.ui.text import callout, note
from ensemble_core.views.view import failures
from ensemble_core.wording import duration, listed


def link(page: str, label: str) -> None:
    st.page_link(f"pages/{page}.py", label=label, icon=":material/arrow_forward:")


def dead_end(message: str, page: str, label: str) -> None:
    """Says what to do on another page, and ends this one."""
    callout(message)
    link(page, label)
    st.stop()


def need_study() -> Study:
    """The study so far. Without one, the page says what to do and ends."""
    space = state.workspace()
    study = space.study
    if space.setup.task is None and study is None:
        dead_end("There is no table yet. Upload a file or take a sample.", "data", "Choose the data")
    if study is None or len(study.scored) < 2:
        if space.busy:
            callout("The first results will appear here in a moment.")
            st.stop()
        show_failures(study)
        dead_end("There are no results yet. Choose the methods and press Run.", "methods", "Choose the methods")
    assert study
    if changes := out_of_date(study):
        callout(
            f"Out of date: {changes} Press Run on the Methods page to bring these results up to date.", tone="warning"
        )
    return study


def stale_methods(study: Study) -> list[Method]:
    """Those whose results do not match the current choices."""
    wanted = state.workspace().setup.wanted
    if wanted is None or (wanted.key, wanted.design.repeats) != (study.key, study.design.repeats):
        return list(study.methods)
    return [method for method in study.methods if as_asked(method) not in wanted.methods]


def out_of_date(study: Study) -> str:
    """What has changed since these results, in words; empty if nothing has."""
    wanted = state.workspace().setup.wanted
    stale = stale_methods(study)
    if wanted is None or study.baseline in stale:
        return f"these results are for “{study.task.options.target}”, before you changed the data or the folds."
    studied = set(map(as_asked, study.methods))
    changed = dict.fromkeys(m.label for m in (*stale, *(m for m in wanted.methods if m not in studied)))
    return f"you have since changed, added or removed {listed(changed)}." if changed else ""


def show_failures(study: Study | None) -> None:
    if study and (failed := study.failed):
        callout(*(f"{method.label} failed. {reason}" for method, reason in failed.items()), tone="error")


def download(table: pd.DataFrame, name: str) -> None:
    download_button("Numbers (CSV)", f"download_{name}", f"{name}.csv", partial(to_csv, table), type="tertiary")


def panel(label: str, key: str, draw: Callable[[], object]) -> None:
    """An expander whose contents are sent only while it is open. Hidden widgets cost the browser as much as others."""
    with (expander := st.expander(label, key=f"panel_{key}", on_change="rerun")):
        if expander.open:
            draw()


def optional_choice(
    label: str, key: str, choices: Sequence[Any], value: Any, change: Callable[..., None], **more: Any
) -> None:
    """A choice that can be left empty. `key` names the option that it changes."""
    choices = list(dict.fromkeys([*choices, *([] if value is None else [value])]))
    st.selectbox(label, choices, None, **more, **state.bound(key, value, lambda new: change(**{key: new})))


def pick_view(page: str, views: Sequence[str]) -> str:
    """Like tabs, but only the chosen one is computed and sent."""
    keywords = state.kept(f"view_{page}", views[0], views)
    return str(st.segmented_control("View", views, required=True, wrap=True, label_visibility="collapsed", **keywords))


def distinct(labels: Mapping[Any, str]) -> dict[Any, str]:
    """The labels by id, with the id added to any that is not unique. Streamlit tells choices apart by their text."""
    uses = Counter(labels.values())
    return {id: label if uses[label] == 1 else f"{label} [{id}]" for id, label in labels.items()}


def pick_method(key: str, methods: Sequence[Method], default: Method | None = None, label: str = "Method") -> Method:
    """One of the methods, by its id."""
    by_id = {method.id: method for method in methods}
    labels = distinct({id: method.label for id, method in by_id.items()})
    keywords = state.kept(key, default.id if default and default.id in by_id else methods[0].id, by_id)
    return by_id[st.selectbox(label, list(by_id), format_func=labels.__getitem__, width=380, **keywords)]


def seconds_for(study: Study, fits: Sequence[Fit]) -> float:
    """The forecast of the wait for these fits."""
    workers = len(state.workspace().server.pool.workers)
    return sum(state.computed(forecast_work, study, tuple(fits)).values()) / workers


def on_request(study: Study, fits: Sequence[Fit], label: str) -> bool:
    """Whether these fits are done. If not, offers a button that runs them."""
    if study.has(fits):
        return True
    space = state.workspace()
    if reasons := failures(study, fits):
        callout(*reasons, tone="error")
    seconds = seconds_for(study, fits)
    key = re.sub(r"\W+", "_", label.lower())
    with st.container(horizontal=True, vertical_alignment="center"):
        request = state.action(space.request, fits)
        st.button(label, f"request_{key}", on_click=request, disabled=space.busy, type="primary")
        note("Wait for the run to end." if space.busy else f"This takes roughly {duration(max(seconds, 1))}.")
    return False
