"""The library of studies: a line for each, and what can be done with one."""

import re
import time
from functools import partial
from html import escape

import streamlit as st

from ensemble_core.analysis.studies.listing import Listed
from ensemble_core.engine.storage.archive import pack_study
from ensemble_core.metrics import METRICS
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import state, widgets
from ensemble_core.ui.downloads import download_button
from ensemble_core.ui.text import callout, note, say
from ensemble_core.wording import count, number

_FIRST_SHOWN = 20
"""Each line has two buttons, and the browser takes long over hundreds."""
_WORTH_A_SEARCH = 8
_LONGEST_FILE_STEM = 60


def show(space: Workspace) -> None:
    studies = space.library.studies()
    if not studies:
        callout("There are no studies yet. Each one that you run will be listed here.")
        widgets.link("data", "Choose the data")
    found = _search(studies)
    shown = found if state.recall("library_all", False) else found[:_FIRST_SHOWN]
    with st.container(key="library"):
        for study in shown:
            _line(space, study)
    if len(shown) < len(found):
        st.button(f"Show all {len(found):,}", "library_all", on_click=state.action(space.kept.update, library_all=True))
    if studies:
        note(_where_kept(space))
    widgets.panel("Add a saved study", "add_saved", partial(_add_saved, space))
    if any(not study.summary.verdict for study in studies):
        _ask_again(time.monotonic())


@st.fragment(run_every=1)
def _ask_again(drawn: float) -> None:
    """While some studies are still to be looked into."""
    if time.monotonic() - drawn > 0.5:
        st.rerun()


def _search(studies: list[Listed]) -> list[Listed]:
    if len(studies) < _WORTH_A_SEARCH:
        return studies
    prompt = f"Search {len(studies):,} studies by name, table, target or verdict"
    keywords = state.kept("library_search", "")
    typed = st.text_input(
        prompt, placeholder=prompt, label_visibility="collapsed", icon=":material/search:", **keywords
    )
    found = [study for study in studies if all(word in _words(study) for word in (typed or "").casefold().split())]
    if not found:
        note("No study matches.")
    return found


def _words(study: Listed) -> str:
    return " ".join((study.name, study.summary.table, study.summary.target, study.summary.verdict)).casefold()


def _line(space: Workspace, study: Listed) -> None:
    key = study.identity
    unfolded = state.recall("library_unfolded", "") == key
    with st.container(border=True, key=f"study_{key}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(_card(study, is_open=bool(space.study and space.study.identity == key)))
            st.button("Open", f"open_{key}", on_click=state.action(space.open_listed, key, then="results"))
            fold = state.action(space.kept.update, library_unfolded="" if unfolded else key)
            icon = ":material/expand_less:" if unfolded else ":material/expand_more:"
            st.button("More", f"more_{key}", on_click=fold, icon=icon, type="tertiary")
        if unfolded:
            _actions(space, study)


def _card(study: Listed, is_open: bool) -> str:
    summary = study.summary
    about = f"{summary.table or 'A table'}: “{summary.target}” from {count(summary.columns, 'column')}"
    methods = count(summary.methods, "method")
    if summary.scored < summary.methods:
        methods = f"{summary.scored} of {methods}"
    size = f"{count(summary.rows, 'row')}, {methods}" + (", an open doubt" if summary.doubted else "")
    date = time.strftime("%d %b %Y", time.localtime(study.date)).lstrip("0")
    cells = [
        (study.name, about if summary.rows else ""),
        (summary.verdict or "Reading…", size if summary.rows else ""),
        (
            "" if summary.score is None else number(summary.score),
            f"{METRICS[summary.metric].label}, expected" if summary.metric else "",
        ),
        (date, "Open now" if is_open else time.strftime("%H:%M", time.localtime(study.date))),
    ]
    parts = (f'<div><b>{escape(main)}</b><p class="lab-note">{escape(below)}</p></div>' for main, below in cells)
    return f'<div class="lab-study">{"".join(parts)}</div>'


def _actions(space: Workspace, study: Listed) -> None:
    key = study.identity
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Name", width=420, **state.bound(f"name_{key}", study.name, partial(space.rename, key)))
        stem = re.sub(r"\W+", "_", study.name).strip("_")[:_LONGEST_FILE_STEM] or "study"
        download_button("Download", f"save_{key}", f"{stem}.zip", lambda: pack_study(space.library.get(key)))
        with st.popover("Delete…", icon=":material/delete:", key=f"delete_{key}"):
            say(f"Delete “{study.name}”? This cannot be undone. Your own files stay.")
            st.button("Delete it", f"confirm_{key}", on_click=state.action(_delete, space, key), type="primary")
    st.file_uploader(
        "Same set-up, new file",
        help="The reading, columns, folds, methods and decision carry over. The Data page says what no longer applies.",
        **state.uploading("as_before", partial(space.open_as_before, key), then="data"),
    )


def _delete(space: Workspace, identity: str) -> None:
    space.library.delete(identity)


def _add_saved(space: Workspace) -> None:
    receive = state.uploading("library_saved", lambda _, content: space.add_saved(content))
    st.file_uploader("A saved study (.zip)", label_visibility="collapsed", **receive)


def _where_kept(space: Workspace) -> str:
    if space.store is None:
        return "These last for this visit only. Download a study to keep it."
    return (
        f"Kept with their tables in a private folder on this computer. Past {space.store.most_bytes / 1e9:g} GB the "
        "oldest make way, but never one that you have named."
    )
