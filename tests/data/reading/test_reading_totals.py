import numpy as np
import pandas as pd
import pytest

from ensemble_core.data.reading import read_like, read_table
from ensemble_core.data.table import ReadOptions
from ensemble_core.errors import InputError

SUMMED = ["units", "revenue"]


def sales(sizes=(20, 15, 25), seed=0):
    random = np.random.default_rng(seed)
    shops = np.repeat([f"shop {number}" for number in range(len(sizes))], sizes)
    units = random.integers(1, 40, len(shops)).astype(float)
    price = random.uniform(5, 20, len(shops))
    return pd.DataFrame({"shop": shops, "units": units, "price": price, "revenue": units * price})


def total(rows, label):
    """A price is not summed: the row has that of all units."""
    sums = rows[SUMMED].sum()
    return pd.DataFrame([{"shop": label, **sums, "price": sums["revenue"] / sums["units"]}])


def subtotalled(frame, above=False):
    blocks = [[rows, total(rows, f"{shop} yhteensä")] for shop, rows in frame.groupby("shop", sort=False)]
    return [part for block in blocks for part in (block[::-1] if above else block)]


def saved(*parts):
    return pd.concat(parts)[list(sales())].to_csv(index=False, float_format="%.2f").encode()


FRAME = sales()
SMALL_GROUPS = sales((3, 1, 2, 6, 1, 1, 4, 2, 5, 1))
FOUR = sales((5, 6, 7, 8))
HALVES = FOUR[:11], FOUR[11:]
MEANS = pd.DataFrame([{"shop": "Moyenne", **FRAME.mean(numeric_only=True)}])


@pytest.mark.parametrize(
    ("clean", "parts"),
    [
        (FRAME, [FRAME, total(FRAME, "")]),
        (FRAME, [FRAME, total(FRAME, "Σύνολο")]),
        (FRAME, [total(FRAME, "All shops"), FRAME]),
        (FRAME, [FRAME, total(FRAME, "Somme"), MEANS]),
        (FRAME, [FRAME, MEANS, total(FRAME, "Somme")]),
        (FRAME, subtotalled(FRAME)),
        (FRAME, [*subtotalled(FRAME), total(FRAME, "Kaikki")]),
        (FRAME, [*subtotalled(FRAME, above=True), total(FRAME, "Kaikki")]),
        (SMALL_GROUPS, [*subtotalled(SMALL_GROUPS), total(SMALL_GROUPS, "")]),
        (FOUR, [*(part for half in HALVES for part in (*subtotalled(half), total(half, ""))), total(FOUR, "")]),
    ],
)
def test_rows_that_add_up_are_left_out_whatever_their_label(clean, parts):
    table = read_table(saved(*parts))
    pd.testing.assert_frame_equal(table.frame, read_table(saved(clean)).frame)
    assert len(table.left_out) == sum(map(len, parts)) - len(clean)


def test_a_total_of_very_many_rows_is_found_in_a_data_frame():
    frame = sales((6_000,))
    assert len(read_table(pd.concat([frame, total(frame, "")])).frame) == 6_000


ORDINARY = {
    "zeros": lambda random: random.binomial(1, 0.05, (60, 6)),
    "small counts": lambda random: random.poisson(1.5, (60, 3)),
    "one count": lambda random: random.poisson(2, (30, 1)),
    "cumulative": lambda random: random.poisson(3, (40, 4)).cumsum(axis=0),
    "signed": lambda random: random.normal(size=(80, 30)).round(2),
    "sorted amounts": lambda random: np.sort(random.lognormal(3, 2, (50, 2)).round(2), axis=0),
    "multiples": lambda random: np.outer(random.integers(1, 6, 50), [1, 9.99, 1.9, 11.89, 4.5]),
    "doses": lambda random: np.outer(2.0 ** np.arange(20), random.uniform(1, 2, 3)),
    "one large amount twice": lambda random: np.r_[5e4, random.uniform(0, 1, 20).round(2), 5e4],
    "pairs": lambda random: np.repeat(random.uniform(1, 99, (20, 4)), 2, axis=0),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_table_keeps_every_row(kind):
    for seed in range(12):
        frame = pd.DataFrame(ORDINARY[kind](np.random.default_rng(seed))).assign(sold="yes")
        assert len(read_table(frame).frame) == len(frame)


def test_any_row_can_be_left_out_or_kept():
    data = saved(FRAME, total(FRAME, ""))
    assert read_table(data, ReadOptions(drop_rows=(2, 5))).lines.tolist() == [3, 4, *range(6, 62)]
    remedy = read_table(data).notices[0].remedies[0]
    for options in (ReadOptions(keep_rows=(62,)), ReadOptions(keep_notes=True), ReadOptions(**remedy.changes)):
        assert read_table(data, options).lines.tolist() == list(range(2, 63))
    with pytest.raises(InputError, match="no line 99"):
        read_table(data, ReadOptions(drop_rows=(99,)))


def test_every_row_of_a_file_to_score_stays_in_place():
    known = read_table(saved(FRAME))
    text = b"shop,units,price,revenue\nshop 0,1,2,2\n\n,,,\nshop 1,2,3,6,7\nTotal,3,5,8\nMary Jones,5,,\n\n"
    table, (cells, _) = read_like(text, known, ["shop", "units"])
    assert table.frame["units"].fillna(-1).tolist() == [1, -1, -1, 2, 3, 5]
    assert cells["shop"].tolist() == ["shop 0", "", "", "shop 1", "Total", "Mary Jones"]
