"""Which fits a study needs, and in what order."""

from collections.abc import Iterable, Sequence
from math import ceil

from ensemble_core.data.size import output_count
from ensemble_core.data.splits import INNER_FOLDS, SLICES, Part
from ensemble_core.engine.fits import PRECISE_ROWS, SCORED_SIZES, Fit
from ensemble_core.engine.study import MOST_REPEATS, Study
from ensemble_core.methods.cost import forecast, forecast_encoding, scales_badly
from ensemble_core.methods.ids import serves
from ensemble_core.methods.spec import Method
from ensemble_core.wording import duration, listed

_FEWEST_FOLDS = 2
"""One would say nothing of how much a figure owes to the luck of the training rows."""
_QUICK_SECONDS = 0.25
"""Methods this quick get all their folds first, so that a leaderboard shows at once."""
_FITS_PER_ENCODING = 3
"""About how many fits share a worker's encoding of one part's rows."""
_IMPORTANCE_FITS = 4
"""Shuffling every column takes about as long as this many fits."""
_SECONDS_PER_RANKING = 1e-5
_SECONDS_PER_RANK = 1e-8
"""To rank the held-out rows by one class's probability."""
_SLOW_SECONDS = 30
"""Worth a warning for a method that grows with the square of the rows."""
_VERY_SLOW_SECONDS = 300
"""Worth a warning for any method."""


def share_fits(study: Study, method: Method, share: int, pieces: int = 1, repeats: int = 0) -> list[Fit]:
    """Fits on `pieces` disjoint shares, in every fold of so many repeats. With 0, in as few folds as are enough."""
    parts = study.splits.outer(repeats or 1)
    if not repeats:
        parts = parts[: _folds_needed(study, pieces / share)]
    return [Fit(method, part._replace(share=share, piece=piece)) for part in parts for piece in range(pieces)]


def fitted_repeats(study: Study, method: Method, share: int = 2, pieces: int = 2) -> int | None:
    """The most `repeats` for which the study has all those `share_fits`; None if it lacks even the fewest."""
    repeats = 0
    while repeats <= MOST_REPEATS and study.has(share_fits(study, method, share, pieces, repeats)):
        repeats += 1
    return repeats - 1 if repeats else None


def curve_pieces(share: int) -> int:
    """Both halves are fitted, since they also give the variance."""
    return 2 if share == 2 else 1


def curve_fits(study: Study, methods: Sequence[Method], repeats: int = 0) -> list[Fit]:
    """For bias and variance, and then for the learning curves. Fits on the same rows come together."""
    fits = []
    for share in study.splits.shares:
        by_method = [share_fits(study, method, share, curve_pieces(share), repeats) for method in methods]
        fits += [fit for same_rows in zip(*by_method, strict=True) for fit in same_rows]
    return fits


def _folds_needed(study: Study, trained_share: float) -> int:
    """Enough for the fits to have learned from `PRECISE_ROWS` in all, and to be scored on as many.

    It follows from the table alone, so the numbers do not depend on the workers or the clock.
    """
    folds = study.design.folds
    if study.splits.ordered:  # each fold has a past of another length
        return folds
    held_out = study.task.effective_rows / folds
    trained = held_out * (folds - 1) * trained_share
    return max(ceil(PRECISE_ROWS / min(held_out, trained)), _FEWEST_FOLDS)


def plan(study: Study) -> list[Fit]:
    """Every fit of the design: the leaderboard first, then bias and variance, then the learning curves."""
    methods = [method for method in study.methods if serves(method, not study.task.classes)]
    size = study.task.size
    methods.sort(key=lambda method: forecast(method, size))
    quick = [method for method in methods if forecast(method, size) < _QUICK_SECONDS]
    fits = [fit for method in quick for fit in study.outer_fits(method)]
    fits += [Fit(method, Part(0, 0)) for method in methods]  # one timing of each, for an early forecast
    fits += [fit for method in methods for fit in study.outer_fits(method)]
    if not study.design.scores_only:
        curved = [method for method in reversed(methods) if method.spec.curves and not method.spec.curves_on_request]
        fits += curve_fits(study, curved)
    return list(dict.fromkeys(fits))


def outstanding(study: Study, fits: Iterable[Fit]) -> dict[Fit, list[Fit]]:
    """Those of the fits and of their needs that are not done, needs first, each with what it needs."""
    todo: dict[Fit, list[Fit]] = {}

    def add(fit: Fit) -> None:
        if fit not in study.results and fit not in todo:
            needs = fit.needs(study.splits)
            for need in needs:
                add(need)
            todo[fit] = needs

    for fit in fits:
        add(fit)
    return todo


def forecast_fit(study: Study, fit: Fit) -> float:
    """Seconds of one worker, roughly."""
    task = study.task
    part = fit.part
    folds = study.design.folds
    training_share = 0.5 if study.splits.ordered else (folds - 1) / folds
    rows = len(task.y) * training_share / part.share
    if part.inner >= 0:
        rows *= (INNER_FOLDS - 1) / INNER_FOLDS
    stored = fit.combines_stored or bool(fit.method.spec.path)
    trained = fit.method.bases if fit.method.spec.learn and fit.probe == "importance" else ()
    size = task.size.with_rows(rows)
    seconds = forecast(fit.method, size, afresh=not (stored or trained))
    seconds += sum(forecast(member, size, afresh=False) for member in trained)
    seconds += forecast_encoding(task, rows) / _FITS_PER_ENCODING + _forecast_scoring(study, fit)
    return seconds * (_IMPORTANCE_FITS if fit.probe == "importance" else 1)


def _forecast_scoring(study: Study, fit: Fit) -> float:
    """With many classes, ROC AUC takes longer than a quick method's fit."""
    if fit.part.inner >= 0:
        return 0
    scorings = 2  # of the held-out rows and of some training rows
    if fit.is_outer:
        scorings += SLICES + sum(size <= int(fit.method.settings.get("members", 0)) for size in SCORED_SIZES)
    held_out = len(study.task.y) / study.design.folds
    return scorings * output_count(len(study.task.classes)) * (_SECONDS_PER_RANKING + _SECONDS_PER_RANK * held_out)


def forecast_work(study: Study, fits: Iterable[Fit]) -> dict[Method, float]:
    """Seconds of one worker that the outstanding fits would take, by method."""
    seconds: dict[Method, float] = {}
    for fit in outstanding(study, fits):
        seconds[fit.method] = seconds.get(fit.method, 0) + forecast_fit(study, fit)
    return seconds


def slow_warning(study: Study, workers: int) -> str:
    """Names the methods that would take long on this table, if any would."""
    seconds = {method: total / workers for method, total in forecast_work(study, plan(study)).items()}
    slow = [m for m, total in seconds.items() if total > (_SLOW_SECONDS if scales_badly(m) else _VERY_SLOW_SECONDS)]
    if not slow:
        return ""
    named = listed(f"{m.label} (roughly {duration(seconds[m])})" for m in sorted(slow, key=lambda m: -seconds[m]))
    why = " Some learners compare every row with every other." if any(map(scales_badly, slow)) else ""
    return f"On {len(study.task.y):,} rows, this will be slow: {named}.{why}"
