"""The hosted limits, on a server without a browser."""

import gc
import io
import weakref
from dataclasses import replace

import made
import numpy as np
import openpyxl
import pandas as pd
import pytest

from ensemble_core import InputError
from ensemble_core.data.samples import SAMPLES
from ensemble_core.engine.plan import forecast_work, plan
from ensemble_core.engine.storage.archive import pack_study
from ensemble_core.methods.catalog import PRESETS
from ensemble_core.server.server import Server
from ensemble_core.server.visitors import Visitors
from ensemble_core.server.workspace import Workspace

CSV = made.table(2, 100).to_csv(index=False).encode()


def opened(server):
    space = Workspace(server)
    space.open_file("table.csv", CSV)
    return space


def test_a_made_up_token_gets_a_new_workspace_and_a_new_token(server):
    visitors = Visitors(server)
    token, space = visitors.workspace("chosen-by-the-visitor")
    assert token != "chosen-by-the-visitor"
    assert visitors.workspace(token)[1] is space


def test_a_large_file_is_refused_and_the_table_stays(server):
    space = opened(server)
    with pytest.raises(InputError, match="20 MB"):
        space.open_file("large.csv", bytes(21 * 2**20))
    assert space.setup.name == "table.csv"


@pytest.mark.parametrize(
    ("design", "message"),
    [({"members": 2000}, "300 members"), ({"methods": ("bagging:bagging:svm",), "members": 200}, "would compute")],
)
def test_a_run_that_would_take_hours_is_refused(server, design, message):
    space = opened(server)
    space.redesign(**design)
    with pytest.raises(InputError, match=message):
        space.start()
    assert space.run is None


def test_a_full_server_says_so(server):
    small = Server(replace(server.hosting, total_bytes=opened(server).nbytes + 5 * len(CSV) - 1))
    with small.pool:
        first = opened(small)
        with pytest.raises(InputError, match="full"):
            opened(small)
    assert first.setup.task


def test_a_visitor_has_one_run_and_cannot_stop_a_shared_one(server):
    first, second = Workspace(server), Workspace(server)
    for space in (first, second):
        space.open_sample(SAMPLES[0])
    shared = first.run
    first.start()
    assert first.run is second.run is shared
    first.stop()
    first.open_file("table.csv", CSV)
    assert not shared.stopped and first.study is None


def test_an_idle_visitors_data_is_let_go(server):
    visitors = Visitors(server)
    space = visitors.workspace(None)[1]
    space.open_file("table.csv", CSV)
    space.redesign(methods=("tree",))
    space.start()
    assert space.run.finished.wait(60)
    table = weakref.ref(space.study.task.table)
    space.used -= 31 * 60
    visitors.sweep()
    gc.collect()
    assert space.expired and table() is None


def test_a_small_file_that_unpacks_to_a_huge_table_is_refused_unread(server):
    book, sheet_file, parquet_file = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active["A1"], book.active["CA900000"] = "x", 1
    book.save(sheet_file)
    pd.DataFrame(np.zeros((400_000, 10), np.int8)).add_prefix("x").to_parquet(parquet_file)
    for file, shape in ((sheet_file, "900,000 rows and 79 columns"), (parquet_file, "400,000 rows and 10 columns")):
        with pytest.raises(InputError, match=shape):
            opened(server).open_file("small", file.getvalue())


def test_a_demo_has_room_for_every_method_at_once(server):
    study = made.planned(made.table(3, 100), ",".join(PRESETS["Everything"]))
    assert len(PRESETS["Everything"]) < len(forecast_work(study, plan(study))) <= server.hosting.methods


def test_a_refused_choice_does_not_forget_the_chosen_methods(server):
    space = opened(server)
    space.redesign(methods=("knn", "svm"))
    space.choose(group="y")
    assert space.setup.task is None
    space.choose(group=None)
    assert space.setup.design.methods == ("knn", "svm")


def test_a_study_of_any_size_that_a_visitor_may_hold_reopens(server):
    hosting = server.hosting
    assert hosting.study_bytes > 1.2 * hosting.visitor_bytes
    space = opened(server)
    space.redesign(methods=("tree",), folds=2, scores_only=True)
    space.start()
    assert space.run.finished.wait(60)
    saved = pack_study(space.study)
    strict = Server(replace(hosting, file_bytes=len(saved) // 2, unpacked_bytes=len(saved) // 2))
    with strict.pool:
        returning = Workspace(strict)
        returning.open_file("study.zip", saved)
    assert returning.study.scored == space.study.scored


def test_earlier_tables_make_way_for_a_new_visitor(server):
    crowded = Server(replace(server.hosting, total_bytes=opened(server).nbytes + 5 * len(CSV)))
    with crowded.pool:
        visitors = Visitors(crowded)
        space = visitors.workspace(None)[1]
        for name in ("first.csv", "second.csv"):
            space.open_file(name, CSV)
        space.kept["ballast"] = np.zeros(int(0.9 * crowded.hosting.total_bytes) - space.nbytes, np.uint8)
        visitors.sweep()
    assert not space.earlier and "first.csv" in space.loss
    assert space.setup.name == "second.csv"


def test_a_tab_that_was_left_open_without_a_table_still_takes_one(server):
    visitors = Visitors(server)
    token, space = visitors.workspace(None)
    space.used -= 31 * 60
    visitors.sweep()
    assert (space.edition, space.expired) == (0, False)
    space.open_file("table.csv", CSV)
    assert visitors.workspace(token)[1] is space
