"""Files that are made when their button is clicked."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from ensemble_core.ui.internals import hold_download

_MIME = "application/octet-stream"


def download_button(label: str, key: str, name: str, make: Callable[[], bytes | str], **look: Any) -> None:
    """A button that offers what `make` returns, as a file of this name."""

    def content() -> bytes:
        made = make()
        file = made.encode() if isinstance(made, str) else made
        hold_download(file, _MIME, name)
        return file

    st.download_button(label, content, name, _MIME, key=key, on_click="ignore", icon=":material/download:", **look)
