"""Many tables in one comparison, from upload to paper, and back from a saved file."""

import made
from dashboard import Visitor
from playwright.sync_api import expect

AWKWARD = "*a*_b_ $x$.csv"


def test_several_files_are_compared_opened_saved_and_reopened(visitor, browser, server):
    files = [
        {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
        for name, content in {
            AWKWARD: made.table(2, 80, messy=False).to_csv(index=False),
            "number.csv": made.table(3, 80, 1, messy=False).to_csv(index=False),
            "notes.txt": "just words",
        }.items()
    ]
    visitor.go("Studies")
    visitor.view("Many tables")
    visitor.upload(files, "many")
    visitor.select("many_target_1", "mass [kg]")
    expect(visitor.main).to_contain_text("80 rows; a number")
    visitor.widget("many_folds").locator("input").fill("2")
    visitor.page.keyboard.press("Enter")
    visitor.settle()
    visitor.click("many_run")
    visitor.wait_for_run()
    expect(visitor.main).to_contain_text("too few tables")
    expect(visitor.main).to_contain_text("notes.txt could not be studied")
    assert all(visitor.charts())
    visitor.view("Bias and variance")
    expect(visitor.main).to_contain_text("cuts variance most")
    visitor.view("For a paper")
    assert rb"{*}a{*}\_b\_ \$x\$.csv" in visitor.download("paper_latex")
    saved = visitor.download("many_save")

    expect(visitor.widget("many_open_0")).to_contain_text("*a*_b_ $x$")
    visitor.click("many_open_1")
    expect(visitor.main.locator("h1")).to_have_text("Results")
    expect(visitor.main).to_contain_text("RMSE")
    visitor.go("Predict and export")
    visitor.view("For a paper")
    assert "Predicting “mass [kg]”" in visitor.download("paper_word").decode()
    visitor.go("Studies")
    expect(visitor.main).to_contain_text("We studied 2 tables")
    assert visitor.problems() == []

    other = Visitor(browser, f"{server.url}/studies")
    other.view("Many tables")
    other.upload({"name": "saved.zip", "mimeType": "application/zip", "buffer": saved}, "many")
    expect(other.main).to_contain_text("too few tables")
    assert all(other.charts()) and other.problems() == []
    other.context.close()
