"""The server as a process: where it listens, how it ends, what outlives it, and hosting for strangers."""

import re
import signal
import sys

import made
import psutil
import pytest
from dashboard import Visitor, serve
from playwright.sync_api import expect

from ensemble_core.engine.plan import outstanding, plan
from ensemble_core.engine.storage.store import Store
from ensemble_core.methods.catalog import PRESETS


def plain_streamlit(port):
    return [sys.executable, "-m", "streamlit", "run", "app.py", f"--server.port={port}", "--server.headless=true"]


def rows(visitor):
    return visitor.main.locator(".lab-table tbody tr")


def test_a_server_that_answers_to_any_name_offers_nobody_the_kept_studies(browser, tmp_path):
    Store(tmp_path / "studies").begin(made.planned(made.table(2, 60), "tree"))
    with serve(tmp_path, "--workers=1", STREAMLIT_SERVER_ALLOWED_HOSTS="*") as served:
        visitor = Visitor(browser, served.url)
        expect(visitor.main).to_contain_text("Or reopen a saved study")
        expect(visitor.main).not_to_contain_text("carry on with a study")
        expect(visitor.page.get_by_test_id("stSidebar")).to_contain_text("Only this browser sees your data")
        visitor.context.close()


def test_plain_streamlit_listens_on_loopback_and_a_cold_link_works(browser, tmp_path):
    Store(tmp_path / "studies").begin(made.planned(made.table(2, 60), "tree"))
    with serve(tmp_path, command=plain_streamlit) as served:
        visitor = Visitor(browser, f"{served.url}/results")
        expect(visitor.main).to_contain_text("There is no table yet")
        visitor.go("Data")
        expect(visitor.main).to_contain_text("carry on with a study")
        listening = [c.laddr.ip for c in psutil.Process(served.process.pid).net_connections() if c.status == "LISTEN"]
        assert listening == ["127.0.0.1"] and visitor.foreign == []
        visitor.context.close()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_worker_and_the_study_resumes(browser, tmp_path, number):
    with serve(tmp_path) as served:
        visitor = Visitor(browser, served.url)
        visitor.click("sample_penguins")
        visitor.start("Everything")
        expect(rows(visitor).nth(2)).to_be_visible()
        workers = psutil.Process(served.process.pid).children(recursive=True)
        served.process.send_signal(number)
        served.process.wait(30)
        visitor.context.close()
        assert workers and not made.survivors(workers)
    store = Store(tmp_path / "studies")
    study = store.open(store.studies()[0])
    left = len(outstanding(store.fill(study, plan(study)), plan(study)))
    assert 0 < left <= len(outstanding(study, plan(study))) - 15
    if number == signal.SIGKILL:
        with serve(tmp_path) as served:
            visitor = Visitor(browser, served.url)
            visitor.click("resume_0")
            expect(visitor.widget("progress")).to_contain_text(f"of {left:,} fits")
            expect(rows(visitor).nth(2)).to_be_visible()
            visitor.context.close()


def test_hosted_visitors_are_apart_and_limited(browser, tmp_path):
    secret = made.table(2, 120).replace({"y": {"1": "SECRET-LABEL"}})
    secret.to_csv(tmp_path / "mine.csv", index=False)
    made.noise(50_001, columns=1).to_csv(tmp_path / "long.csv", index=False)
    (tmp_path / "large.csv").write_bytes(b"1,2\n" * (21 * 2**18))
    with serve(tmp_path / "home", "--hosted") as served:
        owner = Visitor(browser, served.url)
        expect(owner.page.get_by_test_id("stSidebar")).to_contain_text("deleted after")
        too_large = owner.main.get_by_text("tables of up to 20 MB").first
        expect(too_large).to_be_hidden()
        owner.upload(tmp_path / "large.csv")
        expect(too_large).to_be_visible()
        owner.upload(tmp_path / "long.csv")
        expect(owner.main.locator(".lab-error")).to_contain_text("50,000 rows")
        owner.upload(tmp_path / "mine.csv")
        owner.start("Quick")
        owner.wait_for_run()
        owner.page.reload()
        expect(rows(owner)).to_have_count(len(PRESETS["Quick"]) + 1)

        with owner.page.expect_download() as pending:
            owner.click("download_leaderboard")
        for view in ("Gains", "Speed", "Evidence"):
            owner.view(view)
        assert owner.page.request.get(pending.value.url).ok  # reruns have not removed it

        stranger = Visitor(browser, owner.page.url)
        expect(stranger.main).to_contain_text("There is no table yet")
        stranger.go("Data")
        expect(stranger.main).not_to_contain_text("mine.csv")
        stranger.click("results_penguins")
        stranger.wait_for_run()
        expect(rows(stranger)).to_have_count(len(PRESETS["Standard"]) + 1)
        third = Visitor(browser, served.url)
        third.click("results_penguins")
        expect(rows(third)).to_have_count(len(PRESETS["Standard"]) + 1)
        assert third.widget("progress").count() == 0

        assert not re.search("SECRET|Traceback", served.log.read_text())
        assert [path.name for path in (tmp_path / "home").iterdir()] == ["log"]
        for visitor in (owner, stranger, third):
            assert visitor.foreign == []
            visitor.context.close()


def test_an_idle_visitor_and_one_who_returns_are_told_that_their_work_expired(browser, tmp_path):
    made.table(2, 50).to_csv(tmp_path / "mine.csv", index=False)
    with serve(tmp_path, "--hosted", ENSEMBLE_LAB_IDLE_SECONDS="15") as served:
        away, idle = Visitor(browser, served.url), Visitor(browser, served.url)
        expect(away.main).not_to_contain_text("expired")
        away.upload(tmp_path / "mine.csv")
        expect(away.page.get_by_test_id("stSidebar")).to_contain_text("mine.csv")
        away.page.close()
        idle.upload(tmp_path / "mine.csv")
        expect(idle.main).to_contain_text("were deleted")
        expect(idle.page.get_by_test_id("stSidebar")).not_to_contain_text("mine.csv")
        back = Visitor(browser, served.url, away.context)
        expect(back.main).to_contain_text("Your earlier work has expired")
        for visitor in (idle, back):
            visitor.context.close()
