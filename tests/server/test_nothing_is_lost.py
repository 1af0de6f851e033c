"""What a visitor has set up survives, or they are told."""

import io
from dataclasses import replace

import made
import numpy as np
import pandas as pd
import pytest

from ensemble_core import InputError
from ensemble_core.data.samples import SAMPLES
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.storage.archive import pack_study
from ensemble_core.methods.catalog import PRESETS, expand
from ensemble_core.server.server import Server
from ensemble_core.server.workspace import Workspace

ROWS = made.noise(60, columns=3).assign(
    churn=np.tile(["left", "stayed", "stayed"], 20), refund=np.tile([9, 0, 0], 20), spend=np.arange(60) ** 1.5 % 17
)


def csv(frame):
    return frame.to_csv(index=False).encode()


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="xlsxwriter") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return content.getvalue()


def set_up(space, content=csv(ROWS), **reading):
    space.open_file("mine", content)
    if reading:
        space.reread(**reading)
    space.choose(target="churn", drop=("refund",), positive="stayed")


def run(space, *methods):
    space.redesign(methods=methods, folds=2, scores_only=True)
    space.start()
    assert space.run.finished.wait(60)


@pytest.mark.parametrize("content", [b"", csv(ROWS.head(5)), b"one\n1\n2\n", b"x,y\n" + b"1,same\n" * 50])
def test_an_unusable_upload_replaces_nothing_and_stops_nothing(space, content):
    space.server.pool = Pool([])  # so that the run lasts
    set_up(space, workbook(first=ROWS, second=ROWS.head(50)), sheet="second")
    space.start()
    before = space.setup
    with pytest.raises(InputError, match="bad was not opened"):
        space.open_file("bad", content)
    assert space.setup is before and space.busy and not space.earlier


def test_opening_another_table_says_that_the_run_was_stopped(space):
    space.server.pool = Pool([])
    set_up(space)
    space.start()
    space.open_sample(SAMPLES[0])
    assert "The run on mine was stopped" in space.loss
    assert not space.earlier[0].runs.busy


def test_a_refused_upload_can_be_opened_to_correct_its_reading(space):
    set_up(space)
    with pytest.raises(InputError, match="one column"):
        space.open_file("odd", ROWS.to_csv(index=False, sep="~").encode())
    space.open_refused()
    space.reread(separator="~")
    assert len(space.setup.task.y) == 60
    assert [opened.setup.name for opened in space.earlier] == ["mine"]


@pytest.mark.parametrize("other", ["file", "sample", "saved study"])
def test_the_earlier_table_comes_back_as_it_was_left(space, other):
    set_up(space, workbook(first=ROWS, second=ROWS.head(50)), sheet="second")
    run(space, "tree")
    space.decide(cutoff=0.2)
    space.kept["view"] = "Gains"
    setup, study = space.setup, space.study
    if other == "sample":
        space.open_sample(SAMPLES[0])
    else:
        space.open_file("other", csv(made.table(0, 50)) if other == "file" else pack_study(study))
    assert space.setup is not setup and not space.kept
    space.go_back(space.earlier[0])
    assert (space.setup, space.study, space.kept) == (setup, study, {"view": "Gains"})
    assert len(space.earlier) == 1


def test_a_demo_keeps_earlier_tables_within_its_memory_and_names_those_that_go(server):
    sized = Workspace(server)
    sized.open_file("sized", csv(ROWS))
    small = Server(replace(server.hosting, history_bytes=int(2.5 * sized.nbytes)))
    with small.pool:
        space = Workspace(small)
        for name in ("first", "second", "third"):
            space.open_file(name, csv(ROWS))
    assert [opened.setup.name for opened in space.earlier] == ["second"]
    assert space.nbytes == 2 * sized.nbytes and "first" in space.loss


def test_a_saved_study_in_the_table_box_opens(space):
    space.open_file("study.zip", pack_study(made.finish(made.planned(ROWS, "tree", folds=2, scores_only=True))))
    assert [method.id for method in space.study.scored] == ["baseline", "tree"]


