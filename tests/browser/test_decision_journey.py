"""From an upload, through the verdict, the report and a saved study, to a list of predictions."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from dashboard import Visitor
from playwright.sync_api import expect

from ensemble_core import load

PICTURE, SCRIPT, MATHS = "![x](http://127.0.0.2/y)", "<script>document.title='run'</script>", "$a$"
PNG = b"\x89PNG"


def table(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 3)).round(2)
    leaves = x @ [2, -1, 1] + rng.logistic(size=rows) > 1
    ids = {"id": [f"K{seed}-{row:04}" for row in range(rows)]}
    return pd.DataFrame(
        ids | {PICTURE: x[:, 0], SCRIPT: x[:, 1], MATHS: x[:, 2], "churn": np.where(leaves, "<b>go</b>", "stay")}
    )


def photograph(page):
    page.locator(".js-plotly-plot").first.hover()
    with page.expect_download() as pending:
        page.locator(".modebar-btn[data-title^=Download]").first.click()
    return Path(pending.value.path()).read_bytes()


def test_from_upload_to_predictions(visitor, browser, server, tmp_path):
    table(300, 0).to_csv(tmp_path / "old.csv", index=False)
    visitor.upload(tmp_path / "old.csv")
    visitor.start("Quick")
    visitor.wait_for_run()
    verdict = visitor.verdict()

    visitor.go("Mistakes and drivers")
    for view in ("Confusion", "Classes", "ROC", "Precision", "Reach", "Calibration"):
        visitor.view(view)
        assert visitor.charts()[0] > 0
        assert visitor.problems() == []
    assert photograph(visitor.page).startswith(PNG)
    visitor.view("Hard rows")
    assert PICTURE in pd.read_csv(io.BytesIO(visitor.download("download_hard_rows")))
    visitor.view("Drivers")
    visitor.wait_for_run()
    expect(visitor.main).to_contain_text(f"relies most clearly on “{PICTURE}”")
    expect(visitor.main.locator(".ytick").first).to_have_text(PICTURE)
    visitor.view("Effects")
    expect(visitor.widget("chart_column_effect")).to_contain_text(PICTURE)
    cutoff = cheapest_cutoff(visitor)
    assert cutoff < 0.5

    visitor.go("Predict and export")
    expect(visitor.main.get_by_test_id("stFileUploader")).to_be_visible()
    new = table(40, 1).drop(columns="churn").iloc[:, ::-1]
    new.to_csv(tmp_path / "new.csv", index=False, sep=";")
    flagged = score(visitor, tmp_path / "new.csv")
    assert (flagged.prediction == "<b>go</b>").equals(flagged["probability_<b>go</b>"] >= cutoff)
    visitor.view("Take away")
    expect(visitor.main).to_contain_text("contains your whole table")
    assert b"compare(" in visitor.download("export_script")
    assert zipfile.is_zipfile(io.BytesIO(visitor.download("export_workbook")))
    (tmp_path / "study.zip").write_bytes(visitor.download("export_study"))
    (tmp_path / "report.html").write_bytes(visitor.download("export_report"))
    check_report(browser, tmp_path / "report.html", verdict, cutoff)

    colleague = Visitor(browser, server.url)
    colleague.upload(tmp_path / "study.zip", "saved")
    assert colleague.verdict() == verdict
    colleague.go("Predict and export")
    new.drop(columns=MATHS).to_csv(tmp_path / "short.csv", index=False)
    colleague.upload(tmp_path / "short.csv", "new")
    expect(colleague.main.locator(".lab-error")).to_contain_text(MATHS)
    scored = score(colleague, tmp_path / "new.csv")
    pd.testing.assert_frame_equal(scored[list(new)], new)
    pd.testing.assert_frame_equal(scored, flagged)
    pd.testing.assert_frame_equal(scored, load(tmp_path / "study.zip").predict(new), check_dtype=False)
    assert colleague.problems() == colleague.foreign == []
    colleague.context.close()


def cheapest_cutoff(visitor):
    """Each cost is typed without Enter. The second replaces one whose cut-off is far from it."""
    visitor.view("Cut-off")
    visitor.main.get_by_text("Which cut-off is cheapest?").click()
    cutoffs = []
    for costs in ({"false_alarm_cost": "1", "miss_cost": "0.1"}, {"miss_cost": "5"}):
        for key, cost in costs.items():
            visitor.settle()
            visitor.widget(key).locator("input").fill(cost)
        visitor.click("use_cheapest")
        expect(visitor.main).to_contain_text(f"” {cost}")
        cutoffs.append(re.search(r"cheapest cut-off is ([\d.]*\d)", visitor.main.inner_text())[1])
        expect(visitor.main).to_contain_text(f"At a cut-off of {cutoffs[-1]}, you flag")
    assert float(cutoffs[0]) > float(cutoffs[1])
    visitor.view("Confusion")
    expect(visitor.main).to_contain_text(f"At a cut-off of {cutoffs[1]}, ")
    return float(cutoffs[1])


def score(visitor, path):
    visitor.upload(path, "new")
    visitor.click("score")
    visitor.wait_for_run()
    return pd.read_csv(io.BytesIO(visitor.download("predictions_csv")), sep=";", na_filter=False)


def check_report(browser, path, verdict, cutoff):
    with browser.new_context(offline=True) as context:
        page, asked, errors = context.new_page(), [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        expect(page.locator(".js-plotly-plot")).to_have_count(page.locator("figure").count())
        expect(page.locator(".box strong, #verdict p")).to_have_text(verdict)
        for words in (PICTURE, SCRIPT, MATHS, "<b>go</b>", f"the chosen cut-off of {cutoff}"):
            expect(page.locator("body")).to_contain_text(words, use_inner_text=True)
        assert page.title() == "Predicting “churn”"
        assert (asked, errors) == ([path.as_uri()], [])
        assert photograph(page).startswith(PNG)
        assert page.pdf().startswith(b"%PDF")
