"""A retention analyst's job: from last year's customers, through a check and a list to call, to the hand-over."""

import io
import subprocess
import sys
import zipfile

import pandas as pd
from decision_tables import customers
from playwright.sync_api import expect


def downloaded(visitor, key):
    return pd.read_csv(io.BytesIO(visitor.download(key)))


def test_from_upload_to_hand_over(visitor, tmp_path):
    old = customers(500, 4)
    old.to_csv(tmp_path / "old.csv", index=False)
    visitor.upload(tmp_path / "old.csv")
    visitor.start("Quick")
    visitor.wait_for_run()

    see_whom_it_fails(visitor, old)
    visitor.go("Predict and export")
    check_later_files(visitor, old, tmp_path)

    customers(120, 3).drop(columns="left").to_csv(tmp_path / "now.csv", index=False)
    visitor.view("Score a file")
    score(visitor, tmp_path / "now.csv")
    scored = downloaded(visitor, "predictions_csv")

    visitor.view("List to act on")
    visitor.widget("list_top").locator("input").fill("20")
    visitor.page.keyboard.press("Enter")
    expect(visitor.main.locator(".lab-value").first).to_contain_text("of 20")
    visitor.wait_for_run()
    calls = downloaded(visitor, "list_csv")
    assert list(calls.probability_yes) == list(scored.probability_yes.nlargest(20))
    assert calls.reason_1.str.match("tenure|plan|price").all()

    visitor.view("Take away")
    zipfile.ZipFile(io.BytesIO(visitor.download("export_model"))).extractall(tmp_path / "model")
    subprocess.run([sys.executable, "-E", "predict.py", "../now.csv", "out.csv"], cwd=tmp_path / "model", check=True)
    handed_over = pd.read_csv(tmp_path / "model" / "out.csv")
    pd.testing.assert_frame_equal(handed_over, scored, check_exact=True)
    assert visitor.problems() == []


def see_whom_it_fails(visitor, old):
    visitor.go("Mistakes and drivers")
    expect(visitor.main.locator(".lab-warning", has_text="See Segments")).to_contain_text("left: yes")
    visitor.wait_for_run()
    visitor.view("Segments")
    visitor.select("segment_column", "plan")
    rows = downloaded(visitor, "held_out")
    assert list(rows.id) == list(old.id)
    leavers = rows[(rows.plan == "yearly") & (rows.left == "yes")]
    missed = f"{sum(leavers.prediction == 'no')} of {len(leavers)}"
    expect(visitor.main.get_by_role("row", name="yearly")).to_contain_text(missed)
    assert all(visitor.charts())


def check_later_files(visitor, old, folder):
    visitor.view("Check a later file")
    pd.concat([old.tail(40), customers(300, 5)]).to_csv(folder / "may.csv", index=False)
    score(visitor, folder / "may.csv")
    expect(visitor.main.locator(".lab-good")).to_contain_text("It held up")
    expect(visitor.main).to_contain_text("40 kept out")

    june = customers(300, 2)
    june.assign(price=1.4 * june.price, left=june.left.to_numpy()[::-1]).to_csv(folder / "june.csv", index=False)
    score(visitor, folder / "june.csv")
    expect(visitor.main).to_contain_text("It did not hold up")
    expect(visitor.main).to_contain_text("“price” is up")
    expect(visitor.widget("chart_shift_0")).to_be_visible()
    visitor.click("check_every")
    expect(visitor.main).to_contain_text("methods held up")
    every = downloaded(visitor, "download_check").set_index("method")
    assert len(every) > 2 and not every.held_up.drop("baseline").any()


def score(visitor, path):
    visitor.upload(path, "new")
    expect(visitor.main).to_contain_text(path.name)
    visitor.click("score")
    expect(visitor.widget("score")).to_have_count(0)
    visitor.wait_for_run()
