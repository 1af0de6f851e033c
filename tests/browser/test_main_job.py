"""From an upload to the charts, and what a user does on the way."""

import made
import pytest
from dashboard import Visitor
from playwright.sync_api import expect

from ensemble_core.methods.catalog import PRESETS

QUICK_ROWS = len(PRESETS["Quick"]) + 1
"""The baseline has a row too."""


def upload(visitor, tmp_path, frame, name="table.csv"):
    frame.to_csv(tmp_path / name, index=False)
    visitor.upload(tmp_path / name)
    expect(visitor.main).to_contain_text(f"{len(frame):,} rows, predicted from")


def board(visitor):
    return visitor.main.locator(".lab-table tbody tr")


@pytest.mark.parametrize(("classes", "metric"), [(3, "Log loss"), (0, "MAE")])
def test_an_upload_leads_to_a_leaderboard_and_filled_charts(visitor, tmp_path, classes, metric):
    upload(visitor, tmp_path, made.table(classes, 200))
    visitor.start("Quick")
    visitor.wait_for_run()
    expect(board(visitor)).to_have_count(QUICK_ROWS)
    expect(visitor.main.locator(".lab-box strong")).to_contain_text("Use ")
    expect(visitor.leaderboard.locator("tbody i")).to_have_count(QUICK_ROWS)
    expect(visitor.main.locator(".lab-still")).to_have_count(3)
    visitor.select("metric", metric)
    expect(visitor.main.locator(".lab-table th").nth(1)).to_have_text(metric)
    for view in ("Gains", "Evidence", "Every pair", "Speed"):
        visitor.view(view)
        assert visitor.charts()[0] >= 3
    for page in ("Bias and variance", "Learning curves", "Diversity"):
        visitor.go(page)
        assert min(visitor.charts()) >= 12
        assert not visitor.problems()
    visitor.page.reload()
    assert min(visitor.charts()) >= 12


def test_changed_settings_mark_results_and_tuning_joins_the_leaderboard(visitor, tmp_path):
    upload(visitor, tmp_path, made.table(2, 150))
    visitor.start("Quick")
    visitor.wait_for_run()
    visitor.go("Methods")
    visitor.main.get_by_text("Settings of a method").click()
    visitor.select("settings_of", "Gradient boosting")
    visitor.widget("form_gbdt_members").locator("input").fill("7")
    visitor.page.keyboard.press("Enter")
    visitor.settle()
    visitor.go("Results")
    expect(board(visitor).filter(has_text="out of date")).to_contain_text(["Gradient boosting"])
    expect(board(visitor).filter(has_text="out of date")).to_have_count(1)
    visitor.view("Tune")
    visitor.select("tune_method", "Nearest neighbours")
    visitor.click("tune")
    visitor.wait_for_run()
    expect(visitor.main).to_contain_text("Each fold made its own choice")
    visitor.view("Leaderboard")
    expect(board(visitor)).to_have_count(QUICK_ROWS + 1)
    expect(board(visitor).filter(has_text="out of date")).to_have_count(1)  # tuning refits nothing else


def test_stop_keeps_what_is_finished_and_a_new_table_never_gets_old_results(visitor, browser, server, tmp_path):
    visitor.click("sample_german_credit")
    visitor.click("next")
    visitor.view("Everything")
    visitor.widget("run").locator("button:visible").dblclick()
    expect(board(visitor).nth(2)).to_be_visible()
    visitor.page.reload()
    visitor.click("stop")
    expect(visitor.main).to_contain_text("You stopped it")
    expect(board(visitor).nth(2)).to_be_visible()
    expect(visitor.main).to_contain_text("Left out, since they have not finished")
    recommends = visitor.verdict()[0].startswith("Use ")  # not if only the weakest methods were done
    expect(visitor.leaderboard.locator(".lab-recommended")).to_have_count(int(recommends))

    visitor.go("Methods")
    other_tab = Visitor(browser, server.url, visitor.context)
    visitor.click("run")
    other_tab.main.get_by_text("Open another file").click()
    upload(other_tab, tmp_path, made.table(0, 60_000))  # so long to read that the progress bar's timer fires meanwhile
    other_tab.page.wait_for_timeout(1500)
    other_tab.page.reload()
    expect(other_tab.main).to_contain_text("60,000 rows, predicted from", timeout=20_000)
    expect(visitor.main).to_contain_text("There are no results yet")
    expect(board(visitor)).to_have_count(0)


