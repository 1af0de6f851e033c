import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ensemble_core.data.prepare import make_task
from ensemble_core.data.profile import Profiles
from ensemble_core.data.reading import read_table
from ensemble_core.data.task import TaskOptions

ROWS = 600


def profiles(frame):
    return Profiles(make_task(read_table(frame.to_csv(index=False).encode()), TaskOptions("y")))


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 100)).round(3)).add_prefix("noise ")
    frame["plan"] = rng.choice(["a", "b", "c"], ROWS)
    frame["bend"] = rng.uniform(-1, 1, ROWS).round(3)
    amount = 2 * (frame.plan == "b") + 3 * frame.bend**2 + rng.normal(size=ROWS)
    frame["gappy"] = frame["noise 0"].mask((amount > 2) & (rng.random(ROWS) < 0.4))
    return frame.assign(y=amount.round(3))


@pytest.mark.parametrize("classes", [False, True])
def test_planted_relations_come_first_and_noise_shows_none(frame, classes):
    found = profiles(frame.assign(y=np.where(frame.y > 2, "yes", "no")) if classes else frame)
    assert {name for name, strength in found.strengths.items() if strength} == {"plan", "bend", "gappy"}
    assert set(list(found.strengths)[:3]) == {"plan", "bend", "gappy"}
    assert found.of("noise 1").strength_in_words == "None seen"
    assert max(found.of("gappy").relation.bars, key=lambda bar: bar.value).label == "blank"


def test_a_numbers_relation_is_scipys_and_pandas(frame):
    plan = profiles(frame).of("plan")
    statistic = stats.kruskal(*(group for _, group in frame.groupby("plan").y)).statistic
    assert plan.strength == pytest.approx(np.sqrt((statistic - 2) / (ROWS - 1)))
    assert dict(plan.relation.bars) == pytest.approx(frame.groupby("plan").y.mean().to_dict())


def test_a_classs_relation_is_scipys_and_pandas(frame):
    frame = frame.assign(y=np.where(frame.y > 2, "yes", "no"))
    plan = profiles(frame).of("plan")
    statistic = stats.chi2_contingency(pd.crosstab(frame.plan, frame.y), lambda_="log-likelihood").statistic
    assert plan.strength == pytest.approx(np.sqrt((statistic - 2) / (2 * ROWS * stats.entropy(frame.y.value_counts()))))
    assert dict(plan.relation.bars) == pytest.approx(
        (frame.y == plan.relation.about).groupby(frame.plan).mean().to_dict()
    )


def test_every_kind_of_column_has_its_range_and_bars_that_count_its_rows():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "year": rng.permutation(np.resize(np.arange(1990, 2021), 120)),
            "price": [0.5, 12_500, *rng.uniform(1, 900, 117).round(2), None],
            "day": rng.permutation(pd.date_range("2024-01-01", periods=120)),
            "town": [f"town {n % 30}" for n in range(120)],
            "same": 7,
            "y": rng.normal(size=120),
        }
    )
    found = profiles(frame)
    assert {name: found.of(name).extent for name in found.strengths} == {
        "year": "1990 to 2020",
        "price": "0.5 to 12,500",
        "day": "2024-01-01 to 2024-04-29",
        "town": "30 labels",
        "same": "7",
    }
    assert all(sum(bar.value for bar in found.of(name).spread) == frame[name].count() for name in found.strengths)
    assert sum(bar.value for bar in found.target) == 120
