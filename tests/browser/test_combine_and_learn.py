import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import ensemble_core

IMAGE = "![x](x.png) <b>rare</b>"


def open_combine(visitor, folder, target):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(150, 3)), columns=list("abc"))
    frame["y"] = target(frame.a + frame.b * frame.c + rng.normal(0, 0.5, 150))
    methods = ["tree", "linear", "knn", "stump", "stacking:tree+linear+knn"]
    ensemble_core.compare(frame, "y", methods, folds=3, scores_only=True, workers=0).save(folder / "study.zip")
    visitor.upload(folder / "study.zip", "saved")
    expect(visitor.main.locator("h1")).to_have_text("Results")
    visitor.go("Combine")


def numbers(visitor, key):
    table = pd.read_csv(io.BytesIO(visitor.download(f"download_{key}")))
    return table.set_index(table.columns[0]).iloc[:, 0]


def remove_member(visitor, name):
    visitor.widget("combined").get_by_role("button", name=f"Remove {name}").click()
    visitor.settle()


def nudge(visitor, key, button):
    visitor.widget(key).get_by_role("slider").press(button)
    visitor.page.wait_for_timeout(300)
    visitor.settle()


def test_a_combination_joins_the_leaderboard_with_the_score_that_it_showed(visitor, tmp_path):
    open_combine(visitor, tmp_path, lambda values: np.where(values > 0.4, IMAGE, "common"))
    expect(visitor.main).to_contain_text(f"The veto answers “y: {IMAGE}”")
    visitor.main.get_by_text("The veto's settings").click()
    visitor.widget("veto_class").scroll_into_view_if_needed()
    visitor.page.wait_for_timeout(600)  # a list closes if the page scrolls, as it does while the panel opens
    visitor.select("veto_class", "common")
    visitor.select("metric", "ROC AUC")
    expect(visitor.main).to_contain_text("These settings cannot change ROC AUC")
    visitor.select("metric", "Accuracy")
    expect(visitor.main).not_to_contain_text("These settings cannot change")
    visitor.main.get_by_text("The veto's settings").click()
    visitor.settle()
    expect(visitor.main).to_contain_text("The veto answers “y: common”")
    for view in ("Declining to answer", "How many members", "Weights", "Rules"):
        visitor.view(view)
        assert visitor.charts()[0] >= 3
        assert visitor.problems() == []

    visitor.select("combined", "Decision stump")
    visitor.page.keyboard.press("Escape")
    expect(visitor.main).to_contain_text("other rows of the same held-out fold")
    visitor.click("request_learn_from_all_the_rows")
    visitor.wait_for_run()
    expect(visitor.main).to_contain_text("as on the leaderboard")
    shown = numbers(visitor, "rules")
    assert "Stacking" not in shown
    visitor.select("combination", "Bayesian")
    visitor.click("add_combination")
    visitor.wait_for_run()
    expect(visitor.main).to_contain_text("It is on the leaderboard")
    visitor.go("Results")
    expect(visitor.leaderboard.locator("tr", has_text="Voting (bayesian)")).to_contain_text(f"{shown['Bayesian']:.3f}")


def test_combining_numbers(visitor, tmp_path):
    open_combine(visitor, tmp_path, lambda values: values)
    assert {"Median", "Stacking", "Oracle"} <= set(numbers(visitor, "rules").index)
    expect(visitor.main).not_to_contain_text("Declining to answer")
    visitor.view("Weights")
    remove_member(visitor, "Decision tree")
    visitor.select("weights_of", "Stacking")
    expect(visitor.main).to_contain_text("have not been stacked yet")
    visitor.click("request_stack_these_members")
    visitor.wait_for_run()
    expect(visitor.main).to_contain_text("Stacking gives most say to")
    visitor.select("weights_of", "Greedy selection")
    assert numbers(visitor, "weights").sum() == pytest.approx(1)
    remove_member(visitor, "Linear model")
    expect(visitor.main).to_contain_text("Choose at least two members")
    assert visitor.problems() == []


def test_learning_needs_no_table(visitor):
    visitor.page.goto(f"{visitor.url}/learn")
    nudge(visitor, "learn_correlation", "Home")
    expect(visitor.main).to_contain_text("92.2%")
    for view in ("Boundaries", "Gradient boosting", "Noise, bias and variance", "AdaBoost"):
        visitor.view(view)
        assert visitor.charts()[0] > 100
        assert visitor.problems() == []
    nudge(visitor, "learn_round", "End")
    expect(visitor.main).to_contain_text("The stump of round 60")
    nudge(visitor, "learn_round", "ArrowLeft")
    nudge(visitor, "learn_round", "ArrowLeft")
    visitor.click("play")
    expect(visitor.main).to_contain_text("The stump of round 60")
    expect(visitor.widget("play")).to_contain_text("Play")
    visitor.view("The families")
    expect(visitor.main).to_contain_text("Random forest")