def test_choices_survive_another_sheet_and_what_does_not_is_said(space):
    other = ROWS.drop(columns="x0").rename(columns={"refund": "Refund"})
    set_up(space, workbook(a=ROWS, b=other, c=made.table(2, 50)), sheet="a", kinds={"x0": "category"})
    space.choose(drop=("x0", "refund"))
    space.reread(sheet="b")
    task = space.setup.task
    assert (task.options.target, task.classes[task.positive]) == ("churn", "stayed")
    assert "Refund" not in task.used
    assert [remark.count("'x0'") for remark in space.setup.remarks] == [1, 1]

    space.reread(sheet="c")
    assert space.setup.task.options.target == "y" and "'churn'" in space.setup.remarks[0]


def test_choices_come_back_with_their_sheet(space):
    set_up(space, workbook(a=ROWS, b=made.table(2, 50)), sheet="a", kinds={"refund": "category"})
    before = space.setup
    space.reread(sheet="b")
    space.reread(sheet="a")
    assert (space.setup.options, space.setup.table.columns) == (before.options, before.table.columns)
    assert not space.setup.remarks


def test_choices_follow_their_columns_to_another_header_line(space):
    set_up(space, header_row=1, kinds={"refund": "category"})
    space.reread(header_row=0)
    names = list(space.setup.table.frame)
    assert (space.setup.options.target, space.setup.options.drop) == (names[4], (names[5],))
    space.reread(header_row=1)
    assert (space.setup.options.target, space.setup.options.drop) == ("churn", ("refund",))
    assert space.setup.table.columns[5].kind == "category"


def test_a_vanished_class_of_interest_blocks_nothing(space):
    set_up(space, workbook(a=ROWS, b=ROWS.replace({"stayed": "active"})), sheet="a")
    space.reread(sheet="b")
    assert space.setup.task.classes == ("active", "left")
    assert "'stayed'" in space.setup.remarks[0]


def test_a_newer_copy_of_the_table_keeps_the_leak_out(space):
    set_up(space)
    space.open_file("newer", csv(ROWS.head(50)))
    assert space.setup.options.target == "churn" and "refund" not in space.setup.task.used
    assert "same columns" in space.setup.remarks[0]


def test_methods_and_settings_survive_a_number_target_and_another_file(space):
    set_up(space)
    methods = ("naive_bayes", "knn", "voting@rule=hard", "tuned:knn@metric=f1", "tree", "bagging:cba", "stacking")
    space.redesign(methods=methods, settings={"knn": {"neighbours": 3}}, folds=4, seed=7)
    chosen = space.setup.design
    space.choose(target="spend", positive=None)
    assert space.setup.design == replace(chosen, methods=("knn", "tree", "stacking"))
    space.choose(target="churn")
    assert space.setup.design == chosen
    for classes in (0, 2):
        space.open_file("other", csv(made.table(classes, 50)))
    assert space.setup.design == chosen


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_stays_that_preset_for_either_kind_of_target(space, preset):
    space.open_file("mine", csv(ROWS))
    space.choose(target="spend")
    space.redesign(methods=expand(preset, regression=True))
    assert space.setup.design.methods == expand(preset, regression=True)
    space.choose(target="churn")
    assert set(space.setup.design.methods) == set(PRESETS[preset])


def test_a_method_that_is_ticked_again_has_its_settings(space):
    set_up(space)
    space.redesign(methods=("tree", "knn"), settings={"knn": {"neighbours": 3}})
    space.redesign(methods=("tree",))
    space.redesign(settings={"tree": {"max_depth": 2}})
    space.redesign(methods=("tree", "knn"))
    assert space.setup.wanted.method("knn")["neighbours"] == 3
    space.redesign(settings={})
    assert space.setup.wanted.method("knn")["neighbours"] != 3


def test_a_demos_shared_sample_never_gets_one_visitors_methods(server):
    first, second = Workspace(server), Workspace(server)
    server.pool.close()
    set_up(first)
    first.redesign(methods=("knn",))
    for space in (first, second):
        space.open_sample(SAMPLES[0])
    assert first.study.design.methods == ("knn",)
    assert second.study.design.methods == PRESETS["Standard"]


def test_tuning_out_of_date_results_adds_to_the_study_on_screen(space):
    set_up(space)
    run(space, "knn")
    space.decide(metric="f1")
    space.choose(target="spend", positive=None)
    space.add_method("tuned:knn@trials=2@metric=f1")
    assert space.run.finished.wait(60)
    assert (space.study.task.options.target, space.study.decision.metric) == ("churn", "f1")
    assert len(space.study.scored) == 3 and not space.study.failed
    assert (space.setup.options.target, space.setup.design.methods) == ("spend", ("knn",))
