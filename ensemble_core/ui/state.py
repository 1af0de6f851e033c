"""The one module that touches Streamlit's state. Widgets show the workspace and write back to it."""

import logging
import time
import traceback
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.server.visitors import the_visitors
from ensemble_core.server.workspace import Workspace

T = TypeVar("T")


def enter() -> Workspace:
    """Find this browser's workspace. Its token is in a cookie and never in the address, which gets shared."""
    name = f"ensemble_lab_{st.get_option('server.port')}"
    cookie, before = st.context.cookies.get(name), st.session_state.get("workspace")
    token, space = the_visitors().workspace(st.session_state.get("token", cookie))
    if before is not None and before is not space:
        st.session_state.clear()
        if before.expired:
            st.session_state["message"] = "Your data and results were deleted after a time without use."
    st.session_state.update(token=token, workspace=space)
    if token != cookie:
        secure = "(location.protocol === 'https:' ? '; Secure' : '')"
        script = f"<script>document.cookie = '{name}={token}; path=/; SameSite=Strict' + {secure}</script>"
        st.sidebar.html(script, unsafe_allow_javascript=True)
    space.used = time.monotonic()
    return space


def workspace() -> Workspace:
    space: Workspace = st.session_state["workspace"]
    return space


def mark_routed() -> None:
    st.session_state["routed"] = True


def was_routed() -> bool:
    return bool(st.session_state.pop("routed", False))


def take_message() -> str:
    """Why the last click was refused, once."""
    return str(st.session_state.pop("message", ""))


def take_destination() -> str:
    return str(st.session_state.pop("destination", ""))


def explain(error: Exception) -> str:
    """What to tell the visitor. A fault's own message can quote a cell, so only its type and place are logged."""
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger(__name__).error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return "Something went wrong in Ensemble Lab. Your data and results are safe; try another choice or view."


def action(act: Callable[..., object], *args: Any, then: str = "", **kwargs: Any) -> Callable[[], None]:
    """A widget's callback. A refusal becomes a message; after success, go to the page `then`."""
    space = workspace()
    edition = space.edition

    def callback() -> None:
        space.used = time.monotonic()
        try:
            with space.lock:
                if space.edition != edition:
                    raise InputError("Another tab has opened a different table since. This page now shows that one.")
                act(*args, **kwargs)
            st.session_state["destination"] = then
        except Exception as error:
            st.session_state["message"] = explain(error)

    return callback


def bound(key: str, value: Any, change: Callable[[Any], object]) -> dict[str, Any]:
    """Keywords that make a widget show `value` and pass what the user picks to `change`."""
    st.session_state[key] = value
    return {"key": key, "on_change": action(lambda: change(st.session_state[key]))}


def recall(key: str, default: Any, allowed: Any = None) -> Any:
    """What was last picked in a `kept` widget, while it is among `allowed`."""
    value = workspace().kept.get(key, default)
    if allowed is not None and isinstance(value, list):
        return [item for item in value if item in allowed]
    return value if allowed is None or value in allowed else default


def kept(key: str, default: Any, allowed: Any = None) -> dict[str, Any]:
    """Keywords for a widget whose value survives page changes and refreshes."""
    return bound(key, recall(key, default, allowed), partial(workspace().kept.__setitem__, key))


def uploading(key: str, receive: Callable[[str, bytes], object], then: str = "") -> dict[str, Any]:
    """Keywords for a file uploader that hands over the file and keeps no copy."""
    current = f"{key}_{st.session_state.get('uploads', 0)}"

    def deliver() -> None:
        if (file := st.session_state.get(current)) is not None:
            st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
            if (context := get_script_run_ctx()) and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
            receive(file.name, file.getvalue())

    return {"key": current, "on_change": action(deliver, then=then)}


def editing(key: str, change: Callable[[dict[int, dict[str, Any]]], object]) -> dict[str, Any]:
    """Keywords for a data editor that passes each edit to `change`, and then starts afresh from the data."""
    current = f"{key}_{st.session_state.get('edits', 0)}"

    def deliver() -> None:
        st.session_state["edits"] = st.session_state.get("edits", 0) + 1
        change(st.session_state[current]["edited_rows"])

    return {"key": current, "on_change": action(deliver)}


def computed(function: Callable[..., T], study: Study, *args: Hashable) -> T:
    """`function(study, *args)`, worked out once for each state of the study."""
    return workspace().computed(function, study, *args)