def test_a_stale_tab_cannot_change_the_new_table(visitor, browser, server):
    visitor.click("sample_penguins")
    other_tab = Visitor(browser, server.url, visitor.context)
    other_tab.main.get_by_text("Open another file").click()
    other_tab.click("sample_concrete")
    visitor.select("target", "island")
    assert "Another tab" in visitor.problems()[0]
    expect(visitor.main).to_contain_text("1,030 rows")


def test_bad_files_are_explained_and_lose_nothing(visitor, tmp_path):
    (tmp_path / "one.csv").write_text("y\n1\n2\n")
    visitor.upload(tmp_path / "one.csv")
    expect(visitor.main.locator(".lab-error")).to_contain_text("one column")
    upload(visitor, tmp_path, made.table(2, 80))
    visitor.main.get_by_text("Open another file").click()
    visitor.upload(tmp_path / "one.csv")
    expect(visitor.main.locator(".lab-error")).to_contain_text("was not opened")
    expect(visitor.main).to_contain_text("80 rows, predicted from")


def test_a_notices_remedy_takes_one_click(visitor, tmp_path):
    upload(visitor, tmp_path, made.table(2, 80).assign(**{"![x](http://localhost:9/y)": range(1, 81)}))
    expect(visitor.main).to_contain_text("predicted from 5 columns")
    expect(visitor.main.locator(".lab-box")).to_contain_text(["![x](http://localhost:9/y)"])
    visitor.click("remedy_0_0")
    expect(visitor.main).to_contain_text("predicted from 6 columns")


def test_an_empty_page_says_what_to_do(visitor):
    for page in ("Methods", "Results", "Bias and variance", "Learning curves", "Diversity", "Combine"):
        visitor.go(page)
        expect(visitor.main.get_by_role("link", name="Choose the data")).to_be_visible()


def test_a_column_is_left_out_and_the_preview_shows_cells_as_text(visitor, tmp_path):
    frame = made.table(2, 80).assign(note=["<img src=//localhost:9/y>", "b"] * 40, size=[0.1, 2.0, None, 7.25] * 20)
    upload(visitor, tmp_path, frame)
    expect(board(visitor).nth(0)).to_contain_text("<img src=//localhost:9/y>")
    assert [board(visitor).nth(row).locator("td").last.inner_text() for row in range(4)] == ["0.1", "2", "", "7.25"]
    expect(visitor.main).to_contain_text("predicted from 7 columns")
    visitor.select("drop", "note")
    expect(visitor.main).to_contain_text("predicted from 6 columns")
    for panel, content in (("Groups, time", "Keep rows together by"), ("Correct how", "Decimal mark")):
        visitor.main.get_by_text(panel).click()
        expect(visitor.main.get_by_text(content, exact=True)).to_be_visible()
    visitor.main.get_by_text("Every column: its kind").click()
    expect(visitor.main.get_by_test_id("stDataFrame")).to_be_visible()


def test_a_chart_is_drawn_once_and_in_the_pages_own_colours(browser, server, tmp_path):
    visitor = Visitor(browser, server.url, color_scheme="dark")
    upload(visitor, tmp_path, made.table(2, 100))
    visitor.start("Quick")
    visitor.wait_for_run()
    visitor.page.evaluate(
        """() => new MutationObserver(() => document.querySelectorAll('.js-plotly-plot').forEach(plot => {
             if (plot.again === undefined) { plot.again = 0; plot.on('plotly_beforeplot', () => { plot.again++ }) }
           })).observe(document.body, {subtree: true, childList: true})"""
    )
    plot = visitor.main.locator(".js-plotly-plot")
    for page in ("Diversity", "Learning curves", "Bias and variance"):
        visitor.go(page)
        visitor.charts()
        redrawn = plot.evaluate_all("plots => plots.map(p => [p.again, p._fullLayout._redrawFromAutoMarginCount ?? 0])")
        assert redrawn == [[0, 0]] * plot.count(), page
    ink = visitor.main.locator("h1").evaluate("title => getComputedStyle(title).color")
    expect(plot.locator(".ytick text").first).to_have_css("fill", ink)
    expect(plot.locator(".main-svg").first).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    visitor.context.close()
