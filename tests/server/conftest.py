from dataclasses import replace

import pytest

from ensemble_core.server.hosting import Hosting
from ensemble_core.server.server import Server
from ensemble_core.server.workspace import Workspace


@pytest.fixture
def server(monkeypatch):
    """A public demo."""
    monkeypatch.setenv("ENSEMBLE_LAB_HOSTED", "1")
    server = Server(replace(Hosting.from_environment(), workers=0))
    with server.pool:
        yield server


@pytest.fixture
def space():
    """A workspace without limits."""
    server = Server(Hosting(workers=0))
    with server.pool:
        yield Workspace(server)
