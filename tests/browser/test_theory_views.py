import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from ensemble_core import compare

MARKUP = "<b>up</b> ![x](a.png)"


def open_study(visitor, path, classes, rows=240):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "Row"])
    signal = frame.a + frame.b + rng.normal(0, 0.5, rows)
    frame["y"] = np.where(signal > 0, MARKUP, "down") if classes else signal
    methods = ["tree", "bagging:tree", "adaboost:stump"]
    compare(frame, "y", methods, members=5, folds=3, workers=0).save(path / "study.zip")
    visitor.upload(path / "study.zip", "saved")
    expect(visitor.page.get_by_test_id("stSidebar")).to_contain_text(f"from {rows} rows")


def see(visitor, view, titles, request=""):
    visitor.view(view)
    if request:
        visitor.click(f"request_{request}")
        visitor.wait_for_run()
    for title in titles:
        expect(visitor.main.get_by_role("heading", name=title)).to_be_visible()
    expect(visitor.main.locator(".js-plotly-plot")).to_have_count(len(titles))
    assert all(visitor.charts())
    assert visitor.problems() == []


def test_every_view_for_classes(visitor, tmp_path):
    open_study(visitor, tmp_path, classes=True)
    visitor.go("Bias and variance")
    see(visitor, "Map", ["change about its learner"])
    see(visitor, "Error", ["error come from"], "tighten_the_figures")
    expect(visitor.main).to_contain_text("5 shuffles")
    see(visitor, "By rows", ["more rows remove"], "try_fewer_rows")
    see(visitor, "By members", ["more members change"], "measure_the_members")
    see(visitor, "Helpful variance", ["variance hurt"], "measure_both_kinds")

    visitor.go("Learning curves")
    see(visitor, "Members", ["more members help"])
    see(visitor, "Rows", ["more rows help"])
    see(visitor, "Complexity", ["simpler or a more flexible", "trade bias for variance"], "try_each_value")
    see(visitor, "Wrong labels", ["stand up to wrong labels"], "try_wrong_labels")
    see(visitor, "Boosting rounds", ["each round of boosting"])
    see(visitor, "Heavy rows", ["soak up the weight"])
    expect(visitor.main.locator("table")).to_contain_text(MARKUP)
    listed = pd.read_csv(io.BytesIO(visitor.download("download_heavy_rows")))
    assert set(listed["Target"]) == {MARKUP, "down"}

    visitor.go("Diversity")
    see(visitor, "Alone and together", ["better than its members"])
    see(visitor, "Good and different", ["both good and different"])
    see(visitor, "Pairs", ["same mistakes"])
    see(visitor, "The vote", ["independent members", "help or hurt"])
    see(visitor, "Margins", ["votes won", "strong, and unrelated"])
    visitor.view("Measures")
    expect(visitor.main.locator("table").first.locator("th")).to_have_count(11)


def test_a_small_table_of_numbers_gets_the_views_that_apply(visitor, tmp_path):
    open_study(visitor, tmp_path, classes=False, rows=90)
    visitor.go("Bias and variance")
    see(visitor, "By members", ["more members change"], "measure_the_members")
    expect(visitor.main).not_to_contain_text("Helpful variance")
    visitor.view("By rows")
    expect(visitor.main).to_contain_text("too few rows")
    visitor.go("Learning curves")
    see(visitor, "Heavy rows", ["soak up the weight"])
    visitor.go("Diversity")
    see(visitor, "Averaging", ["averaging remove"])
    expect(visitor.main).not_to_contain_text("Margins")
