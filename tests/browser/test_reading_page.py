"""Checking and correcting how a file was read."""

from playwright.sync_api import expect


def test_rows_are_kept_or_left_out_and_another_encoding_is_one_click_away(visitor, tmp_path):
    rows = [(["Łódź", "Gdańsk"][n % 2], n * n % 97, n * 37 % 101) for n in range(60)]
    rows.append(("", sum(row[1] for row in rows), sum(row[2] for row in rows)))
    text = "city,visits,spend\n" + "".join(f"{city},{visits},{spend}\n" for city, visits, spend in rows)
    (tmp_path / "shops.csv").write_bytes(text.encode("cp1250"))
    visitor.upload(tmp_path / "shops.csv")
    expect(visitor.main).to_contain_text("Read 60 rows")
    expect(visitor.main).to_contain_text("The file is not Unicode")

    visitor.main.get_by_role("button", name="Central European").click()
    expect(visitor.main.locator(".lab-table tbody tr").first).to_contain_text("Łódź")

    visitor.main.get_by_text("The last rows").click()
    editor = visitor.main.get_by_test_id("stDataFrame")
    expect(editor.locator("tbody tr")).to_have_count(7)
    visitor.settle()
    editor.scroll_into_view_if_needed()
    editor.click(position={"x": 30, "y": editor.bounding_box()["height"] - 18})  # "Use", in the total's row
    expect(editor.locator("tbody tr").last.locator("td").first).to_be_focused()  # a frame after the click
    visitor.page.keyboard.press("Space")
    expect(visitor.main).to_contain_text("Read 61 rows")

    visitor.widget("drop_rows").locator("input").fill("3, 10-12")
    visitor.page.keyboard.press("Enter")
    expect(visitor.main).to_contain_text("Read 57 rows")
    expect(visitor.main).to_contain_text("as you asked (lines 3, 10, 11 and 12)")
