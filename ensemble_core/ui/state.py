"""Widgets show the workspace and write back to it."""

import logging
import time
import traceback
from collections.abc import Callable, Hashable
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui.internals import FAILED_UPLOAD_STYLE, forget_upload, is_from_another_fragment
from ensemble_core.ui.text import callout


def workspace() -> Workspace:
    space: Workspace = st.session_state["workspace"]
    return space


def mark_routed() -> None:
    st.session_state["routed"] = True


def was_routed() -> bool:
    return bool(st.session_state.pop("routed", False))


def show_refusal() -> None:
    """Say why the last click was refused. The message moves down to its control if the page still has that."""
    st.session_state.pop("unplaced", None)
    control, message = st.session_state.pop("refusal", (None, ""))
    if message:
        with (place := st.empty()):
            callout(message, tone="error")
        st.session_state["unplaced"] = (control, message, place)


def has_refusal() -> bool:
    """Whether `show_refusal` has something new to say, or something to take back."""
    return "refusal" in st.session_state or bool(st.session_state.get("unplaced"))


def is_open(panel: str) -> bool:
    """Whether the `widgets.panel` with this key is open."""
    return bool(st.session_state.get(f"panel_{panel}"))


def go_to(page: str) -> None:
    """For a callback that learns only as it runs where to go next."""
    st.session_state["destination"] = page


def take_destination() -> str:
    return str(st.session_state.pop("destination", ""))


def explain(error: Exception) -> str:
    """What to tell the visitor. A fault's own message can quote a cell, so only its type and place are logged."""
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger(__name__).error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return "Something went wrong in Ensemble Lab. Your data and results are safe; try another choice or view."


def action(act: Callable[..., object], *args: Any, then: str = "", **kwargs: Any) -> Callable[[], None]:
    """A button's callback. After success, go to the page `then`.

    Like `bound`, `uploading` and `editing`, call it right before its widget is drawn: a refusal is shown there.
    """
    control = (getattr(act, "__qualname__", None), args, kwargs)
    return _callback(control, partial(act, *args, **kwargs), then)


def bound(key: str, value: Any, change: Callable[[Any], object]) -> dict[str, Any]:
    """Keywords that make a widget show `value` and pass what the user picks to `change`."""

    def picked() -> None:
        # A timer sends every widget's value too, and one that set out before the page changed brings the old ones.
        if not is_from_another_fragment():
            change(st.session_state[key])

    st.session_state[key] = value
    return {"key": key, "on_change": _callback(key, picked)}


def _callback(control: object, act: Callable[[], object], then: str = "") -> Callable[[], None]:
    """`control` is equal from one drawing of a widget to the next."""
    space = workspace()
    edition = space.edition
    _place_refusal(control)

    def callback() -> None:
        space.used = time.monotonic()
        with space.lock:
            if space.edition != edition:
                moved_on = "Another tab has opened a different table since. This page now shows that one."
                st.session_state["refusal"] = (None, "" if space.expired else moved_on)
                return
            try:
                act()
            except Exception as error:
                st.session_state["refusal"] = (control, explain(error))
            else:
                st.session_state["destination"] = st.session_state.get("destination") or then

    return callback


def _place_refusal(control: object) -> None:
    if unplaced := st.session_state.get("unplaced"):
        refused, message, place = unplaced
        if refused == control:
            st.session_state["unplaced"] = None
            place.empty()
            callout(message, tone="error")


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
    return uploading_all(key, lambda files: receive(*files[0]), then)


def uploading_all(key: str, receive: Callable[[list[tuple[str, bytes]]], object], then: str = "") -> dict[str, Any]:
    """The same for one that may take several files. `receive` is given each one's name and content."""
    current = f"{key}_{st.session_state.get('uploads', 0)}"

    def deliver() -> None:
        if uploaded := st.session_state.get(current):
            files = uploaded if isinstance(uploaded, list) else [uploaded]
            st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
            for file in files:
                forget_upload(file.file_id)
            receive([(file.name, file.getvalue()) for file in files])

    callback = _callback(key, deliver, then)
    limit = workspace().server.hosting.describe_uploads(st.get_option("server.maxUploadSize"))
    failure = escape(f"That file was not taken. {limit}")
    warning = f'<div class="lab-box lab-warning lab-if-upload-fails" role="alert"><p>{failure}</p></div>'
    st.html(FAILED_UPLOAD_STYLE + warning)
    return {"key": current, "on_change": callback}


def editing(key: str, change: Callable[[dict[int, dict[str, Any]]], object]) -> dict[str, Any]:
    """Keywords for a data editor that passes each edit to `change`, and then starts afresh from the data."""
    current = f"{key}_{st.session_state.get('edits', 0)}"

    def deliver() -> None:
        st.session_state["edits"] = st.session_state.get("edits", 0) + 1
        change(st.session_state[current]["edited_rows"])

    return {"key": current, "on_change": _callback(key, deliver)}


def computed[T](function: Callable[..., T], study: Study, *args: Hashable) -> T:
    """`function(study, *args)`, worked out once for each state of the study."""
    return workspace().computed(function, study, *args)
