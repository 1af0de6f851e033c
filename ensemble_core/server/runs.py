"""One table's study, and the runs that add to it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import forecast_work, plan
from ensemble_core.engine.running.budgeted import main_run
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.work import Work
from ensemble_core.engine.storage.store import Store
from ensemble_core.engine.study import Study
from ensemble_core.server.server import Server


class Runs:
    """One run at a time. Reading changes nothing and takes no lock; changes are made under the workspace's lock."""

    def __init__(self, server: Server, store: Store | None, study: Study | None = None) -> None:
        self._server = server
        self._store = store
        self.latest: Work[Any] | None = None
        self.date = time.time()
        """When the study was opened or last run."""
        self._shared: Run | None = None
        self._source: Run | Study | None = study
        self._amendments: dict[str, Any] = {}
        self._amended: Callable[[Study], Study] = _unchanged
        self._decided: Callable[[Study], Study] = _unchanged

    @property
    def study(self) -> Study | None:
        """The study as it stands: the same object until a result arrives, or it is amended or decided on."""
        source = self._source
        study = source.study() if isinstance(source, Run) else source
        return self._decided(self._amended(study)) if study else None

    @property
    def busy(self) -> bool:
        return self.latest is not None and not self.latest.finished.is_set()

    @property
    def is_shared(self) -> bool:
        """The latest run is a sample's, which other visitors watch too."""
        return self._shared is not None and self.latest is self._shared

    @property
    def nbytes(self) -> int:
        """Of the results that this visitor alone holds."""
        study = None if self._source is self._shared else self.study
        return sum(result.nbytes for result in study.results.values()) if study else 0

    def launch(self, study: Study, fits: Sequence[Fit] | None = None) -> None:
        """Make this the study, and run the fits that neither it nor the store has: these, or its main run's."""
        needed = plan(study) if fits is None else fits
        self._server.quotas.check_room()
        self._server.hosting.check_results(study)
        self._server.hosting.check_work(forecast_work(study, needed))
        keep = None
        if store := self._store:
            store.begin(study)
            study = store.fill(study, needed)
            keep = partial(store.keep, study)
        pool = self._server.pool
        run = main_run(study, len(pool.workers), keep) if fits is None else Run(study, fits, keep)
        if store:
            run.report_failures_to(partial(store.keep_failures, study))
        self.latest = pool.submit(run)
        self.date = time.time()
        self._follow(run)

    def watch_sample(self, study: Study) -> None:
        """Take the study from the run that all visitors to this sample share."""
        self.latest = self._shared = self._server.sample_run(study)
        self._follow(self._shared)

    def run_aside(self, run: Work[Any]) -> None:
        """Start a run whose results do not join the study, such as a prediction."""
        self._server.quotas.check_room()
        self.latest = self._server.pool.submit(run)

    def amend(self, **changes: Any) -> None:
        """Change fields of the study that no fit depends on. A run may be under way."""
        self._amendments = self._amendments | changes
        self._amended = lru_cache(maxsize=1)(partial(replace, **self._amendments))

    def decide(self, **changes: Any) -> None:
        """Change fields of the study's decision. Its `undecided` stays the same object."""
        if study := self.study:
            decided = study.decide(**changes)
            self._decided = lru_cache(maxsize=1)(partial(Study.with_decision_of, earlier=decided))
            if self._store:
                self._store.keep_decision(decided)

    def stop(self, reason: str) -> None:
        """End the run. What is finished stays in the study."""
        if self.busy and self.is_shared:
            self._follow(self.study)
            self.latest = None
        elif self.latest:
            self.latest.stop(reason)

    def clear(self) -> None:
        """Be without a study."""
        self.stop("You deleted the study.")
        self.latest = None
        self._follow(None)

    def _follow(self, source: Run | Study | None) -> None:
        self._amendments = {}
        self._amended = self._decided = _unchanged
        self._source = source


def _unchanged(study: Study) -> Study:
    return study
