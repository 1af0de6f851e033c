"""A lab analyst's job: from a file of concrete tests, through trying out a mix, to a model that an engineer runs."""

import io
import subprocess
import sys
import zipfile

import pandas as pd
from dashboard import ROOT
from playwright.sync_api import expect

from ensemble_core.wording import number


def figures(visitor):
    return visitor.main.locator(".lab-value").all_inner_texts()


def type_in(visitor, label, text):
    field = visitor.main.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")
    visitor.settle()


def test_from_upload_to_hand_over(visitor, tmp_path):
    tests = pd.read_csv(ROOT / "sample_data" / "concrete.csv").sample(frac=1, random_state=0)
    tests.columns = [name.removesuffix("_kg").replace("_mpa", " mpa") for name in tests]
    tests.head(300).to_csv(tmp_path / "tests.csv", index=False)
    mixes = tests.tail(40).drop(columns="strength mpa").reset_index(drop=True)
    mixes.loc[0, "cement"] = 0
    mixes.to_csv(tmp_path / "mixes.csv", index=False)

    visitor.upload(tmp_path / "tests.csv")
    visitor.start("Quick")
    visitor.wait_for_run()
    visitor.click("request_add_blend_to_these_charts")
    visitor.wait_for_run()
    expect(visitor.main.locator(".lab-still").first).to_contain_text("Blend")
    expect(visitor.main).to_contain_text("For Blend (light), more rows")
    visitor.go("Predict and export")
    visitor.upload(tmp_path / "mixes.csv", "new")
    visitor.click("score")
    expect(visitor.widget("predictions_csv")).to_be_visible()
    visitor.widget("file_reasons").get_by_text("2", exact=True).click()
    visitor.wait_for_run()
    dashboard = visitor.download("predictions_csv")
    scored = pd.read_csv(io.BytesIO(dashboard))
    assert list(scored)[8:] == ["prediction", "low", "high", "unusual", "reason_1", "reason_2"]
    assert scored.unusual[0].startswith("cement is below")
    assert scored.reason_1[scored.age_days <= 3].str.match(r"age_days = \d \(-").mean() > 0.5

    try_a_mix(visitor, scored)

    visitor.view("List to act on")
    type_in(visitor, "Rows you can act on", "5")
    expect(visitor.main.locator(".lab-value").first).to_have_text("5")
    visitor.wait_for_run()
    strongest = pd.read_csv(io.BytesIO(visitor.download("list_csv")))
    assert list(strongest.prediction) == list(scored.prediction.nlargest(5))
    assert list(strongest["rank"]) == [1, 2, 3, 4, 5] and strongest.reason_3.notna().all()

    visitor.view("Take away")
    expect(visitor.main).to_contain_text("rows of your table")
    zipfile.ZipFile(io.BytesIO(visitor.download("export_model"))).extractall(tmp_path / "model")
    subprocess.run([sys.executable, "-E", "predict.py", "../mixes.csv", "out.csv"], cwd=tmp_path / "model", check=True)
    handed_over = pd.read_csv(tmp_path / "model" / "out.csv")
    pd.testing.assert_frame_equal(handed_over, scored.iloc[:, :-2], check_exact=True)
    assert visitor.problems() == []


def try_a_mix(visitor, scored):
    visitor.view("What if")
    expect(visitor.widget("chart_case_curves")).to_be_visible()
    typical = float(figures(visitor)[0])
    assert all(visitor.charts())
    type_in(visitor, "age_days", "3")  # a screen reader, too, gets the name as it is
    expect(visitor.main).to_contain_text("“age_days = 3” lowers it most")
    assert float(figures(visitor)[0]) < typical - 5
    type_in(visitor, "cement", "0")
    expect(visitor.main.locator(".lab-warning")).to_contain_text("cement is below")

    visitor.select("case_source", "A row of the new file")
    type_in(visitor, "Row", "7")
    row = scored.iloc[6]
    expect(visitor.main.locator(".lab-value")).to_have_text(
        [number(row.prediction), f"{number(row.low)} to {number(row.high)}"]
    )
    expect(visitor.main.get_by_label("water", exact=True)).to_have_value(f"{row.water:g}")
