"""Where a table comes from: an upload, a sample, or earlier work."""

import time

import streamlit as st

from ensemble_core.data.samples import SAMPLES, Sample
from ensemble_core.engine.storage.store import Store
from ensemble_core.server.history import OpenTable
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import state
from ensemble_core.ui.text import heading, literal, note, say
from ensemble_core.ui.widgets import link

_RECENT = 3
_SAMPLES_ACROSS = 3


def sources(space: Workspace) -> None:
    """Every way to open a table."""
    hosting = space.server.hosting
    table_megabytes = hosting.file_bytes >> 20 if hosting.hosted else None

    def receive(name: str, content: bytes) -> None:
        space.open_file(name, content)
        if space.study:
            state.go_to("results")

    label = "Your own file: CSV, text, Excel, Parquet, ARFF, Stata, SPSS or SAS"
    st.file_uploader(label, max_upload_size=table_megabytes, **state.uploading("table", receive))
    if space.refused:
        st.button(
            literal(f"Open {space.refused.name} anyway, to correct how it is read"),
            "open_refused",
            on_click=state.action(space.open_refused),
        )
    if space.store:
        _kept_studies(space, space.store)
    _samples(space)
    st.file_uploader("Or reopen a saved study (.zip)", **state.uploading("saved", receive))


def earlier_tables(space: Workspace) -> None:
    """A button for each table that was open before."""
    if not space.earlier:
        return
    with st.container(horizontal=True):
        for number, opened in enumerate(space.earlier):
            st.button(
                literal(f"Back to {opened.setup.name or 'the earlier table'}"),
                f"back_{number}",
                help=literal(_describe(opened)),
                on_click=state.action(space.go_back, opened),
                type="tertiary",
                icon=":material/undo:",
            )


def _describe(opened: OpenTable) -> str:
    study = opened.runs.study
    if study is None or len(study.scored) < 2:
        return "With your choices as you left them."
    return f"With your choices, and the results for “{study.task.options.target}”."


def _samples(space: Workspace) -> None:
    heading("Or see the results for a sample", "One click compares the methods on it, here and now.")
    for first in range(0, len(SAMPLES), _SAMPLES_ACROSS):
        row = SAMPLES[first : first + _SAMPLES_ACROSS]
        for column, sample in zip(st.columns(_SAMPLES_ACROSS, border=True), row, strict=False):
            with column:
                _sample(space, sample)


def _sample(space: Workspace, sample: Sample) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            sample.title,
            f"results_{sample.path.stem}",
            on_click=state.action(_study_sample, space, sample, then="results"),
            type="primary" if sample is SAMPLES[0] else "secondary",
            width="stretch",
        )
        st.button(
            "Data",
            f"sample_{sample.path.stem}",
            icon=":material/table:",
            help=f"Look at the data first. Source: {sample.credit}",
            on_click=state.action(space.open_sample, sample),
            type="tertiary",
        )
    note(sample.description)


def _study_sample(space: Workspace, sample: Sample) -> None:
    space.open_sample(sample)
    if space.study is None:  # in a demo, it comes with its results
        space.start()


def _kept_studies(space: Workspace, store: Store) -> None:
    if not (studies := store.studies()):
        return
    heading("Or carry on with a study", "Studies and their tables are kept in a private folder on this computer.")
    for number, stored in enumerate(studies[:_RECENT]):
        resume = state.action(space.resume, stored, then="results")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Carry on", f"resume_{number}", on_click=resume)
            say(f"{stored.name} ({time.strftime('%d %b, %H:%M', time.localtime(stored.modified))})")
    link("studies", f"All {len(studies):,} studies" if len(studies) > _RECENT else "Rename, download or compare")
    with st.popover("Delete all kept studies…", type="tertiary", icon=":material/delete:", key="forget"):
        which = "the one kept study" if len(studies) == 1 else f"all {len(studies):,} kept studies"
        say(f"Delete {which}? This cannot be undone. Your own files, and studies that you saved, stay.")
        st.button(f"Delete {which}", "forget_confirmed", on_click=state.action(store.clear), type="primary")
