"""A study's main run: its plan and then, with the Best preset, as many further members as there is time for."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

from ensemble_core.engine.fits import Fit, FitResult, Job
from ensemble_core.engine.plan import outstanding, plan
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.work import Progress
from ensemble_core.engine.study import Study
from ensemble_core.engine.widening import budget_left, widening_blend, widening_fits, wider_blends, with_widest

_FORECAST_SLACK = 3
"""A forecast can be this many times too long, and a member that overruns is only cut off at the deadline."""

Keep = Callable[[Fit, FitResult], None]


def main_run(study: Study, workers: int, keep: Keep | None = None) -> Run:
    """Every fit that the study's design asks for. `keep` is told of each result as it arrives."""
    return BudgetedRun(study, workers, keep) if widening_blend(study) else Run(study, plan(study), keep)


class BudgetedRun(Run):
    """The plan is finished whatever the budget. After it, a member is begun only if it could be done in time."""

    def __init__(self, study: Study, workers: int, keep: Keep | None = None) -> None:
        self._deadline = time.monotonic() + budget_left(study, workers)
        self._workers = workers
        self._blends = wider_blends(study)
        self._planned = set(outstanding(study, plan(study)))
        super().__init__(study, [*plan(study), *widening_fits(study)], keep)

    @property
    def is_called_off(self) -> bool:
        with self._lock:
            return super().is_called_off or (time.monotonic() > self._deadline and not self._planned_left())

    @property
    def may_end_early(self) -> bool:
        study = self.study()
        return widening_blend(study) in study.scored

    def study(self) -> Study:
        with self._lock:
            self._study = with_widest(super().study(), self._blends)
            return self._study

    def progress(self, workers: int) -> Progress:
        with self._lock:
            progress = super().progress(workers)
            planned = sum(map(self._expect, self._planned_left())) / workers
            most = max(self._deadline - time.monotonic(), planned)
            if progress.seconds_left is None or progress.seconds_left <= most:
                return progress
            elapsed = self.busy / workers
            return replace(progress, fraction=elapsed / (elapsed + most) if most > 0 else 1.0, seconds_left=most)

    def take(self, longest: float = math.inf) -> list[Job]:
        with self._lock:
            left = self._deadline - time.monotonic()
            if self._planned.isdisjoint(self._waiting) and self._next_member() > _FORECAST_SLACK * left:
                self._waiting.clear()
                self._settle()
            return super().take(longest)

    def _planned_left(self) -> set[Fit]:
        return self._planned.intersection([*self._waiting, *self._active])

    def _next_member(self) -> float:
        """Seconds on the clock until one more member is in the blend, not counting the fits under way."""
        blend = next((fit.method for fit in self._waiting if fit.method in self._blends), None)
        methods = (blend, blend.bases[-1]) if blend else ()
        return sum(self._expect(fit) for fit in self._waiting if fit.method in methods) / self._workers
