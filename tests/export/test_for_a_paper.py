"""Tables for LaTeX and Word, each fold's scores, and the methods paragraph."""

import io
import re
import zipfile
from html.parser import HTMLParser

import made
import pandas as pd
import pytest
import sklearn
from sklearn.metrics import accuracy_score

from ensemble_core import benchmark, compare
from ensemble_core.export.typesetting import latex_text

AWKWARD = r"\input{a} 5% $x_1^2$ & #~ <b>[c]"
OPTIONS = {"members": 4, "folds": 2, "repeats": 2, "seed": 7, "workers": 0, "settings": {"tree": {"max_depth": 2}}}
METHODS = ["tree", "bagging:tree"]


@pytest.fixture(scope="module")
def many():
    tables = {AWKWARD: made.table(2, 100).rename(columns={"y": AWKWARD}), "=1+1": made.table(0, 100)}
    return benchmark(tables, methods=METHODS, **OPTIONS)


class Cells(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append(text)


@pytest.mark.parametrize(
    ("text", "written"),
    [
        (r"\input{a}", r"\textbackslash{}input\{a\}"),
        ("5% of $x_1 & #2", r"5\% of \$x\_1 \& \#2"),
        ("^^5c~", r"\textasciicircum{}\textasciicircum{}5c\textasciitilde{}"),
        ("[a]*", "{[}a{]}{*}"),
        ("a<b|c", r"a\textless{}b\textbar{}c"),
        ("a--b\n\nc\x00", "a-{}-b c"),
    ],
)
def test_latex_prints_text_as_typed(text, written):
    assert latex_text(text) == written


def test_the_users_text_adds_no_command_cell_or_tag(many):
    for paper in (many.paper(), many[AWKWARD].paper()):
        assert r"\input" not in paper.latex and latex_text(AWKWARD) in paper.latex
        tabulars = re.findall(r"(?s)\\begin\{tabular\}\{(\w+)\}(.*?)\\end\{tabular\}", paper.latex)
        assert len(tabulars) == len(paper.tables)
        for columns, body in tabulars:
            rows = [line for line in body.splitlines() if line.endswith(r"\\")]
            assert {len(re.findall(r"(?<!\\)&", row)) for row in rows} == {len(columns) - 1}
        assert any(AWKWARD in text for text in Cells(paper.html).texts)


def test_a_studys_table_is_its_leaderboard(many):
    board = many[AWKWARD].leaderboard("f1")
    table = many[AWKWARD].paper("f1").tables[0]
    assert [row[:2] for row in table.rows] == [[row.label, f"{row.f1:.3f}"] for row in board.itertuples()]


def test_each_tables_best_is_bold_whichever_way_its_metric_runs(many):
    scores = many.scores()[METHODS].to_numpy()
    bold = many.paper().tables[1].bold
    assert {(0, 2 + scores[0].argmax()), (1, 2 + scores[1].argmin())} <= bold and (
        1,
        2 + scores[1].argmax(),
    ) not in bold


def test_fold_scores_are_those_of_the_held_out_rows_and_average_to_the_table(many, tmp_path):
    many.paper().save(tmp_path / "paper.zip")
    with zipfile.ZipFile(tmp_path / "paper.zip") as archive:
        folds = pd.read_csv(io.BytesIO(archive.read("fold_scores.csv")))
    assert len(folds) == 2 * 3 * 2 * 2 and set(folds.table) == {AWKWARD, "'=1+1"}
    assert folds[folds.method == "tree"].rmse.mean() == pytest.approx(many.scores().loc["=1+1", "tree"])
    study = many[AWKWARD].study
    rows = study.splits.folds(1) == 0
    expected = accuracy_score(study.task.y[rows], study.outputs_by_row(study.method("tree"), 1)[rows].argmax(axis=1))
    assert folds.query("method == 'tree' and repeat == 2 and fold == 1").accuracy.iloc[0] == pytest.approx(expected)


def test_the_paragraph_says_where_a_method_was_not_the_same_on_every_table(many):
    tables = [made.table(classes, 60, messy=False) for classes in (3, 0)]
    methods = "stump,linear,naive_bayes,voting,tuned:knn@trials=2"
    paragraph = benchmark(tables, methods=methods, folds=2, scores_only=True, workers=0).paper().methods
    for remark in ("combiners did without", "Tuning went by"):
        assert remark in paragraph and remark not in many.paper().methods


def test_the_paragraph_states_the_design_and_the_versions(many):
    for paragraph in (many.paper().methods, many[AWKWARD].paper().methods):
        for fact in ("2 repeats of stratified 2-fold", "seed 7", "members = 4", f"scikit-learn {sklearn.__version__}"):
            assert fact in paragraph
    frame = made.table(0, 120).assign(day=range(120))
    paragraph = compare(frame, "y", "stump", time="day", folds=2, scores_only=True, workers=0).paper().methods
    assert "in the order of “day”" in paragraph and "Variance" not in paragraph
