import os

import pytest
from dashboard import CHROMIUM, Visitor, chromium, serve


@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("home")) as served:
        yield served


@pytest.fixture
def visitor(browser, server):
    visitor = Visitor(browser, server.url)
    yield visitor
    visitor.context.close()
    assert visitor.foreign == []
