import pytest
from threadpoolctl import threadpool_limits

from ensemble_core.engine.running.inline import load_libraries


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """No test touches the studies that the developer has kept."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ENSEMBLE_LAB_HOME", str(tmp_path_factory.mktemp("kept")))
        yield


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """As in a worker. With more, the tests' processes spend their time waiting for each other's threads."""
    load_libraries()
    with threadpool_limits(1):
        yield
