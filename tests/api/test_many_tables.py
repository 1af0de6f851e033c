"""Many tables in one comparison, from Python and the command line."""

import io
import json
import signal
import zipfile
from dataclasses import replace
from functools import cache

import made
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ensemble_core import InputError, benchmark, compare, load, load_benchmark
from ensemble_core.analysis.many_tables.standings import advantage
from ensemble_core.cli.main import main
from ensemble_core.engine.collection import distinct_names, new_collection
from ensemble_core.engine.running.collection_run import CollectionRun
from ensemble_core.engine.running.execute import run_jobs
from ensemble_core.engine.storage.collection_archive import open_collection, pack_collection
from ensemble_core.engine.study import Design
from ensemble_core.metrics import METRICS
from ensemble_core.views.many_tables.catalog import VIEWS

METHODS = ["stump", "linear", "bagging:stump"]
QUICK = {"members": 4, "folds": 2, "workers": 0}
MARKUP = "<b>x</b>"


@cache
def tables():
    """A straight line suits them all. Two have a number to predict, and one of those is in far larger units."""
    frames = {f"t{seed}": made.table(classes, 120, seed, messy=False) for seed, classes in enumerate([3] * 5 + [0, 4])}
    large = made.table(0, 120, 9, messy=False)
    return frames | {MARKUP: large.assign(y=large.y * 1000)}


@cache
def compared():
    return benchmark(tables(), methods=METHODS, **QUICK)


def few(*names):
    return {name: tables()[name] for name in names}


def command(capsys, *arguments):
    handler = signal.getsignal(signal.SIGTERM)
    code = main(["benchmark", *map(str, arguments), "--workers", "0"])
    signal.signal(signal.SIGTERM, handler)
    return code, *capsys.readouterr()


@pytest.mark.parametrize("name", ["t0", MARKUP])
def test_each_table_has_the_numbers_that_it_has_alone(name):
    alone = compare(tables()[name], "y", METHODS, **QUICK).summary()
    assert made.numbers(compared()[name].summary()) == made.numbers(alone)
    scores = {id: alone["methods"][id]["scores"][alone["metric"]]["mean"] for id in METHODS}
    assert compared().summary()["tables"][name]["scores"] == pytest.approx(scores)


def test_ranks_and_tests_are_what_pandas_and_scipy_make_of_the_scores():
    summary = compared().summary()
    scores = compared().scores()
    merits = scores[METHODS].copy()
    merits.loc[scores.metric == "rmse"] = -np.log(merits[scores.metric == "rmse"])
    assert summary["ranks"] == pytest.approx(merits.rank(axis=1, ascending=False).mean().to_dict())
    assert summary["friedman_p"] == pytest.approx(stats.friedmanchisquare(*merits.to_numpy().T).pvalue)
    assert [(pair["a"], pair["b"]) for pair in summary["pairs"]] == [
        ("stump", "linear"),
        ("stump", "bagging:stump"),
        ("linear", "bagging:stump"),
    ]
    for pair in summary["pairs"]:
        gaps = (merits[pair["a"]] - merits[pair["b"]]).round(9)
        assert (pair["wins"], pair["ties"], pair["losses"]) == ((gaps > 0).sum(), (gaps == 0).sum(), (gaps < 0).sum())
        assert pair["p"] == pytest.approx(stats.wilcoxon(gaps).pvalue)
    assert min(pair["adjusted_p"] for pair in summary["pairs"]) == pytest.approx(3 * 2 / 2**8)


def test_errors_in_a_targets_units_are_compared_by_their_ratio():
    rmse = METRICS["rmse"]
    assert advantage(1000, 1100, rmse) == advantage(1, 1.1, rmse) < advantage(0.1, 0.2, rmse)
    assert advantage(0, 0, rmse) == 0
    assert advantage(0.9, 0.8, METRICS["accuracy"]) == advantage(0.3, 0.2, METRICS["accuracy"])


def test_the_verdict_names_a_winner_only_when_the_tables_can_show_one():
    assert compared().verdict().headline == "Linear model wins over these 8 tables."
    collection = compared().collection
    five = replace(compared(), collection=replace(collection, studies=dict(list(collection.studies.items())[:5])))
    verdict = five.verdict()
    assert verdict.too_few and not verdict.beaten
    assert "too few tables" in verdict.headline and "at least 7 tables" in verdict.text


