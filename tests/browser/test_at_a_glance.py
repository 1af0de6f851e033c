"""What a laptop's first screen shows, and the pictures on the Data and Methods pages."""

import made
import numpy as np
import pandas as pd
import pytest
from dashboard import Visitor
from playwright.sync_api import expect

from ensemble_core import compare

LAPTOP = {"width": 1366, "height": 768}
MOST_WORDS = 80
CLASSICS = (
    "tree,stump,linear,knn,naive_bayes,bagging:tree,adaboost:stump,random_forest,extra_trees,gbdt,voting,stacking"
)
WORDS_BEFORE = """chart => {
  const range = document.createRange()
  range.setStart(document.querySelector('[data-testid=stMain]'), 0)
  range.setEndBefore(chart)
  const walker = document.createTreeWalker(range.commonAncestorContainer, NodeFilter.SHOW_TEXT), words = []
  while (walker.nextNode()) {
    const text = walker.currentNode
    const shown = text.parentElement.checkVisibility() && !text.parentElement.closest('[data-testid=stIconMaterial]')
    if (shown && range.intersectsNode(text)) words.push(...text.data.match(/\\S+/g) ?? [])
  }
  return words
}"""


@pytest.fixture
def laptop(browser, server):
    visitor = Visitor(browser, server.url, viewport=LAPTOP)
    yield visitor
    visitor.context.close()


def check_first_screen(visitor):
    chart = visitor.leaderboard
    expect(chart).to_contain_text("Recommended")
    expect(visitor.main.locator(".lab-figure")).to_have_count(3)
    for part in (visitor.widget("headline"), visitor.main.locator(".lab-figures"), chart):
        box = part.bounding_box()
        assert 0 <= box["y"] < box["y"] + box["height"] <= LAPTOP["height"]
    words = chart.evaluate(WORDS_BEFORE)
    assert "Use" in words
    assert len(words) <= MOST_WORDS, " ".join(words)


def test_one_click_on_a_sample_gives_the_answer_on_one_screen_and_three_charts_of_why(laptop):
    laptop.click("results_penguins")
    expect(laptop.main.locator("h1")).to_have_text("Results")
    laptop.wait_for_run()
    check_first_screen(laptop)
    small = laptop.main.locator(".lab-still")
    expect(small).to_have_count(3)
    assert len({round(chart.bounding_box()["y"]) for chart in small.all()}) == 1
    assert any("On new rows like these" in sentence for sentence in laptop.verdict())
    laptop.view("Speed")
    expect(laptop.widget("chart_speed")).to_contain_text("Time to train")
    laptop.select("metric", "Log loss")
    expect(laptop.widget("chart_speed")).to_contain_text("Log loss")
    laptop.view("Gains")
    expect(laptop.widget("chart_ensemble_gains")).to_contain_text("Gain in Log loss")
    laptop.main.get_by_role("link", name="Diversity").click()
    expect(laptop.main.locator("h1")).to_have_text("Diversity")


def test_an_open_doubt_is_on_the_first_screen_too(laptop, tmp_path):
    frame = made.table(2, 120)
    frame["late"] = pd.factorize(frame.y)[0] + np.random.default_rng(0).normal(0, 0.01, len(frame))
    compare(frame, "y", CLASSICS, members=3, folds=2, scores_only=True, workers=0).save(tmp_path / "study.zip")
    laptop.upload(tmp_path / "study.zip", "saved")
    check_first_screen(laptop)
    expect(laptop.widget("doubts")).to_be_in_viewport(ratio=1)
    expect(laptop.widget("doubts")).to_contain_text("'late' alone gives 'y' away")


def test_the_data_page_pictures_the_target_and_each_column(laptop, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 25)).round(2)).add_prefix("noise ")
    frame["<b>plan</b>"] = rng.choice(['"><i>', "b", None], 200, p=[0.45, 0.45, 0.1])
    frame["y"] = np.where(rng.random(200) < np.where(frame["<b>plan</b>"] == '"><i>', 0.7, 0.1), "yes", "no")
    frame.to_csv(tmp_path / "table.csv", index=False)
    laptop.upload(tmp_path / "table.csv")
    expect(laptop.main.locator(".lab-target")).to_contain_text(f"{sum(frame.y == 'yes')} (")
    rows = laptop.main.locator(".lab-columns tbody tr")
    for words in ("<b>plan</b>", '"><i>', f"{frame['<b>plan</b>'].isna().sum()} cells missing", "“y: yes”"):
        expect(rows.first).to_contain_text(words)
    expect(rows.first.get_by_role("img")).to_have_count(2)
    laptop.widget("find_column").locator("input").fill("noise 24")
    laptop.page.keyboard.press("Enter")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text(f"{frame['noise 24'].min():g} to {frame['noise 24'].max():g}")


def test_the_rarer_families_appear_on_request_or_once_one_is_chosen_and_then_stay(laptop):
    laptop.click("sample_penguins")
    laptop.click("next")
    expect(laptop.widget("use_bagging")).to_be_visible()
    expect(laptop.widget("use_rotation_forest")).to_have_count(0)
    expect(laptop.main).to_contain_text("Rotation forest")
    laptop.click("all_families")
    laptop.widget("use_rotation_forest").locator("label").first.click()
    expect(laptop.widget("run_bar")).to_contain_text("13 methods")

    laptop.go("Data")
    laptop.main.get_by_text("Open another file").click()
    laptop.click("sample_concrete")
    laptop.click("next")
    laptop.view("Everything")
    expect(laptop.widget("use_rotation_forest").locator("input")).to_be_checked()
    laptop.view("Standard")
    expect(laptop.widget("use_rotation_forest").locator("input")).not_to_be_checked()


def test_a_variant_needs_no_id_and_a_faulty_id_is_refused_where_it_was_typed(laptop):
    laptop.click("sample_penguins")
    laptop.click("next")
    expect(laptop.main.get_by_alt_text("Diagram of Bagging")).to_be_visible()
    laptop.main.get_by_text("Settings of a method").click()
    depth = laptop.widget("form_tree_max_depth").locator("input")
    expect(depth).to_have_value("")
    expect(depth).to_have_attribute("placeholder", "No limit")
    depth.fill("3")
    laptop.click("add_variant")
    expect(laptop.widget("variants")).to_contain_text("Decision tree (depth 3)")
    expect(depth).to_have_value("")

    laptop.main.get_by_text("Folds, repeats").click()
    laptop.select("ids", "forrest")
    error = laptop.main.locator(".lab-error")
    expect(error).to_contain_text("There is no method called 'forrest'")
    assert 0 < laptop.widget("ids").bounding_box()["y"] - error.bounding_box()["y"] < 120
    expect(laptop.widget("run").locator("button:visible")).to_be_enabled()
