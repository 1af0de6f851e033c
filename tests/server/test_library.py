"""The library of studies, for the computer's own user and for a demo's visitor."""

import io
import json
import shutil
from dataclasses import replace

import made
import pandas as pd
import pytest

from ensemble_core import InputError, Results
from ensemble_core.analysis.drivers import importance_fits
from ensemble_core.engine.storage.archive import pack_study
from ensemble_core.engine.storage.store import Store
from ensemble_core.engine.study import new_study
from ensemble_core.methods.catalog import SPECS
from ensemble_core.server.server import Server
from ensemble_core.server.workspace import Workspace

ROWS = made.table(2, 60)
SAVED = made.ROOT / "tests" / "engine" / "saved"


def csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def wait(space):
    assert space.run is None or space.run.finished.wait(60)
    return space.study


def run(space, *methods, **design):
    space.redesign(methods=methods, folds=2, scores_only=True, **design)
    space.start()
    return wait(space)


def names(space):
    return [study.name for study in space.library.studies()]


@pytest.fixture
def user(space, tmp_path):
    return Workspace(space.server, Store(tmp_path / "studies"))


@pytest.fixture(params=["user", "visitor"])
def anyone(request):
    space = request.getfixturevalue("user") if request.param == "user" else Workspace(request.getfixturevalue("server"))
    space.open_file("rows.csv", csv(ROWS))
    return space


def test_a_second_design_is_listed_beside_the_first_which_opens_as_it_was(anyone):
    run(anyone, "tree", "linear")
    anyone.decide(method="tree", cutoff=0.2)
    first = anyone.study
    run(anyone, "knn")
    assert names(anyone) == ["rows.csv: y (2)", "rows.csv: y"]
    summary = anyone.library.studies()[1].summary
    assert (summary.table, summary.target, summary.rows, summary.scored) == ("rows.csv", "y", 60, 2)
    assert summary.verdict == Results(first).verdict().headline
    anyone.open_listed(first.identity)
    assert not anyone.busy and anyone.study.decision == first.decision
    assert made.numbers(Results(anyone.study).summary()) == made.numbers(Results(first).summary())


def test_a_study_is_renamed_and_deleted_whether_or_not_it_is_open(anyone):
    first, second = run(anyone, "tree"), run(anyone, "knn")
    dates = [study.date for study in anyone.library.studies()]
    anyone.rename(first.identity, " Spring\n 2024 ")
    anyone.rename(second.identity, "Autumn")
    assert names(anyone) == ["Autumn", "Spring 2024"] and anyone.study.name == "Autumn"
    assert [study.date for study in anyone.library.studies()] == pytest.approx(dates, abs=1e-3)
    for bad in ("", "x" * 101, "Autumn"):
        with pytest.raises(InputError, match="name"):
            anyone.rename(first.identity, bad)
    anyone.library.delete(second.identity)
    assert names(anyone) == ["Spring 2024"] and anyone.study is None and anyone.setup.task
    anyone.library.delete(first.identity)
    with pytest.raises(InputError, match="no longer"):
        anyone.open_listed(first.identity)


def test_a_saved_study_joins_the_library_without_closing_the_open_one(anyone):
    mine = run(anyone, "tree")
    anyone.add_saved((SAVED / "format_1.zip").read_bytes())
    added = anyone.library.studies()[0]
    assert anyone.study is mine and added.summary.scored == 5
    assert len(anyone.library.get(added.identity).scored) == 6


def test_a_visitors_studies_are_their_own_count_as_their_memory_and_expire(server):
    space = Workspace(server)
    saved = [pack_study(made.finish(made.planned(made.table(2, 60, n), "tree", folds=2))) for n in range(3)]
    space.add_saved(saved[0])
    one = space.nbytes
    assert one > 2_000 and server.quotas.used_bytes() == one and names(Workspace(server)) == []
    small = Server(replace(server.hosting, history_bytes=int(2.5 * one)))
    with small.pool:
        space = Workspace(small)
        for content in saved:
            space.add_saved(content)
        assert len(names(space)) == 2 and space.nbytes < 2.5 * one and "let go" in space.loss
        with pytest.raises(InputError, match="no room"):
            space.add_saved(pack_study(made.planned(made.table(2, 600), "tree")))
        assert len(names(space)) == 2
        space.expire()
        assert (names(space), space.nbytes) == ([], 0)


def test_a_kept_study_is_opened_once_for_its_verdict_and_again_only_if_that_may_have_changed(user, monkeypatch):
    user.open_file("rows.csv", csv(ROWS))
    run(user, "tree", "linear")
    later = Workspace(user.server, user.store)
    first = later.library.studies()
    with monkeypatch.context() as patched:
        patched.setattr(Store, "open", None)
        assert later.library.studies() == first
    user.decide(metric="log_loss")
    assert later.library.studies()[0].summary.metric == "log_loss"


def test_a_kept_study_has_the_fits_that_its_charts_asked_for_and_keeps_its_decision(user):
    user.open_file("rows.csv", csv(ROWS))
    study = run(user, "tree")
    user.request(importance_fits(study, study.method("tree")))
    user.decide(cutoff=0.3)
    fits = set(wait(user).results)
    user.open_file("rows.csv", csv(ROWS))
    assert run(user, "tree").identity == study.identity
    kept = Workspace(user.server, user.store).library.get(study.identity)
    assert set(kept.results) == fits > set(study.results) and kept.decision.cutoff == 0.3