def test_a_metric_applies_to_the_tables_that_can_have_it():
    assert list(compared().ranked_by("MAE").scores().metric) == ["accuracy"] * 5 + ["mae", "accuracy", "mae"]
    assert compared().ranked_by("f1")["t0"].decision.metric == "f1"
    with pytest.raises(InputError, match="The metric is one of"):
        compared().ranked_by("speed")


def test_what_cannot_be_ranked_is_named_and_harms_nothing_else():
    given = few("t0", "t1", "t5") | {"again": tables()["t0"], "empty": b""}
    summary = benchmark(given, methods=["stump", "naive_bayes", "linear"], scores_only=True, **QUICK).summary()
    assert list(summary["failed"]) == ["empty"] and list(summary["tables"]) == ["t0", "t1", "t5", "again"]
    assert "same table as t0" in summary["not_ranked"]["tables"]["again"]
    assert summary["not_ranked"]["methods"] == {"naive_bayes": "It cannot predict the target of t5."}
    assert summary["ranks"] == {"linear": 1, "stump": 2} and summary["pairs"][0]["losses"] == 3
    assert "naive_bayes" in summary["tables"]["t0"]["scores"] and summary["friedman_p"] is None


def test_a_table_gives_way_when_leaving_out_methods_would_leave_nothing_to_compare():
    summary = benchmark(few("t0", "t5"), methods=["stump", "naive_bayes"], scores_only=True, **QUICK).summary()
    assert set(summary["ranks"]) == {"stump", "naive_bayes"} and list(summary["not_ranked"]["tables"]) == ["t5"]


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (few("t0"), {"methods": "tre"}, "Did you mean tree"),
        (few("t0"), {"methods": "stump", "settings": {"knn": {"neighbours": 3}}}, "not in this study"),
        (few("t0"), {"target": {"t9": "y"}}, "given for 't9'"),
        (few("t0"), {"target": {"t0": "z"}}, "No table can be studied. t0: .*'z'"),
        ([], {}, "No table can be studied"),
        ("one.csv", {}, "Give a list"),
    ],
)
def test_a_faulty_choice_is_refused_once(given, options, message):
    with pytest.raises(InputError, match=message):
        benchmark(given, **options, workers=0)


def test_a_study_stands_for_its_table_as_it_was_set_up(tmp_path):
    alone = compare(tables()["t0"], "y", "stump", drop="mass [kg]", scores_only=True, **QUICK)
    alone.save(tmp_path / "study.zip")
    found = benchmark([alone, tmp_path / "study.zip"], "noise", "stump", scores_only=True, **QUICK)
    assert list(found.scores()["stump"]) == pytest.approx([alone.leaderboard().accuracy["stump"]] * 2)
    assert found.verdict() is None and found.summary()["ranks"] == {"stump": 1}


def test_tables_of_one_name_are_told_apart():
    assert distinct_names(["a", "a (2)", "a", "a"]) == ["a", "a (2)", "a (3)", "a (4)"]


@pytest.mark.parametrize("id", VIEWS)
def test_every_view_has_words_a_figure_and_numbers(id):
    chart = compared().view(id)
    assert chart.title == compared().views()[id] and chart.finding.endswith(".")
    assert "nan" not in chart.reading.split() and "n/a" not in chart.reading
    assert chart.figure.data and MARKUP not in json.dumps(json.loads(chart.figure.to_json()))
    assert chart.table.select_dtypes("number").notna().any(axis=None)
    assert f"| `{id}` |" in (made.ROOT / "docs/studies.md").read_text("utf-8")


def test_the_why_agrees_with_each_tables_own_study():
    own = compared()[MARKUP]
    methods = own.summary()["methods"]
    cut = compared().view("bias_variance").table.set_index("table").loc[MARKUP]
    for term in ("bias", "variance"):
        share = methods["bagging:stump"]["bias_variance"][term] / methods["stump"]["bias_variance"][term]
        assert cut[f"{term}_cut"] == pytest.approx(1 - share)
    point = compared().view("diversity").table.set_index("table").loc[MARKUP]
    measures = methods["bagging:stump"]["diversity"]
    assert point.diversity == pytest.approx(1 - measures["error_correlation"])
    assert point.gain == pytest.approx(measures["ambiguity"] / measures["member_error"], rel=1e-4)  # Krogh and Vedelsby
    spoiled = compared().view("wrong_labels").table.set_index(["table", "method"]).loc[MARKUP, "linear"]
    curve = own.view("wrong_labels", methods=["linear"]).table.set_index("percent_spoiled")
    assert spoiled.with_wrong_labels == pytest.approx(curve.filter(like="held_out").iloc[:, 0][20])
    guessing = methods["baseline"]["scores"]["rmse"]["mean"]
    assert spoiled.lead_lost == pytest.approx((spoiled.with_wrong_labels - spoiled.score) / (guessing - spoiled.score))


