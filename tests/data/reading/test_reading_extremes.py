import signal

import numpy as np
import pandas as pd
import pytest

from ensemble_core import compare
from ensemble_core.cli.main import main
from ensemble_core.data.reading import read_like, read_table
from ensemble_core.data.table import ReadOptions
from ensemble_core.errors import InputError

SHAPES = {
    "weight": lambda random, n: random.normal(80, 15, n).round(1),
    "rating": lambda random, n: random.integers(1, 6, n) * 1.0,
    "tick": lambda random, n: random.integers(0, 2, n) * 1.0,
    "change": lambda random, n: random.normal(0, 5, n).round(2),
    "revenue": lambda random, n: random.lognormal(6, 1.5, n).round(2),
    "gain": lambda random, n: (random.random(n) < 0.1) * random.lognormal(8, 1.2, n).round(),
    "returns": lambda random, n: random.standard_t(3, n),
    "claims": lambda random, n: random.pareto(1.1, n),
}


def drawn(shape, *first, seed=0):
    values = SHAPES[shape](np.random.default_rng(seed), 400)
    values[: len(first)] = first
    return values


def file_of(values):
    return pd.DataFrame({"x": values, "row": range(len(values))}).to_csv(index=False).encode()


def notices(table, kind):
    return [notice for notice in table.notices if notice.kind == kind]


@pytest.mark.parametrize(
    ("shape", "codes"),
    [
        ("weight", [-999] * 3),
        ("weight", [99999]),
        ("weight", [999.9, -99, 9999]),
        ("weight", [-999] * 300),
        ("rating", [99, 98, 99]),
        ("rating", [-9, -9]),
        ("tick", [99, 99]),
        ("change", [-9999, -9999]),
        ("revenue", [-99, -99]),
        ("revenue", [999_999_999] * 2),
    ],
)
def test_codes_are_missing_and_one_click_brings_them_back(shape, codes):
    values = drawn(shape, *codes)
    table = read_table(file_of(values))
    np.testing.assert_array_equal(table.frame["x"], [np.nan] * len(codes) + list(values[len(codes) :]))
    (notice,) = notices(table, "missing_code")
    undone = read_table(file_of(values), ReadOptions(**notice.remedies[0].changes))
    np.testing.assert_array_equal(undone.frame["x"], values)


def test_codes_are_named_with_their_lines():
    (notice,) = notices(read_table(file_of(drawn("weight", -999, 70, -999))), "missing_code")
    assert "2 cells" in notice.message
    assert "-999 in 'x' (lines 2 and 4)" in notice.message


@pytest.mark.parametrize(
    "values",
    [
        drawn("revenue", 999, 999, 9999),
        drawn("gain", *[99999] * 3),
        drawn("weight", 99, 99),
        drawn("change", -9, -9),
        [19, 29, 49, 79, 99, 149, 999] * 20,
        [4.99, 9.99, 12.5, 19.99, 99.99] * 20,
        [*range(10, 500, 7), 999],
        [0, 99] * 20,
    ],
)
def test_honest_nines_stay(values):
    np.testing.assert_array_equal(read_table(file_of(values)).frame["x"], values)


def test_a_large_code_in_most_of_a_column_is_kept_and_pointed_out():
    values = drawn("rating", *[999] * 380)
    table = read_table(file_of(values))
    (notice,) = notices(table, "kept_code")
    assert table.columns[0].missing == 0
    assert read_table(file_of(values), ReadOptions(**notice.remedies[0].changes)).columns[0].missing == 380


def test_far_cells_of_all_columns_are_kept_and_named_in_one_notice():
    frame = pd.DataFrame({"a": drawn("weight", 80, 812.5), "b": drawn("change", -120, 0, 150)})
    table = read_table(frame)
    (notice,) = table.notices
    assert "812.5 in 'a' (row 2); -120 and 150 in 'b' (rows 1 and 3)" in notice.message
    pd.testing.assert_frame_equal(table.frame, frame)
    mended = read_table(frame, ReadOptions(**notice.remedies[0].changes))
    assert [column.missing for column in mended.columns] == [1, 2]


@pytest.mark.parametrize("shape", SHAPES)
def test_honest_tails_seldom_raise_an_alarm(shape):
    table = read_table(pd.DataFrame({seed: drawn(shape, seed=seed) for seed in range(200)}))
    assert sum(len(notice.columns) for notice in table.notices) <= 0.03 * 200


def test_a_new_row_is_read_by_the_known_column():
    def new(known, value):
        return read_like(f"x\n{value}\n".encode(), known, ["x"])[0]

    coded = file_of(drawn("rating", 99, 99))
    assert new(read_table(coded), 99).columns[0].missing == 1
    assert new(read_table(coded, ReadOptions(missing_codes={"x": ()})), 99).columns[0].missing == 0
    clean = read_table(file_of(drawn("weight")))
    assert [new(clean, value).columns[0].missing for value in (-999, 9999, 99, 5000)] == [1, 1, 0, 0]
    assert "5000 in 'x' (line 2)" in new(clean, 5000).notices[0].message


def test_codes_for_an_unknown_column_are_refused():
    with pytest.raises(InputError, match="no column 'z'"):
        read_table(file_of([1, 2]), ReadOptions(missing_codes={"z": (1,)}))


def test_a_large_id_is_no_far_cell():
    assert read_table(pd.DataFrame({"customer_id": drawn("weight", 7e6).round(), "n": range(400)})).notices == ()


def test_a_coded_target_is_learned_from_its_other_rows_by_the_study_and_its_estimator():
    frame = pd.DataFrame({"x": drawn("weight"), "z": drawn("change", seed=1)})
    truth = 2 * frame["x"] + frame["z"]
    frame["y"] = (truth + drawn("change", seed=2)).mask(frame.index % 25 == 0, -999)
    estimator = compare(frame, target="y", methods=["linear"], workers=0).estimator("linear")
    assert np.abs(estimator.predict(frame) - truth).mean() < 1
    assert np.abs(estimator.fit(frame, frame["y"]).predict(frame) - truth).mean() < 1


def test_the_command_line_keeps_codes_and_takes_others(tmp_path, capsys):
    path = tmp_path / "table.csv"
    columns = {"a": drawn("weight", -999), "b": drawn("rating", -1, -1, seed=1), "y": drawn("change", seed=2)}
    pd.DataFrame(columns).to_csv(path, index=False)
    study = ["compare", str(path), "--target", "y", "--methods", "linear", "--workers", "0"]
    handler = signal.getsignal(signal.SIGTERM)
    assert main([*study, "--missing-code", "b"]) != 0
    assert "COL=NUMBER" in capsys.readouterr().err
    main([*study, "--keep-codes", "a", "--missing-code", "b=-1"])
    signal.signal(signal.SIGTERM, handler)
    assert "missing in 2 cells of 'b'." in " ".join(capsys.readouterr().out.split())
