"""What all visitors share: the workers, the memory, and the samples' results."""

import threading

from ensemble_core.engine.plan import plan
from ensemble_core.engine.running.internals import before_threads_are_joined
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.study import Study
from ensemble_core.server.hosting import Hosting
from ensemble_core.server.quotas import Quotas


class Server:
    def __init__(self, hosting: Hosting) -> None:
        self.hosting = hosting
        self.quotas = Quotas(hosting)
        self.pool = Pool(start_workers(hosting.workers, hosting.scheduler, give_way=True), hosting.budget)
        self._samples: dict[str, Run] = {}
        self._lock = threading.Lock()
        before_threads_are_joined(self.pool.close)

    def sample_run(self, study: Study) -> Run:
        """A sample's standard study: run once, and then shared."""
        with self._lock:
            if study.key not in self._samples or self._samples[study.key].stopped:
                self._samples[study.key] = self.pool.submit(Run(study, plan(study)))
            return self._samples[study.key]
