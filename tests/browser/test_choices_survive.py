"""What the user set up survives another sheet, header line, target or file, and out-of-date results stay theirs."""

import made
import numpy as np
import pandas as pd
from playwright.sync_api import expect

ROWS = made.noise(60, columns=2).assign(
    churn=np.tile(["left", "stayed", "stayed"], 20), refund=np.arange(60) % 7, spend=np.arange(60) ** 1.5 % 17
)


def chosen(visitor, key):
    return visitor.widget(key).locator("input")


def type_in(visitor, key, text):
    chosen(visitor, key).fill(text)
    visitor.page.keyboard.press("Enter")
    visitor.settle()


def open_panel(visitor, title, key):
    if not visitor.widget(key).is_visible():
        visitor.main.get_by_text(title).click()
    visitor.widget(key).scroll_into_view_if_needed()  # a list closes when the page scrolls under it
    visitor.settle()


def test_choices_survive_the_sheet_the_header_the_target_and_tuning(visitor, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        ROWS.to_excel(book, sheet_name="First", index=False)
        ROWS.replace({"stayed": "active"}).to_excel(book, sheet_name="Second", index=False)
    visitor.upload(tmp_path / "book.xlsx")
    visitor.select("target", "churn")
    visitor.select("positive", "stayed")
    visitor.select("drop", "refund")
    visitor.page.keyboard.press("Escape")

    open_panel(visitor, "Correct how", "sheet")
    visitor.select("sheet", "Second")
    expect(visitor.main).to_contain_text("'stayed'")
    expect(visitor.widget("positive")).to_be_visible()
    type_in(visitor, "header_row", "0")
    expect(chosen(visitor, "target")).to_have_value("column_4")
    expect(visitor.widget("drop")).to_contain_text("column_5")
    type_in(visitor, "header_row", "1")
    expect(chosen(visitor, "target")).to_have_value("churn")
    expect(visitor.widget("drop")).to_contain_text("refund")

    visitor.go("Methods")
    open_panel(visitor, "Folds, repeats", "ids")
    type_in(visitor, "folds", "2")
    visitor.widget("ids").get_by_role("button", name="Clear all").click()
    visitor.settle()
    for method in ("naive_bayes", "knn"):
        type_in(visitor, "ids", method)
        visitor.page.keyboard.press("Escape")
    visitor.click("run")
    visitor.wait_for_run()

    visitor.go("Data")
    visitor.select("target", "spend")
    visitor.go("Results")
    visitor.view("Tune")
    visitor.click("tune")
    visitor.wait_for_run()
    expect(visitor.main).to_contain_text("Each fold made its own choice")
    visitor.view("Leaderboard")
    expect(visitor.main).to_contain_text("Naive Bayes")  # still the study of classes

    visitor.go("Data")
    expect(chosen(visitor, "target")).to_have_value("spend")
    visitor.select("target", "churn")
    visitor.go("Methods")
    open_panel(visitor, "Folds, repeats", "ids")
    expect(visitor.widget("ids")).to_contain_text("naive_bayes")
    expect(chosen(visitor, "folds")).to_have_value("2")
    assert visitor.problems() == []
