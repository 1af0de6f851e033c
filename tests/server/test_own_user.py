"""The studies on disk are for the computer's own user alone."""

import pytest
from streamlit.testing.v1 import AppTest

from ensemble_core.data.samples import SAMPLES
from ensemble_core.server.access import Listening, is_own_user
from ensemble_core.server.visitors import Visitors
from ensemble_core.ui import visitor

PRIVATE = Listening("127.0.0.1", 8501, ["127.0.0.1", "localhost", "::1"], other_origins=False)
PAGE = "http://localhost:8501"
DIRECT = {"Host": "localhost:8501", "Origin": PAGE}


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]"])
def test_a_browser_that_comes_straight_to_a_private_server_is_the_user(host):
    assert is_own_user(PRIVATE, {"host": f"{host}:8501", "origin": f"http://{host}:8501"}, f"http://{host}:8501/data")


@pytest.mark.parametrize(
    "change",
    [
        {"address": "0.0.0.0"},
        {"address": "192.0.2.7"},
        {"address": None},
        {"hosts": ["*"]},
        {"hosts": ["localhost", "lab.example"]},
        {"other_origins": True},
    ],
)
def test_nobody_is_the_user_of_a_server_that_lets_others_in(change):
    assert not is_own_user(PRIVATE._replace(**change), DIRECT, PAGE)


@pytest.mark.parametrize(
    ("headers", "page"),
    [
        (DIRECT | {"X-Forwarded-For": "192.0.2.7"}, PAGE),
        (DIRECT | {"Forwarded": "for=192.0.2.7"}, PAGE),
        (DIRECT | {"Host": "lab.example"}, PAGE),
        (DIRECT | {"Origin": "https://localhost:8443"}, PAGE),
        (DIRECT | {"Host": "localhost:port"}, PAGE),
        (DIRECT, "https://lab.example/~/+/"),
        ({}, None),
    ],
)
def test_whoever_comes_through_a_proxy_is_not_the_user(headers, page):
    assert not is_own_user(PRIVATE, headers, page)


def test_only_the_user_has_the_store_and_never_expires(space):
    visitors = Visitors(space.server)
    token, own = visitors.workspace(None, own_user=True)
    guest_token, guest = visitors.workspace(None)
    assert own.store and guest.store is None
    assert visitors.workspace(token)[1].store is None
    for unused in (own, guest):
        unused.open_sample(SAMPLES[0])
        unused.used -= 25 * 3600
    visitors.sweep()
    assert visitors.workspace(token, own_user=True)[1] is own
    assert visitors.workspace(guest_token)[1] is not guest


def test_a_demo_has_no_store_for_anybody(server):
    assert Visitors(server).workspace(None, own_user=True)[1].store is None


def test_a_rerun_that_cannot_tell_who_is_there_keeps_the_users_work(space, monkeypatch):
    visitors = Visitors(space.server)
    monkeypatch.setattr(visitor, "the_visitors", lambda: visitors)
    monkeypatch.setattr(visitor, "is_own_user", lambda *_: True)
    tab = AppTest.from_string("from ensemble_core.ui import visitor; visitor.enter()", default_timeout=60).run()
    own = tab.session_state["workspace"]
    assert own.store

    monkeypatch.setattr(visitor, "is_own_user", lambda *_: False)
    assert tab.run().session_state["workspace"] is own
