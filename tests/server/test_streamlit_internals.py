"""Each of these fails when Streamlit changes something that we use and it does not promise to keep."""

import contextvars
import re
import tomllib
from pathlib import Path
from types import SimpleNamespace

import made
import pytest
import streamlit
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import ScriptRunContext
from streamlit.runtime.uploaded_file_manager import UploadedFileRec
from streamlit.testing.v1.util import patch_config_options
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from ensemble_core.ui import internals


def test_an_upload_is_forgotten(monkeypatch):
    assert {"uploaded_file_mgr", "session_id"} <= ScriptRunContext.__dataclass_fields__.keys()
    uploads = MemoryUploadedFileManager("/upload")
    uploads.add_file("tab", UploadedFileRec("file", "table.csv", "text/csv", b"x,y"))
    context = SimpleNamespace(uploaded_file_mgr=uploads, session_id="tab")
    monkeypatch.setattr(internals, "get_script_run_ctx", lambda: context)
    assert uploads.get_files("tab", ["file"])
    internals.forget_upload("file")
    assert not uploads.get_files("tab", ["file"])


def test_a_held_download_outlasts_other_visitors_reruns(monkeypatch):
    assert hasattr(internals.runtime.Runtime, "media_file_mgr")
    storage = MemoryMediaFileStorage("/media")
    files = MediaFileManager(storage)
    monkeypatch.setattr(internals.runtime, "get_instance", lambda: SimpleNamespace(media_file_mgr=files))
    internals.hold_download(b"x,y", "text/csv", "table.csv")
    name = MemoryMediaFileStorage("/media").load_and_get_id(b"x,y", "text/csv", MediaFileKind.DOWNLOADABLE, "table.csv")
    for _ in range(3):
        files.remove_orphaned_files()
    assert storage.get_file(name).content == b"x,y"


def test_every_element_that_our_styles_name_is_in_streamlits_page():
    sources = [*(made.ROOT / "ensemble_core" / "ui").glob("*.*"), *(made.ROOT / "pages").glob("*.py")]
    named = {name for path in sources for name in re.findall(r"data-testid=\W?(\w+)", path.read_text("utf-8"))}
    scripts = b"".join(path.read_bytes() for path in (Path(streamlit.__file__).parent / "static").rglob("*.js"))
    assert "stFileChipIconError" in named
    assert [name for name in named if name.encode() not in scripts] == []


def test_the_script_for_streamlits_charts_gives_plotly_to_the_whole_page():
    script = Path(streamlit.__file__).parent / "static" / internals.plotly_module()
    assert "window.Plotly=" in script.read_text("utf-8")


def test_the_allowed_hosts_are_written_as_streamlit_reads_them():
    allowed = tomllib.loads((made.ROOT / ".streamlit" / "config.toml").read_text())["server"]["allowedHosts"]
    with patch_config_options({"server.allowedHosts": allowed}):
        assert all(map(is_host_allowed, ["127.0.0.1:8501", "localhost:8501", "[::1]:8501"]))
        assert not is_host_allowed("lab.example:8501")


@pytest.mark.parametrize(
    ("running", "holding", "is_stray"),
    [
        (None, None, False),
        (None, "tabs", False),
        (["tabs"], "tabs", False),
        (["timer"], "tabs", True),
        (["timer"], None, True),
    ],
)
def test_a_widgets_value_is_stray_if_it_comes_with_another_fragments_run(monkeypatch, running, holding, is_stray):
    assert "fragment_ids_this_run" in ScriptRunContext.__dataclass_fields__
    monkeypatch.setattr(internals, "get_script_run_ctx", lambda: SimpleNamespace(fragment_ids_this_run=running))

    def in_callback():
        internals.ThreadState.initialize(fragment_id=holding)
        return internals.is_from_another_fragment()

    assert contextvars.copy_context().run(in_callback) == is_stray
