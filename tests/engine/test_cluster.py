"""A real Dask scheduler and two workers, on loopback."""

import os
import subprocess
import sys
import time

import made
import pytest
from dashboard import free_port
from distributed import Client

from ensemble_core import InputError, Results, benchmark
from ensemble_core.engine.plan import plan
from ensemble_core.engine.running import cluster as module
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.server.hosting import Hosting
from ensemble_core.server.server import Server
from ensemble_core.server.workspace import Workspace


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    port, folder = free_port(), tmp_path_factory.mktemp("dask")
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"],
    )
    commands = [["scheduler", "--port", str(port)]] + 2 * [["worker", address, "--nthreads", "1", "--no-nanny"]]
    path = os.pathsep.join(filter(None, (str(made.ROOT), os.environ.get("PYTHONPATH"))))
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": path}, "stderr": subprocess.DEVNULL}
    processes = [subprocess.Popen([sys.executable, "-m", "dask", *words, *local], **options) for words in commands]
    try:
        with Client(address, timeout=90, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_mismatched_versions_are_named(cluster, monkeypatch):
    monkeypatch.setitem(module.library_versions(), "Python", "2.7")
    with pytest.raises(InputError, match=r"has Python 3\..* this computer has 2\.7"):
        start_workers(scheduler=cluster[0])


SHARED = {"ensemble-lab": "1.0", "Python": "3.11", "scikit-learn": "1.9"}
LINUX = SHARED | {"xgboost-cpu": "3.2", "scikit-learn-intelex": "2026.2"}
MAC = SHARED | {"xgboost": "3.5"}


def test_a_mac_may_drive_linux_workers_but_not_be_one_of_them():
    module.compare_versions(MAC, {"a": LINUX, "b": LINUX})
    with pytest.raises(InputError, match=r"at b has xgboost 3\.5, and the one at a has \(none\)"):
        module.compare_versions(MAC, {"a": LINUX, "b": MAC})
    with pytest.raises(InputError, match=r"at b has xgboost-cpu \(none\), and the one at a has 3\.2"):
        module.compare_versions(LINUX, {"a": LINUX, "b": SHARED})


def test_the_dashboards_server_fits_on_the_cluster(cluster):
    server = Server(Hosting(scheduler=cluster[0]))
    with server.pool:
        space = Workspace(server)
        space.open_file("table.csv", made.table(2, 100).to_csv(index=False).encode())
        space.redesign(methods=("tree",))
        space.start()
        assert space.run.finished.wait(60)
    assert len(space.study.scored) == 2


def test_many_tables_share_the_cluster(cluster):
    tables = [made.table(classes, 80) for classes in (0, 2, 3)]
    design = {"methods": "stump,linear", "folds": 2, "scores_only": True}
    assert (
        benchmark(tables, **design, scheduler=cluster[0]).summary() == benchmark(tables, **design, workers=0).summary()
    )


def test_a_cluster_gives_the_same_numbers_even_when_it_loses_a_worker(cluster):
    address, workers = cluster
    study = made.planned(made.table(3, 200), "tree,linear,knn,random_forest,xgboost,stacking", members=5)
    expected = made.numbers(Results(made.finish(study)).summary())
    with Pool(start_workers(scheduler=address)) as pool:
        assert len(pool.workers) == 2
        assert made.numbers(Results(pool.finish(Run(study, plan(study)))).summary()) == expected
        run = pool.submit(Run(study, plan(study)))
        while run.progress(2).done < 20 and not run.finished.is_set():
            time.sleep(0.01)
        workers[0].kill()
        assert not run.finished.is_set()
        assert run.finished.wait(120) and not run.stopped
    assert made.numbers(Results(run.study()).summary()) == expected


def test_an_unreachable_scheduler_is_named():
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        start_workers(scheduler=f"tcp://127.0.0.1:{free_port()}")
