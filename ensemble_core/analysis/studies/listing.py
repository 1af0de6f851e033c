"""A study in one line, for the library."""

import math
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from ensemble_core.analysis.verdict import verdict
from ensemble_core.engine.storage.store import Store, Stored
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.wording import unused_name


@dataclass(frozen=True)
class Summary:
    """The default is that of a study that has not been looked into yet."""

    table: str = ""
    target: str = ""
    rows: int = 0
    columns: int = 0
    methods: int = 0
    scored: int = 0
    """How many of the methods have a score."""
    verdict: str = ""
    metric: str = ""
    score: float | None = None
    """What to expect of the recommended method."""
    doubted: bool = False
    """Whether an open question about the table could make the results wrong."""


@dataclass(frozen=True)
class Listed:
    identity: str
    name: str
    date: float
    """When it was last run, in seconds since 1970."""
    summary: Summary


def summarise(study: Study) -> Summary:
    task = study.task
    summary = Summary(
        table=task.table.name,
        target=task.options.target,
        rows=len(task.y),
        columns=len(task.used),
        methods=len(study.methods) - 1,
        scored=sum(method != study.baseline for method in study.scored),
        verdict="No results yet.",
    )
    if (found := verdict(study, study.chosen_metric)) is None:
        return summary
    score = found.expected if math.isfinite(found.expected) else None
    return replace(summary, verdict=found.headline, metric=found.metric.name, score=score, doubted=bool(found.doubts))


def list_kept(store: Store, kept: Iterable[Stored], seconds: float = math.inf) -> list[Listed]:
    """A summary is worked out once and noted beside its study. After so many seconds, the rest must wait."""
    deadline = time.monotonic() + seconds
    listed = []
    for stored in kept:
        state = store.state(stored)
        summary = _noted(store, stored, state)
        if summary is None and time.monotonic() < deadline:
            summary = _work_out(store, stored, state)
        listed.append(Listed(stored.identity, stored.name, stored.modified, summary or Summary()))
    return listed


def newest_first(studies: Iterable[Listed]) -> list[Listed]:
    """Of studies that share a name, the later ones are numbered."""
    named: dict[str, Listed] = {}
    for study in sorted(studies, key=lambda study: study.date):
        name = unused_name(study.name, named)
        named[name] = replace(study, name=name)
    return list(reversed(named.values()))


def _noted(store: Store, stored: Stored, state: str) -> Summary | None:
    with suppress(TypeError):  # there is none, or another version wrote it
        return Summary(**store.summary(stored, state))  # type: ignore[arg-type]
    return None


def _work_out(store: Store, stored: Stored, state: str) -> Summary:
    try:
        summary = summarise(store.open_scores(stored))
    except InputError as error:
        return Summary(verdict=str(error))
    store.keep_summary(stored, state, asdict(summary))
    return summary
