"""Each of these fails when Python or a library changes something that we use and it does not promise to keep."""

import inspect
import math
import subprocess
import sys

import made
from joblib.externals.loky import process_executor

from ensemble_core.engine.running.internals import allow_worker_to_grow


def python(program):
    imports = "from ensemble_core.engine.running.internals import *\n"
    done = subprocess.run([sys.executable, "-c", imports + program], cwd=made.ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_exit_hook_comes_before_python_waits_for_threads():
    program = """
closed = threading.Event()
threading.Thread(target=lambda: print(closed.wait(20))).start()
before_threads_are_joined(closed.set)
"""
    assert python(program) == "True"


def test_lokys_workers_read_the_limit_that_we_lift(monkeypatch):
    monkeypatch.setattr(process_executor, "_MAX_MEMORY_LEAK_SIZE", 1)
    allow_worker_to_grow()
    assert math.isinf(process_executor._MAX_MEMORY_LEAK_SIZE)
    assert "_MAX_MEMORY_LEAK_SIZE" in inspect.getsource(process_executor._process_worker)


def test_the_learners_load_while_pandas_is_hidden_and_it_can_be_had_afterwards():
    program = """
import importlib.util
from ensemble_core.engine.running.inline import load_libraries
with pandas_hidden():
    load_libraries()
print("pandas" in sys.modules, importlib.util.find_spec("pandas") is not None)
"""
    assert python(program) == "False True"


def test_the_learners_load_without_scipy_stats_and_get_it_when_they_call_it():
    program = """
from ensemble_core.engine.running.inline import load_libraries
with scipy_stats_deferred():
    load_libraries()
print("scipy.stats._stats_py" in sys.modules)
from sklearn.isotonic import check_increasing
from sklearn.preprocessing import quantile_transform
print(check_increasing([1, 2, 3, 4], [4, 3, 2, 1]))
print(quantile_transform([[1], [2], [3]], n_quantiles=3, output_distribution="normal")[1, 0])
"""
    assert python(program).split() == ["False", "False", "0.0"]
