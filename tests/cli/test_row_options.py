import json

import made


def test_rows_are_left_out_or_kept_by_their_line(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("city,size\n" + "Oslo,1\nRome,2\n" * 5 + "Total,15\n")
    printed = made.command("inspect", path, "--json", "--drop-rows", "2,4-6", "--keep-rows", "12")
    assert json.loads(printed.stdout)["rows"] == 11 - 4
