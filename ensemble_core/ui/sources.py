"""Where a table comes from: an upload, a sample, or an earlier study."""

import time

import streamlit as st

from ensemble_core.data.samples import SAMPLES
from ensemble_core.engine.storage.store import Store
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import state
from ensemble_core.ui.text import heading, note, say

_RECENT = 3


def sources(space: Workspace) -> None:
    hosting = space.server.hosting
    megabytes = hosting.file_bytes >> 20 if hosting.hosted else None
    label = "Your own file: CSV, text, Excel, Parquet or ARFF"
    st.file_uploader(label, max_upload_size=megabytes, **state.uploading("table", space.open_file))
    if space.server.store:
        _recent(space, space.server.store)
    heading("Or take a sample")
    for first in range(0, len(SAMPLES), 3):
        for column, sample in zip(st.columns(3, border=True), SAMPLES[first : first + 3], strict=False):
            with column:
                st.button(
                    sample.title,
                    f"sample_{sample.path.stem}",
                    help=f"Data: {sample.credit}",
                    on_click=state.action(space.open_sample, sample, then="results" if hosting.hosted else ""),
                    type="primary" if sample is SAMPLES[0] else "secondary",
                    width="stretch",
                )
                note(sample.description)
    reopen = state.uploading("saved", lambda _, content: space.open_saved(content), then="results")
    st.file_uploader("Or reopen a saved study (.zip)", max_upload_size=megabytes, **reopen)


def _recent(space: Workspace, store: Store) -> None:
    if not (studies := store.studies()):
        return
    heading("Or carry on with a study", "Studies and their tables are kept in a private folder on this computer.")
    for number, stored in enumerate(studies[:_RECENT]):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Carry on", f"resume_{number}", on_click=state.action(space.resume, stored, then="results"))
            say(f"{stored.name} ({time.strftime('%d %b, %H:%M', time.localtime(stored.modified))})")
    st.button(
        "Delete all kept studies",
        "forget",
        on_click=state.action(store.clear),
        type="tertiary",
        icon=":material/delete:",
    )
