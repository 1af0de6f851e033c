"""From two kept studies to a name, a paired difference, a new file and a deletion."""

import io

import made
from playwright.sync_api import expect

from ensemble_core import Library, compare, load

MARKUP = "![x](http://127.0.0.2/y) <b>all</b>"


def test_a_user_names_compares_repeats_and_deletes_studies(visitor, server, tmp_path):
    rows = made.table(2, 120).rename(columns={"y": "bought"})
    rows.to_csv(tmp_path / "may.csv", index=False)
    rows.drop(columns="region").to_csv(tmp_path / "june.csv", index=False)
    library = Library(server.log.parent / "studies")
    quick = {"methods": "linear,tree", "scores_only": True, "workers": 0}
    whole = library.add(compare(tmp_path / "may.csv", "bought", **quick))
    part = library.add(compare(tmp_path / "may.csv", "bought", drop="mass [kg]", seed=1, **quick))

    visitor.go("Studies")
    expect(visitor.widget(f"study_{whole}")).to_contain_text("Use Linear model.")
    expect(visitor.widget(f"study_{part}")).to_contain_text("may.csv: bought (2)")
    visitor.click(f"more_{whole}")
    visitor.widget(f"name_{whole}").locator("input").fill(MARKUP)
    visitor.page.keyboard.press("Enter")
    expect(visitor.widget(f"study_{whole}").locator(".lab-study")).to_contain_text(MARKUP)
    saved = load(io.BytesIO(visitor.download(f"save_{whole}")))
    assert (saved.study.name, len(saved.leaderboard())) == (MARKUP, 3)

    visitor.view("Two studies")
    expect(visitor.main).to_contain_text("Their folds do not pair up.")
    expect(visitor.main.locator("tr", has_text="Columns only here")).to_contain_text("mass [kg]")
    visitor.click("share_folds")
    expect(visitor.main).to_contain_text("A is better.")
    visitor.wait_for_run()
    assert visitor.charts() == [4, 4]

    visitor.view("Library")
    visitor.click(f"more_{part}")
    visitor.click(f"delete_{part}")
    visitor.click(f"confirm_{part}")
    expect(visitor.widget(f"study_{part}")).to_have_count(0)
    assert part not in library.list().index
    visitor.click(f"more_{whole}")
    visitor.upload(tmp_path / "june.csv", "as_before")
    expect(visitor.main.locator("h1")).to_have_text("Data")
    expect(visitor.main).to_contain_text("The study learned from 'region', not found here.")
    visitor.go("Studies")
    visitor.click(f"open_{whole}")
    expect(visitor.main.locator("h1")).to_have_text("Results")
    assert visitor.problems() == []
