"""The report's first page, on paper."""

import re

import numpy as np
import pytest
from decision_tables import chance_of_leaving, customers
from playwright.sync_api import expect

from ensemble_core import compare

METHODS = (
    "linear,naive_bayes,knn,stump,bagging:linear@members=4,subspace:naive_bayes,bagging:naive_bayes,"
    "adaboost:naive_bayes,subspace:linear"
)
TITLE = "Which of our customers in the northern region are likely to leave within the coming year?"
CUT_NAMES = """names => names.filter(name => name.scrollWidth > name.clientWidth
  || name.scrollHeight > name.clientHeight + 2).map(name => name.textContent)"""


def customers_who_call():
    frame = customers(900)
    rng = np.random.default_rng(0)
    calls = {f"Calls to the service desk in quarter {n}": rng.normal(size=len(frame)) for n in range(1, 6)}
    leaves = chance_of_leaving(frame) + 0.2 * sum(calls.values()) + rng.normal(0, 0.2, len(frame)) > 0.5
    return frame.assign(**calls, left=np.where(leaves, "yes", "no"))


@pytest.mark.parametrize("leaks", [[], ["Refund paid", "Exit survey"]])
def test_with_long_names_and_doubts_it_fills_one_sheet_and_cuts_no_name(browser, tmp_path, leaks):
    frame = customers_who_call()
    for seed, name in enumerate(leaks):
        frame[name] = (frame.left == "yes") + np.random.default_rng(seed).normal(0, 0.2, len(frame))
    results = compare(frame, "left", METHODS, members=3, folds=4, workers=0).with_importance()
    results.report(tmp_path / "report.html", cutoff=0.3, title=TITLE)
    with browser.new_context(viewport={"width": 700, "height": 950}, java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        page.emulate_media(media="print")
        page.evaluate("document.querySelectorAll('.first ~ *').forEach(later => later.remove())")
        expect(page.locator(".first")).to_contain_text("What drives the predictions")
        expect(page.locator(".doubt")).to_have_count(2 if leaks else 0)
        assert page.locator(".ranks span").evaluate_all(CUT_NAMES) == []
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1, paper