def test_a_study_kept_by_the_first_release_is_listed_and_opens_without_a_fit(user):
    shutil.unpack_archive(SAVED / "kept_by_0.1.0.zip", user.store.root)
    (listed,) = user.library.studies()
    assert (listed.name, listed.summary.table, listed.summary.target) == ("sales.csv: y", "sales.csv", "y")
    assert listed.summary.scored == listed.summary.methods
    user.open_listed(listed.identity)
    assert user.run is None
    scores = Results(user.study).leaderboard("rmse")["rmse"].to_dict()
    saved = json.loads((SAVED / "kept_by_0.1.0.json").read_text())
    assert scores == pytest.approx({id: figures[0] for id, figures in saved.items()})


def test_a_damaged_study_is_listed_as_such_until_it_is_deleted(user):
    user.store.begin(made.planned(ROWS, "tree"))
    (user.store.studies()[0].folder / "setup.zip").write_bytes(b"PK")
    (listed,) = user.library.studies()
    assert "damaged" in listed.summary.verdict and names(user) == ["y"]
    user.library.delete(listed.identity)
    assert names(user) == []


def test_a_full_store_never_lets_go_of_a_named_study(tmp_path):
    store = Store(tmp_path, most_bytes=45_000)
    first = made.planned(made.table(2, 90), "tree")
    store.begin(first)
    store.rename(*store.studies(), "Mine")
    for seed in range(1, 8):
        store.begin(new_study(first.task, replace(first.design, seed=seed)))
    assert 1 < len(store.studies()) < 8 and store.studies()[-1].name == "Mine"


def test_the_same_set_up_on_a_new_file_carries_everything_and_says_what_it_cannot(anyone):
    old = ROWS.assign(size=[1, 2, 3] * 20, shop=[f"s{n // 3}" for n in range(60)], note=["a", "b", "?!"] * 20)
    anyone.open_file("may.csv", csv(old))
    anyone.reread(kinds={"size": "category"}, missing=("?!",), drop_rows=(5,))
    anyone.choose(target="y", drop=("noise",), group="shop", positive="2", balance=True)
    run(anyone, "tree", "knn", seed=7, settings={"tree": {"max_depth": 2}})
    anyone.decide(method="knn", metric="f1", cutoff=0.3, costs=(1, 4))
    before = anyone.study
    anyone.open_file("other.csv", csv(made.table(0, 50)))

    new = old.drop(columns="member").rename(columns={"size": "Size"}).assign(refund=old["y"])[::-1]
    anyone.open_as_before(before.identity, "june.csv", csv(new, sep=";", decimal=","))
    said = " ".join(anyone.setup.remarks)
    assert "'member', not found" in said and "Left out 'refund'" in said and "rows that you left out" in said
    anyone.redesign(scores_only=True)
    anyone.start()
    after = wait(anyone)
    assert set(after.task.used) == {"mass [kg]", "age<30", "region", "Size", "note"}
    assert list(after.task.table.frame["Size"].cat.categories) == ["1", "2", "3"]
    assert after.task.table.frame["note"].isna().sum() == 20 and len(after.task.y) == 60
    assert (after.task.group, after.task.classes[after.task.positive], after.task.options.balance) == (
        "shop",
        "2",
        True,
    )
    assert (after.design, after.methods, after.decision) == (before.design, before.methods, before.decision)
    assert len(names(anyone)) == 2


def test_a_new_file_with_other_classes_loses_the_cutoff_and_an_unreadable_one_changes_nothing(anyone):
    run(anyone, "tree")
    anyone.decide(cutoff=0.3, metric="f1")
    identity = anyone.study.identity
    with pytest.raises(InputError):
        anyone.open_as_before(identity, "empty.csv", b"")
    assert anyone.study.identity == identity
    anyone.open_as_before(identity, "three.csv", csv(made.table(3, 60)))
    said = " ".join(anyone.setup.remarks)
    assert "new classes: '5'" in said and "cut-off does not apply" in said
    assert anyone.setup.inherited.decision.metric == "f1"


def test_the_same_sheet_is_read_from_a_new_workbook(user):
    def workbook(seed):
        content = io.BytesIO()
        with pd.ExcelWriter(content) as book:
            made.table(2, 80, seed).to_excel(book, sheet_name="All", index=False)
            made.table(2, 50, seed).to_excel(book, sheet_name="North", index=False)
        return content.getvalue()

    user.open_file("may.xlsx", workbook(0))
    user.reread(sheet="North")
    user.open_as_before(run(user, "tree").identity, "june.xlsx", workbook(1))
    assert (len(user.setup.task.y), user.setup.remarks) == (50, ())


def test_two_studies_are_run_again_on_shared_folds_and_both_originals_stay(anyone):
    first = run(anyone, "linear")
    anyone.choose(drop=("mass [kg]",))
    second = run(anyone, "linear", seed=3)
    same, again = anyone.share_folds(first.identity, second.identity)
    anyone.open_listed(again)
    assert same == first.identity and "mass [kg]" not in wait(anyone).task.used
    assert list(anyone.study.splits.folds(0)) == list(first.splits.folds(0))
    assert [study.summary.scored for study in anyone.library.studies()] == [1, 1, 1]


def test_a_kept_study_opens_with_its_failures_and_only_run_tries_them_again(user, monkeypatch):
    def fail(method, training):
        raise ZeroDivisionError

    user.open_file("rows.csv", csv(ROWS))
    user.choose(target="y")
    with monkeypatch.context() as patched:
        patched.setitem(SPECS, "linear", replace(SPECS["linear"], fit=fail))
        identity = run(user, "tree", "linear", "knn", "voting").identity
    later = Workspace(user.server, user.store)
    later.open_listed(identity)
    assert later.run is None and {method.id for method in later.study.failed} == {"linear", "voting"}
    later.start()
    assert not wait(later).failed
    assert not user.store.open_whole(user.store.find(identity)).failed
