"""Every use of what Streamlit does not promise to keep.

tests/server/test_streamlit_internals.py fails when one changes. It also checks the `data-testid` names in all styles.
"""

import itertools
import threading
from pathlib import Path

import streamlit
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState

_HELD_SECONDS = 30
"""Ample for a browser to ask for a file."""
_places = itertools.cycle(range(1000))

FAILED_UPLOAD_STYLE = """<style>
[data-testid=stElementContainer]:has(.lab-if-upload-fails):not(:has(+ * [data-testid=stFileChipIconError])) {
  display: none; }
</style>"""
"""The browser refuses a large file itself, with only an icon, and tells the server nothing. This hides a message
unless the uploader after it shows that icon. It slows the drawing of charts, so only an uploader brings it."""


def plotly_module() -> str:
    """The address, from any page, of the script that Streamlit fetches for its first chart. It sets `window.Plotly`."""
    (path,) = Path(streamlit.__file__).parent.glob("static/static/js/PlotlyChart.*.js")
    return f"./static/js/{path.name}"


def is_fragment_run() -> bool:
    """Whether only a fragment is being run again, as a timer does to the progress bar."""
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)


def is_from_another_fragment() -> bool:
    """In a widget's callback: whether its value came with the run of a fragment that the widget is not in."""
    context = get_script_run_ctx()
    running = context.fragment_ids_this_run if context else None
    return bool(running and ThreadState.get().fragment_id not in running)


def forget_upload(file_id: str) -> None:
    """Streamlit would keep the file in memory for as long as the tab is open."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def hold_download(content: bytes, mime: str, name: str) -> None:
    """Keep a file for the browser to fetch. Streamlit would drop it after the next two reruns of anybody's
    page, which on a busy server come sooner than the request."""
    files = runtime.get_instance().media_file_mgr
    place = f"download {next(_places)}"
    files.add(content, mime, place, name, is_for_static_download=True)
    release = threading.Timer(_HELD_SECONDS, files.add, (b"", mime, place))
    release.daemon = True
    release.start()
