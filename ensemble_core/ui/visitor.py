"""Who is at the browser, and which workspace is theirs."""

import time

import streamlit as st

from ensemble_core.server.access import Listening, is_own_user
from ensemble_core.server.visitors import the_visitors
from ensemble_core.server.workspace import Workspace
from ensemble_core.wording import duration

_REMINDER_SECONDS = 30 * 24 * 3600
"""For a month, a browser remembers that it had work here, so that its owner can be told where that went."""


def enter() -> Workspace:
    """Find this browser's workspace. Its token is in a cookie and never in the address, which gets shared."""
    cookie = f"ensemble_lab_{st.get_option('server.port')}"
    reminder = f"{cookie}_had_work"
    known = st.session_state.get("token", st.context.cookies.get(cookie))
    before: Workspace | None = st.session_state.get("workspace")
    token, space = the_visitors().workspace(known, _is_own_user(before))
    if token != known and space.store is None:
        idle = duration(space.server.hosting.idle_seconds)
        if before and before.expired:
            space.loss = f"Your work has expired: your data and results were deleted after {idle} without use."
        elif before is None and st.context.cookies.get(reminder) == "yes":
            space.loss = (
                f"Your earlier work has expired. It lasts until you close the browser or leave it for {idle}. "
                "Open your file, or a study that you saved, again."
            )
    if before is not None and before is not space:
        st.session_state.clear()
    st.session_state.update(token=token, workspace=space)
    had_work = "yes" if space.edition else "no"
    _set_cookies(f"{cookie}={token}", f"{reminder}={had_work}; Max-Age={_REMINDER_SECONDS}")
    space.used = time.monotonic()
    return space


def _is_own_user(before: Workspace | None) -> bool:
    """Judged once for each tab. A later rerun may lack the headers or the address, as while the connection is down,
    and to count as somebody else for one moment would replace the tab's token, and the cookie, for good."""
    if before is not None:
        return before.store is not None
    return is_own_user(_listening(), st.context.headers, st.context.url)


def _listening() -> Listening:
    return Listening(
        address=st.get_option("server.address"),
        port=st.get_option("server.port"),
        hosts=[*(st.get_option("server.allowedHosts") or ["*"]), st.get_option("browser.serverAddress")],
        other_origins=bool(st.get_option("server.corsAllowedOrigins")) or not st.get_option("server.enableCORS"),
    )


def _set_cookies(*cookies: str) -> None:
    secure = "(location.protocol === 'https:' ? '; Secure' : '')"
    script = "".join(f"document.cookie = '{cookie}; path=/; SameSite=Strict' + {secure};" for cookie in cookies)
    st.sidebar.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
