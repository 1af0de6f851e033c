"""Ensemble Lab from Python."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ensemble_core.analysis.scores import leaderboard_table
from ensemble_core.analysis.verdict import Verdict, verdict
from ensemble_core.data.prepare import make_task
from ensemble_core.data.reading import read_table
from ensemble_core.data.table import ReadOptions
from ensemble_core.data.task import TaskKind, TaskOptions
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import outstanding, plan
from ensemble_core.engine.pool import Pool
from ensemble_core.engine.run import Run
from ensemble_core.engine.study import Design, Study, new_study
from ensemble_core.engine.workers import start_workers
from ensemble_core.files import write_atomically
from ensemble_core.methods.catalog import expand
from ensemble_core.methods.spec import Value
from ensemble_core.report.summary import describe_study

__all__ = ["ReadOptions", "Results", "compare", "load"]

Source = pd.DataFrame | str | Path | bytes


@dataclass(frozen=True)
class Results:
    """A finished study. `metric` is by default the one that suits the table."""

    study: Study
    workers: int | None = None
    scheduler: str | None = None

    def __repr__(self) -> str:
        found = self.verdict()
        return f"{found.text if found else ''}\n\n{self.leaderboard().to_string()}"

    def leaderboard(self, metric: str | None = None) -> pd.DataFrame:
        return leaderboard_table(self.study, self.study.metric(metric))

    def verdict(self, metric: str | None = None) -> Verdict | None:
        return verdict(self.study, self.study.metric(metric))

    def summary(self, metric: str | None = None) -> dict[str, Any]:
        """What `ensemble-lab compare --json` prints."""
        return describe_study(self.study, self.study.metric(metric))

    def extend(self, fits: Iterable[Fit]) -> "Results":
        """These results and those of some more fits, such as a deeper view needs."""
        todo = outstanding(self.study, fits)
        if not todo:
            return self
        with Pool(start_workers(self.workers, self.scheduler)) as pool:
            return Results(pool.finish(Run(self.study, todo)), self.workers, self.scheduler)

    def save(self, path: str | Path) -> None:
        """One zip, which contains the table."""
        from ensemble_core.engine.archive import pack_study

        write_atomically(path, pack_study(self.study))


def compare(
    source: Source,
    target: str,
    methods: Sequence[str] | str = "standard",
    *,
    task: TaskKind | None = None,
    members: int | None = None,
    settings: Mapping[str, Mapping[str, Value]] | None = None,
    folds: int = 5,
    repeats: int = 1,
    seed: int = 0,
    scores_only: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    reading: ReadOptions = ReadOptions(),
    **choices: Any,
) -> Results:
    """Run a study on a DataFrame or a file. `choices` are those of `TaskOptions`, such as `drop` or `group`."""
    for name in choices.keys() & {"drop", "keep", "drop_classes"}:
        choices[name] = (choices[name],) if isinstance(choices[name], str) else tuple(map(str, choices[name]))
    chosen = {id: dict(values) for id, values in (settings or {}).items()}
    with Pool(start_workers(workers, scheduler)) as pool:
        made = make_task(read_table(source, reading), TaskOptions(str(target), task, **choices))
        ids = expand(methods, regression=not made.classes)
        study = new_study(made, Design(ids, members, chosen, folds, repeats, seed, scores_only))
        return Results(pool.finish(Run(study, plan(study))), workers, scheduler)


def load(path: str | Path) -> Results:
    """A study saved from Python, the command line or the dashboard."""
    from ensemble_core.engine.archive import open_study

    return Results(open_study(path))
