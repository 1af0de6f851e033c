"""Files that are made when their button is clicked."""

import itertools
import threading
from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit import runtime

_MIME = "application/octet-stream"
_HELD_SECONDS = 30
_places = itertools.cycle(range(1000))


def download_button(label: str, key: str, name: str, make: Callable[[], bytes | str], **look: Any) -> None:
    def content() -> bytes:
        made = make()
        return _held(made.encode() if isinstance(made, str) else made, name)

    st.download_button(label, content, name, _MIME, key=key, on_click="ignore", icon=":material/download:", **look)


def _held(content: bytes, name: str) -> bytes:
    """Keeps the file for the browser to fetch. Streamlit would drop it after the next two reruns of anybody's
    page, which on a busy server come sooner than the request."""
    files, place = runtime.get_instance().media_file_mgr, f"download {next(_places)}"
    files.add(content, _MIME, place, name, is_for_static_download=True)
    release = threading.Timer(_HELD_SECONDS, files.add, (b"", _MIME, place))
    release.daemon = True
    release.start()
    return content
