"""A visitor's slips lose nothing, and other visitors see nothing."""

import os

import made
import pandas as pd
import pytest
from dashboard import Visitor
from playwright.sync_api import expect
from proxy import NGINX, behind_nginx

from ensemble_core.engine.storage.archive import pack_study
from ensemble_core.engine.storage.store import Store


def keep_a_study(server, name):
    study = made.planned(made.table(2, 60).rename(columns={"noise": name}), "tree", folds=2, scores_only=True)
    store = Store(server.log.parent / "studies")
    store.begin(study)
    return store, study


def test_slips_on_the_data_page_lose_nothing(visitor, server, tmp_path):
    store, study = keep_a_study(server, "kept")
    (tmp_path / "study.zip").write_bytes(pack_study(made.finish(study)))
    made.table(2, 5).to_csv(tmp_path / "tiny.csv", index=False)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        made.table(2, 90).to_excel(book, sheet_name="First", index=False)
        made.table(2, 70).drop(columns="region").to_excel(book, sheet_name="Second", index=False)

    visitor.upload(tmp_path / "book.xlsx")
    visitor.select("drop", "region")
    visitor.page.keyboard.press("Escape")
    visitor.main.get_by_text("Correct how").click()
    visitor.select("sheet", "Second")
    expect(visitor.main.get_by_text("You left out 'region', not found here")).to_have_count(2)

    visitor.main.get_by_text("Open another file").click()
    visitor.upload(tmp_path / "tiny.csv")
    panel = visitor.main.get_by_test_id("stExpander").filter(has_text="Open another file")
    expect(panel.locator(".lab-error")).to_contain_text("tiny.csv was not opened")
    assert len(visitor.problems()) == 1

    visitor.click("forget")
    expect(visitor.page.get_by_text("This cannot be undone")).to_be_visible()
    assert store.studies()
    visitor.click("forget_confirmed")
    expect(visitor.main).not_to_contain_text("carry on with a study")
    assert not store.studies()

    visitor.upload(tmp_path / "study.zip")
    expect(visitor.main.locator("h1")).to_have_text("Results")
    visitor.go("Data")
    visitor.click("back_0")
    expect(visitor.main).to_contain_text("'Second'")

    visitor.go("Methods")
    for _ in range(2):
        visitor.widget("use_bagging").locator("label").first.click()
        visitor.settle()
    expect(visitor.widget("over_bagging")).to_contain_text("Decision tree")
    expect(visitor.widget("over_bagging")).not_to_contain_text("Linear model")


def test_behind_https_a_visitor_keeps_their_work_and_is_not_offered_the_users(browser, server, visitor, tmp_path):
    if NGINX is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    _, study = keep_a_study(server, "private")
    (tmp_path / "study.zip").write_bytes(pack_study(made.finish(study)))
    visitor.page.reload()
    expect(visitor.main).to_contain_text("carry on with a study")

    with behind_nginx(tmp_path / "nginx", server.url) as url:
        guest = Visitor(browser, url, ignore_https_errors=True)
        expect(guest.main).to_contain_text("Or reopen a saved study")
        expect(guest.main).not_to_contain_text("carry on with a study")
        guest.upload(tmp_path / "study.zip", "saved")
        expect(guest.main.locator("h1")).to_have_text("Results")
        guest.page.reload()
        with guest.page.expect_download() as pending:
            guest.main.locator("[class*=st-key-download_] button:visible").first.click()
        assert pending.value.url.startswith(url) and "Decision tree" in pending.value.path().read_text("utf-8")
        ours = [cookie for cookie in guest.context.cookies() if cookie["name"].startswith("ensemble_lab")]
        assert {(cookie["secure"], cookie["sameSite"]) for cookie in ours} == {(True, "Strict")}

        stranger = Visitor(browser, guest.page.url, ignore_https_errors=True)
        expect(stranger.main).to_contain_text("There is no table yet")
        for other in (guest, stranger):
            assert other.foreign == []
            other.context.close()