def test_a_stopped_comparison_is_saved_and_finished_without_repeating_a_fit():
    tasks = {name: made.task_of(frame) for name, frame in few("t0", "t1").items()}
    collection = new_collection(tasks, Design(tuple(METHODS), 4, folds=2))
    run = CollectionRun(collection, collection.plan())
    while collection.missing({"t0": collection.plan()["t0"]}):
        jobs = run.take()
        run.deliver(jobs, run_jobs(run.shared_by(jobs), jobs))
        collection = run.collection()
    run.stop()
    assert run.finished.is_set() and 0 < run.progress(1).fraction < 1
    reopened = load_benchmark(io.BytesIO(pack_collection(run.collection())), workers=0)
    assert reopened.summary()["not_ranked"]["tables"] == {"t1": "Its fits are not done."}
    finished_before = reopened.collection.studies["t0"]
    reopened.finish()
    assert reopened.collection.studies["t0"] is finished_before
    pd.testing.assert_frame_equal(reopened.scores(), compared().scores().loc[["t0", "t1"]])


def test_a_saved_comparison_reopens_whole_and_only_within_the_limits(tmp_path):
    ranked = compared().ranked_by("f1")
    ranked.save(tmp_path / "all.zip")
    assert load_benchmark(tmp_path / "all.zip").summary() == ranked.summary()
    content = (tmp_path / "all.zip").read_bytes()
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        first = archive.read("studies/1.zip")
    assert load(io.BytesIO(first)).study.task.table.name == "t0"
    for refused, message in [
        (lambda: open_collection(content, most_bytes=len(content)), "unpacks to more than"),
        (lambda: open_collection(content, most_tables=7), "limit of 7 tables"),
        (lambda: open_collection(content[: len(content) // 2]), "damaged"),
        (lambda: open_collection(first), "study of one table"),
        (lambda: load(io.BytesIO(content)), "comparison over many tables"),
    ]:
        with pytest.raises(InputError, match=message):
            refused()


def test_the_command_picks_each_target_writes_its_files_and_resumes(capsys, tmp_path):
    tables()["t0"].rename(columns={"y": "kind"}).iloc[:, ::-1].to_csv(tmp_path / "a.csv", index=False)
    tables()["t5"].to_csv(tmp_path / "b.csv", index=False)
    (tmp_path / "c.csv").write_text("only\n1\n")
    design = [tmp_path / "*.csv", "--target", "absent", "--target", "kind", "--methods", "stump,linear", "--folds", 2]
    files = ["--out", tmp_path / "o.zip", "--report", tmp_path / "r.html", "--paper", tmp_path / "p.zip"]
    code, out, err = command(capsys, *design, *files, "--json", "--resume")
    first = json.loads(out, parse_constant=pytest.fail)
    assert code == 0 and list(first["failed"]) == ["c.csv"] and "b.csv has none of the targets" in err
    assert [(table["target"], table["metric"]) for table in first["tables"].values()] == [
        ("kind", "accuracy"),
        ("y", "rmse"),
    ]
    assert first["verdict"]["text"].split(",")[0] in (tmp_path / "r.html").read_text("utf-8")
    again = json.loads(command(capsys, *design, *files, "--json", "--resume")[1])
    assert again["tables"] == first["tables"] and again["timing"]["fits"] == 0 < first["timing"]["fits"]
    code, out, _ = command(capsys, tmp_path / "o.zip")
    assert code == 0 and "too few tables" in out and "c.csv could not be studied" in out
    assert command(capsys, *design, "--paper", tmp_path / "o.zip")[0] == 2
    assert command(capsys, tmp_path / "c.csv")[0] == 2
