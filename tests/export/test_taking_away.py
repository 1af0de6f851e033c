import io
import re
import runpy
import uuid
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pandas as pd
import pytest
from decision_tables import HOSTILE, churn, customers, hostile, plans, prices, quick

from ensemble_core import InputError, ReadOptions, Results, compare
from ensemble_core.export.spreadsheets import to_csv, to_excel

TEXTS = ["=1+1", "{=1+1}", "+cmd", "-A1", "@SUM(A1)", "http://example.invalid", "<r>x</r>", "007"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text, self.tags, self.scripts = "", [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.cdata_elem:
            self.scripts.append(data)
        else:
            self.text += data


@pytest.mark.parametrize(("made", "chart"), [(churn, "cutoff"), (plans, "classes"), (prices, "residuals")])
def test_the_report_has_the_verdict_every_chart_and_the_procedure(tmp_path, made, chart):
    results = made()
    results.report(tmp_path / "report.html", title="My own title")
    page, charts = Page(tmp_path / "report.html"), results.charts()
    assert chart in charts
    assert page.text.split()[:3] == ["My", "own", "title"]
    assert all(words in page.text for c in charts.values() for words in (c.finding, c.left_out, c.how_to_read))
    assert all(sentence in page.text for sentence in results.verdict().sentences)
    assert all(notice.message in page.text for notice in results.study.task.notices)
    assert f"scikit-learn {results.study.versions['scikit-learn']}" in page.text
    assert "The seed was 0" in page.text


def test_on_noise_the_report_offers_no_list_to_act_on(tmp_path):
    frame = customers(200).assign(left=customers(200, 1).left)
    results = quick(frame, "left")
    results.report(tmp_path / "report.html")
    assert "Nothing beats guessing" in Page(tmp_path / "report.html").text
    assert "cutoff" not in results.charts()
    assert any("do not rely" in note for note in results.predict(frame).attrs["notes"])


def test_users_text_stays_text_in_the_report(tmp_path):
    frame = hostile()
    quick(frame, frame.columns[-1]).with_importance().report(tmp_path / "report.html", cutoff=0.3)
    page = Page(tmp_path / "report.html")
    assert all(name in page.text for name in (*HOSTILE, frame.columns[-1], '<img src="y">'))
    assert not [tag for tag, attributes in page.tags if {"src", "href"} & set(attributes)]
    assert "alert(1)" not in page.scripts


def test_the_script_repeats_the_study_with_the_same_numbers(tmp_path, monkeypatch):
    frame, path = hostile(), tmp_path / "it's {a} file.csv"
    frame.to_csv(path, sep=";", decimal=",", index=False)
    choices = {"drop": ["noise"], "balance": True, "reading": ReadOptions(missing=("7",)), "folds": 3, "seed": 5}
    settings = {"tree": {"max_depth": 2}}
    results = quick(path, frame.columns[-1], ["tree", "bagging:tree"], settings=settings, repeats=2, **choices)
    (tmp_path / "study.py").write_text(results.script(), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["study.py"])
    monkeypatch.setattr("ensemble_core.api.compare", lambda *given, **named: compare(*given, **named, workers=0))
    again = runpy.run_path("study.py")["results"]
    pd.testing.assert_frame_equal(*(r.leaderboard().drop(columns="fit_seconds") for r in (again, results)))


def test_in_a_workbook_text_stays_text_and_numbers_stay_numbers():
    frame = pd.DataFrame(
        {"=name": TEXTS, "number": [-1.5, np.nan] * 4, "long": 2**60 + 1, "day": pd.Timestamp("2024-02-29")}
    )
    names, numbers, long, days = openpyxl.load_workbook(io.BytesIO(to_excel({"one": frame}))).active.columns
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in names] == [
        (t, "s", None) for t in ["=name", *TEXTS]
    ]
    assert [cell.value for cell in numbers[1:3]] == [-1.5, None]
    assert (long[1].value, days[1].value) == (str(2**60 + 1), pd.Timestamp("2024-02-29"))


def test_what_excel_has_no_cell_for_is_written_as_text():
    cells = [pd.Period("2024-03"), uuid.UUID(int=5), pd.Timestamp("1850-06-01"), pd.Timestamp("1900-01-01 08:00")]
    [column] = openpyxl.load_workbook(io.BytesIO(to_excel({"one": pd.DataFrame({"odd": cells})}))).active.columns
    assert [cell.value for cell in column[1:]] == ["2024-03", str(cells[1]), "1850-06-01", "1900-01-01 08:00:00"]


def test_a_workbook_refuses_what_it_would_cut_short():
    with pytest.raises(InputError, match="save it as CSV"):
        to_excel({"one": pd.DataFrame({"essay": ["a" * 40_000]})})


def test_in_a_csv_no_cell_starts_a_formula_and_negative_numbers_stay():
    frame = pd.DataFrame({"=name": ["=1+1", "-A1", "@x", "-1.5", None], "number": -2})
    written = pd.read_csv(io.BytesIO(to_csv(frame)), keep_default_na=False)
    assert written.to_dict("list") == {"'=name": ["'=1+1", "'-A1", "'@x", "-1.5", ""], "number": [-2] * 5}


def test_a_csv_is_marked_as_utf8_only_when_excel_needs_that():
    assert to_csv(pd.DataFrame({"town": ["Bern"]})) == b"town\r\nBern\r\n"
    assert to_csv(pd.DataFrame({"town": ["Zürich"]})) == "\ufefftown\r\nZürich\r\n".encode()


def test_the_workbook_holds_the_leaderboard_in_words_and_few_digits(tmp_path):
    churn().to_excel(tmp_path / "tables.xlsx")
    sheets = pd.read_excel(tmp_path / "tables.xlsx", None, engine="openpyxl")
    scores = sheets["leaderboard"].set_index("Method")["ROC AUC"]
    assert scores.to_dict() == pytest.approx(churn().leaderboard().set_index("label").roc_auc.to_dict(), abs=1e-6)
    assert scores.equals(scores.round(6))
    assert [title for name, sheet in sheets.items() for title in (name, *sheet) if "_" in title] == []
    assert not sheets["weak segments"]["Kind of mistake"].str.contains("_|^[a-z]").any()
    assert openpyxl.load_workbook(tmp_path / "tables.xlsx")["leaderboard"]["B2"].number_format == "#,##0.000"
    assert "Greatest depth: no limit." in " ".join(sheets["methods"].Settings.dropna())


def first_page(results, path):
    results.report(path)
    return Page(path).text.partition("The verdict in full")[0]


def test_the_first_page_has_the_studys_name_and_only_the_cutoff_in_use(tmp_path):
    named = Results(replace(churn().study, name="Who <leaves>?"), workers=0)
    page = first_page(named.decide("linear", cutoff=0.275, costs=(2, 7)), tmp_path / "report.html")
    counts = named.view("cutoff", method="linear", cutoff=0.275).table.set_index("cutoff").loc[0.275]
    assert page.split()[:2] == ["Who", "<leaves>?"]
    assert named.verdict().headline in page
    assert set(re.findall(r"cut-off of ([\d.]*\d)", page)) == {"0.275"}
    assert re.findall(r"flag (\d+) of", page) == [f"{counts.flagged:.0f}"]
    assert len(re.findall(r"flag (\d+) of", first_page(named, tmp_path / "report.html"))) == 1


def test_the_first_page_warns_of_rows_where_the_method_fails(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=900), "branch": rng.choice(list("ABCDEF"), 900)})
    frame["y"] = (frame.x > 0) ^ (frame.branch == "C")
    page = first_page(quick(frame, "y", ["linear"], drop=["branch"]), tmp_path / "report.html")
    assert "Where “branch” is “C”" in page.partition("Doubts")[2]


@pytest.mark.parametrize("space", [" ", "\xa0", "\u3000", "\v"])
def test_a_formula_is_defused_behind_any_space_and_a_signed_number_is_not(space):
    written = to_csv(pd.DataFrame({"cell": [f"{space}=1", f"{space}-5{space}%"]})).decode("utf-8-sig")
    assert written.split("\r\n")[1:3] == [f"'{space}=1", f"{space}-5{space}%"]
