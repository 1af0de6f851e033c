import pytest

from ensemble_core.methods import native


@pytest.fixture
def without(monkeypatch):
    """Call it with the names of the libraries that this machine is to lack."""
    load = native.load
    return lambda *names: monkeypatch.setattr(native, "load", lambda name: None if name in names else load(name))


@pytest.fixture(params=["every library", "scikit-learn alone"])
def libraries(request, without):
    if request.param == "scikit-learn alone":
        without("daal4py", "lightgbm", "xgboost")
