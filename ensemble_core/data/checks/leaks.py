"""Columns that give the target away, alone or together.

Only the user knows what is known beforehand, so these are questions. The exception is the target itself under
another name. The bars are high, because honest tables can be easy too.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.checks.combined import leaking_set
from ensemble_core.data.checks.common import dropping, keeping, named, noting, without_columns
from ensemble_core.data.sampling import rows_to_check
from ensemble_core.data.task import Feature, Task, TaskOptions
from ensemble_core.notices import Notice

FEW_VALUES = 12
_FEWEST_CHANGES = 8
_ALIAS_ROWS = 300  # they only pick the candidates, which are then tested on every row
_LEAK_ROWS = 5_000
_NEARLY_ALL = 0.9  # an alias may have some blanks, and rounding may merge some of its values
_SAME_LINE = 0.9999  # the correlation of a number with itself, coarsely rounded
_ROWS_PER_LABEL = 3  # with fewer, two columns of mostly unique values would pass for relabellings
_MOST_ASKED_ALONE = 5
_FEWEST_UNITS = 100  # with fewer, one row of each is too few to search
_BANDS_BEYOND_LUCK = 10  # times as many changes in shuffled rows as in sorted ones
# The most of the target's variation that a leaking column leaves unexplained.
_LEFT_BY_LABEL = 0.15
_LEFT_BY_MEASUREMENT = 0.03
_LEFT_OF_NUMBER = 0.01


def leave_out_aliases(task: Task) -> Task:
    """The task without columns that are the target itself. They stay, as open questions, if it has nothing else."""
    names = [name for name in _find_aliases(task.x, task.y, task.features) if name not in task.options.keep]
    if not names or len(names) == len(task.used):
        return task
    verb, pronoun = ("is", "it") if len(names) == 1 else ("are", "them")
    message = f"{named(names)} {verb} only {task.options.target!r} under another name, and {verb} left out."
    remedy = keeping(f"Use {pronoun} anyway", names, task.options)
    return noting(without_columns(task, names), Notice("leak", message, tuple(names), (remedy,)))


def _find_aliases(x: Array, y: Array, features: Sequence[Feature]) -> list[str]:
    """The columns that are the target relabelled or rescaled."""
    rows = rows_to_check(y, x.shape[1], most=_ALIAS_ROWS)
    sample = x[rows]
    target = y[rows]
    order = np.argsort(target, kind="stable")
    steps = np.diff(sample[order], axis=0)
    rises = np.diff(target[order]) > 0
    # Wherever the target stays the same, so does an alias; a rescaled number also never turns back.
    steady = ~(np.abs(steps[~rises]) > 0).any(axis=0)
    if y.dtype.kind == "f":
        one_way = ~(steps[rises] < 0).any(axis=0) | ~(steps[rises] > 0).any(axis=0)
        steady &= one_way | np.array([not feature.is_number for feature in features])
    candidates = np.flatnonzero(steady).tolist()
    return [features[j].column for j in candidates if not features[j].part and _is_alias(x[:, j], y, features[j])]


def _is_alias(values: Array, y: Array, feature: Feature) -> bool:
    known = ~np.isnan(values)
    if known.mean() < _NEARLY_ALL:
        return False
    values = values[known]
    y = y[known]
    codes, distinct = pd.factorize(values)
    targets, distinct_targets = pd.factorize(y)
    if y.dtype.kind == "f" and feature.is_number and len(distinct_targets) > 2:
        ranked = values[np.argsort(y, kind="stable")]
        one_way = (np.diff(ranked) >= 0).all() or (np.diff(ranked) <= 0).all()
        as_fine = len(distinct) >= _NEARLY_ALL * len(distinct_targets)
        if one_way and (as_fine or abs(np.corrcoef(values, y)[0, 1]) > _SAME_LINE):
            return True
    # Both are numbered in order of first appearance, so a relabelling has the very same numbers.
    return 1 < len(distinct) <= len(y) / _ROWS_PER_LABEL and np.array_equal(codes, targets)


def question_leaks(task: Task) -> Task:
    """The task with a doubt for each column, or set of columns, that gives the target away."""
    return noting(task, *_leak_notices(task))


def _leak_notices(task: Task) -> Iterator[Notice]:
    options = task.options
    rows = rows_to_check(task.y, task.x.shape[1], most=_LEAK_ROWS)
    x = task.x[rows]
    y = task.y[rows]
    units = rows if task.time else task.units[rows]
    names = np.array([feature.column for feature in task.features], object)
    is_category = np.array([not feature.is_number for feature in task.features])

    alone = list(dict.fromkeys(names[_gives_away(x, y, units, is_category) | _are_bands(x, y, units)]))
    if unsettled := [name for name in alone if name not in (*options.keep, task.time)]:
        yield from (_question([name], options) for name in unsettled[:_MOST_ASKED_ALONE])
        if further := unsettled[_MOST_ASKED_ALONE:]:
            yield _question(further, options, "each")

    rest = ~np.isin(names, alone)
    once = np.sort(np.unique(units, return_index=True)[1])
    once = once if len(once) >= _FEWEST_UNITS else np.arange(len(rows))
    if rest.sum() > 1:
        found = leaking_set(x[once][:, rest], y[once], is_category[rest])
        together = list(dict.fromkeys(names[rest][found]))
        if not set(together) <= set(options.keep):
            yield _question(together, options)


def _gives_away(x: Array, y: Array, units: Array, is_category: Array) -> Array:
    """Sort the rows by each column: next to a leak, neighbours have the same target.

    The rows come shuffled, so ties and labels that occur once show no more than chance.
    """
    columns = np.nan_to_num(x.T.copy(), nan=np.inf)
    order = np.argsort(columns, axis=1)
    neighbours = units[order]
    unrelated = neighbours[:, 1:] != neighbours[:, :-1]
    pairs = np.count_nonzero(unrelated, axis=1)
    mismatch = 1 - np.sum((np.unique(y, return_counts=True)[1] / len(y)) ** 2)
    if y.dtype.kind == "f":
        ranks = pd.Series(y).rank().to_numpy()
        changes = np.diff(ranks[order]) ** 2
        by_chance = 2 * ranks.var()
        bar = np.array(_LEFT_OF_NUMBER)
    else:
        ranked = np.take_along_axis(columns, order, axis=1)
        few = np.count_nonzero(ranked[:, 1:] != ranked[:, :-1], axis=1) < FEW_VALUES
        changes = np.diff(y[order]) != 0
        by_chance = mismatch
        bar = np.where(is_category | few, _LEFT_BY_LABEL, _LEFT_BY_MEASUREMENT)
    left = np.sum(changes * unrelated, axis=1)
    return np.asarray((pairs * mismatch >= _FEWEST_CHANGES) & (left <= bar * by_chance * pairs))


def _are_bands(x: Array, y: Array, units: Array) -> Array:
    """Columns that cut a number target into three or more ranges, such as a price band."""
    if y.dtype.kind != "f":
        return np.zeros(x.shape[1], bool)
    x = np.nan_to_num(x, nan=np.inf)

    def changes(ordered: Array) -> Array:
        return np.asarray(np.count_nonzero(ordered[1:] != ordered[:-1], axis=0))

    cuts = changes(x[np.argsort(y)])
    enough = _BANDS_BEYOND_LUCK * (cuts + 1)
    beyond_luck = (changes(x) >= enough) & (len(pd.unique(units)) >= enough)
    return np.asarray((cuts >= 2) & (cuts == changes(np.sort(x, axis=0))) & beyond_luck)


def _question(names: Sequence[str], options: TaskOptions, how: str = "together") -> Notice:
    if len(names) == 1:
        claim = f"{names[0]!r} alone gives"
        question = "Is it"
        pronoun = "it"
    else:
        claim = f"{named(names)} {how} give"
        question = "Are they"
        pronoun = "them"
    return Notice(
        "leak",
        f"{claim} {options.target!r} away almost perfectly. {question} known at the moment when you need the "
        f"prediction? If not, the scores are too good to be true: leave {pronoun} out.",
        tuple(names),
        (
            dropping(f"Leave {pronoun} out", names, options),
            keeping(f"Known beforehand: keep {pronoun}", names, options),
        ),
        doubt=True,
    )
