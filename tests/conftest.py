import pytest


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """No test touches the studies that the developer has kept."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ENSEMBLE_LAB_HOME", str(tmp_path_factory.mktemp("kept")))
        yield
