"""`predict` with a list and reasons, `what-if` and `export`."""

import json
import signal
import zipfile

import pandas as pd
import pytest
from decision_tables import churn, customers, prices

from ensemble_core.cli.main import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    churn().save("churn.zip")
    prices().save("prices.zip")
    customers(50, 1).to_csv("new.csv", index=False)
    handler = signal.getsignal(signal.SIGTERM)
    yield lambda line: (main([*line.split(), "--workers", "0"]), *capsys.readouterr())
    signal.signal(signal.SIGTERM, handler)


def test_predict_adds_rank_and_reasons_after_its_other_columns(run):
    code, _, said = run(
        "predict churn.zip new.csv --out o.csv --top 7 --reasons 2 --value price --cost 0 --success 0.3"
    )
    assert code == 0 and "saves about" in said
    scored = pd.read_csv("o.csv", keep_default_na=False)
    assert list(scored)[6:] == [
        "prediction",
        "probability_no",
        "probability_yes",
        "unusual",
        "rank",
        "reason_1",
        "reason_2",
    ]
    expected = churn().predict("new.csv", top=7, reasons=2, value="price", success=0.3)
    pd.testing.assert_frame_equal(scored.iloc[:, 6:], expected.iloc[:, 6:], check_dtype=False)
    assert run("predict prices.zip new.csv --out o.csv --top 3")[0] == 0
    assert sorted(pd.read_csv("o.csv", dtype=str)["rank"].dropna()) == ["1", "2", "3"]


def test_what_if_prints_what_python_gives(run):
    printed = run("what-if prices.zip --row 2 --set tenure=40 --set plan= --coverage 0.8 --json")[1]
    assert json.loads(printed) == prices().what_if({"tenure": 40, "plan": None}, row=2, coverage=0.8).summary()
    assert "Chance of “left: yes”" in run("what-if churn.zip")[1]
    for wrong, message in (("tenure", "COL=VALUE"), ("tenure=long", "takes a number"), ("id=7", "does not read")):
        code, _, said = run(f"what-if churn.zip --set {wrong}")
        assert code == 2 and message in said


def test_export_writes_over_an_earlier_model_and_nothing_else(run):
    for method in ("tree", "linear"):
        assert run(f"export churn.zip --method {method} --cutoff 0.2 --model model.zip")[0] == 0
    readme = zipfile.ZipFile("model.zip").read("README.txt").decode()
    assert readme.startswith("Linear model") and "from 0.2" in readme
    for other in ("churn.zip", "prices.zip", "new.csv"):
        assert run(f"export churn.zip --model {other}")[0] == 2
    assert run("predict model.zip new.csv --out o.csv")[0] == 2
