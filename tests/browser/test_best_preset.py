import made
from playwright.sync_api import expect


def test_best_is_given_a_budget_is_stopped_and_shows_what_its_blend_is_made_of(visitor, tmp_path):
    made.table(2, 150).to_csv(tmp_path / "table.csv", index=False)
    visitor.upload(tmp_path / "table.csv")
    visitor.click("next")
    visitor.view("Best")
    visitor.select("budget", "Up to 5 min")
    expect(visitor.main.get_by_role("checkbox", name="Blend")).to_be_checked()
    visitor.click("run")
    expect(visitor.leaderboard.filter(has_text="Blend (best)").first).to_be_visible()
    visitor.click("stop")
    visitor.wait_for_run()
    visitor.go("Combine")
    visitor.view("Blend")
    expect(visitor.main).to_contain_text("of its 24 members")
    expect(visitor.main).to_contain_text("What does each member add")
    expect(visitor.main).not_to_contain_text("Out of date")
    assert min(visitor.charts()) >= 7
    assert visitor.problems() == []
