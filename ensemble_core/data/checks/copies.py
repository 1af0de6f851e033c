"""Keeping copied rows in one fold."""

import numpy as np

from ensemble_core import wording
from ensemble_core.arrays import Array
from ensemble_core.data.checks.repeats import Repeats
from ensemble_core.data.task import TaskOptions
from ensemble_core.notices import Notice, Remedy


def keep_copies_together(units: Array, repeats: Repeats, options: TaskOptions) -> tuple[Array, list[Notice]]:
    if not repeats.count:
        return units, []
    count = repeats.count if options.copies_together else repeats.copied or repeats.count
    found = (
        f"{wording.count(count, 'row')} {'repeats' if count == 1 else 'repeat'} an earlier row in every column used."
    )
    together = Remedy("Keep repeated rows together", {"copies_together": True})
    apart = Remedy("Treat them as separate cases", {"copies_together": False})
    copies = repeats.cells if options.copies_together else repeats.copies
    if copies is None:
        message = f"{found} These columns allow so few different rows that this is natural, so each counts."
        worth_saying = repeats.count >= len(units) / 10 and not options.time
        return units, [Notice("natural_repeats", message, remedies=(together,))] if worth_saying else []

    first = np.empty(len(units), np.intp)
    first[copies[::-1]] = units[::-1]
    split = units != first[copies]
    if split.any() and (options.time or options.copies_together is False):
        message = f"{found} They may fall in different folds, where a method scores by remembering them."
        remedy = Remedy("Ignore the time order", {"time": None}) if options.time else together
        return units, [Notice("duplicates", message, remedies=(remedy,), doubt=True)]
    message = f"{found} Copies stay in the same fold, so that no method is tested on a row it has seen."
    notice = Notice("duplicates", message, remedies=(apart,) if split.any() else ())
    if not split.any():
        return units, [notice]
    no_groups = units.max() + 1 == len(units)
    return copies if no_groups else _joined(units, units[split], first[copies[split]]), [notice]


def _joined(units: Array, these: Array, those: Array) -> Array:
    """The units, once each of `these` is merged with its counterpart in `those`."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(these), bool), (these, those)), shape=(units.max() + 1,) * 2)
    return np.asarray(connected_components(links, directed=False)[1][units], np.intp)
