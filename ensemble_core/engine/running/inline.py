"""Fits in the process at hand. The libraries are imported only once they are needed."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ensemble_core.engine.running.protocol import Check


class InlineWorker:
    def run(self, shared: Any, jobs: Sequence[Any], check: Check) -> list[Any]:
        return run_on_one_thread(shared, jobs)

    def memory(self) -> int:
        return 0

    def refresh(self) -> None: ...

    def close(self) -> None: ...


def run_on_one_thread(shared: Any, jobs: Sequence[Any]) -> list[Any]:
    """For a process whose libraries were loaded without a limit on threads."""
    from ensemble_core.engine.running.execute import run_jobs

    with _thread_pools().limit(limits=1):
        return run_jobs(shared, jobs)


@lru_cache(1)
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    load_libraries()
    return ThreadpoolController()


def load_libraries() -> None:
    """Ahead of the first fit, so that its time is only its own."""
    import sklearn.linear_model
    import sklearn.naive_bayes
    import sklearn.neighbors
    import sklearn.tree  # noqa: F401

    import ensemble_core.engine.running.execute  # noqa: F401
    from ensemble_core.methods import native

    for name in ("xgboost", "lightgbm", "daal4py"):
        native.load(name)
