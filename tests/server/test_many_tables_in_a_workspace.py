"""A visitor's comparison over many tables, and its bounds in a public demo."""

import threading
import time
from dataclasses import replace

import made
import pytest

from ensemble_core.engine.running import inline
from ensemble_core.engine.running.pool import Budget
from ensemble_core.engine.storage.collection_archive import pack_collection
from ensemble_core.errors import InputError
from ensemble_core.server.visitors import Visitors
from ensemble_core.server.workspace import Workspace


def files(count):
    return [("table.csv", made.table(2, 80, seed, messy=False).to_csv(index=False).encode()) for seed in range(count)]


def with_tables(space, count=2):
    space.many.add_files(files(count))
    space.many.redesign(methods=("stump", "linear"), folds=2, scores_only=True)
    return space


def finished(space):
    space.start_many()
    assert space.many.run.finished.wait(60)
    return space.many.collection


def test_a_bad_file_fails_alone_and_a_changed_table_is_the_only_one_refitted(space):
    with_tables(space).many.add_files([("notes.txt", b"just words")])
    first = finished(space)
    assert list(first.studies) == ["table.csv", "table.csv (2)"] and list(first.failed) == ["notes.txt"]
    assert not space.many.is_out_of_date
    space.many.choose("table.csv", target="noise")
    assert space.many.is_out_of_date and space.many.collection is first
    assert finished(space).studies["table.csv"].task.kind == "regression"
    assert space.many.run.progress(1).total == 3 * 2


def test_the_run_goes_on_while_a_table_is_opened_and_carries_on_after_a_stop(space, monkeypatch):
    release = threading.Event()
    run = inline.run_on_one_thread
    monkeypatch.setattr(inline, "run_on_one_thread", lambda *batch: release.wait(60) and run(*batch))
    with_tables(space).start_many()
    space.open_file(*files(1)[0])
    assert space.busy and space.run is space.many.run and not space.run.stopped
    while not space.run.in_flight:
        time.sleep(0.01)
    space.stop()
    release.set()
    assert space.many.run.finished.wait(60)
    done = sum(len(study.results) for study in space.many.collection.studies.values())
    assert 0 < done < 12
    assert not finished(space).missing(space.many.collection.plan())
    assert space.many.run.progress(1).total == 12 - done


def test_a_saved_comparison_reopens_with_its_choices_and_needs_no_fit(server):
    saved = pack_collection(finished(with_tables(Workspace(server))))
    space = Workspace(server)
    with pytest.raises(InputError, match="Studies page"):
        space.open_file("saved.zip", saved)
    space.many.add_files([("saved.zip", saved)])
    assert space.many.design.methods == ("stump", "linear") and not space.many.is_out_of_date
    finished(space)
    assert space.many.run.progress(1).total == 0
    with pytest.raises(InputError, match="would replace"):
        space.many.add_files([("saved.zip", saved)])
    space.many.clear()
    assert space.many.collection is None and space.many.nbytes == 0


def test_a_demo_bounds_the_tables_their_memory_and_their_work_together(server):
    server.hosting = replace(server.hosting, tables=3)
    space = Workspace(server)
    with pytest.raises(InputError, match="up to 3 tables"):
        space.many.add_files(files(4))
    assert len(space.many.setups) == 3 and server.quotas.used_bytes() >= space.many.nbytes > 0
    wanted = space.many.wanted()
    seconds = sum(wanted.forecast(wanted.plan()).values())
    server.hosting = replace(server.hosting, budget=Budget(run_seconds=seconds / 3))  # enough for any one of them
    with pytest.raises(InputError, match="would compute for"):
        space.start_many()
    space.many.remove("table.csv")
    server.hosting = replace(server.hosting, visitor_bytes=space.many.nbytes + 100)
    with pytest.raises(InputError, match="fill the memory"):
        space.many.add_files(files(1))


def test_all_the_tables_share_one_runs_allowance_of_time(server):
    server.pool.budget = Budget(run_seconds=1e-6)
    space = with_tables(Workspace(server))
    assert not finished(space).studies["table.csv (2)"].results
    assert "seconds of computing" in space.many.run.stopped


def test_an_idle_visitors_tables_are_deleted(server):
    visitors = Visitors(server)
    space = with_tables(visitors.workspace(None)[1])
    space.used -= 2 * server.hosting.idle_seconds
    visitors.sweep()
    assert space.expired and not space.many.setups


def test_the_open_table_and_the_many_tables_share_one_visitors_memory(server):
    [(name, content)] = files(1)
    space = Workspace(server)
    space.open_file(name, content)
    room = int(1.5 * space.nbytes)
    server.hosting = replace(server.hosting, visitor_bytes=room, history_bytes=room)
    with pytest.raises(InputError, match="fill the memory"):
        space.many.add_files(files(1))
    other = Workspace(server)
    other.many.add_files(files(1))
    with pytest.raises(InputError, match="no room"):
        other.open_file(name, content)
    assert max(space.nbytes, other.nbytes) <= room
