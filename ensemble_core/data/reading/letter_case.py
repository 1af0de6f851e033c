"""Labels that differ only in letter case: slips like red among Red, or labels of their own like AA and Aa."""

from collections import defaultdict

import numpy as np
import pyarrow.compute as pc

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import Cells
from ensemble_core.data.reading.labels import SHORT_LABEL, relabel
from ensemble_core.notices import Notice, Remedy
from ensemble_core.wording import count, listed, quote, quoted

type Spellings = dict[str, int]
"""The spellings of one label, with their counts, the commonest first."""

_USUAL_PER_SLIP = 4
_USUAL_PER_SHORT_SLIP = 10
_TOO_MANY_FOR_SLIPS = 10
"""Of one label, if they are also over half as common as its usual spelling."""
_ANSWERS = frozenset({"true", "false", "yes", "no"})


def settle_case(
    name: str, labels: Cells, codes: Array, choices: dict[str, bool]
) -> tuple[Cells, Array, bool, list[Notice]]:
    """The labels and codes after merging the slips, whether case still tells labels apart, and what to say."""
    choice = choices.get(name)
    groups = _find_groups(labels, codes)
    if choice is not None:
        merged = groups if choice else []
    elif _are_slips(groups):
        merged = groups
    else:
        merged = [group for group in groups if len(_usual(group)) > SHORT_LABEL and _are_slips([group])]
    usual = {spelling: _usual(group) for group in merged for spelling in group}
    kept = [group for group in groups if _usual(group) not in usual]

    notices = []
    if merged:
        labels, codes = relabel([usual.get(label, label) for label in labels.to_pylist()], codes)
        shown = [f"{quoted(list(group)[1:])} as {quote(_usual(group))}" for group in merged[:5]]
        message = (
            f"Respelled {count(sum(map(_others, merged)), 'value')} of {quote(name)} that differed only in letter "
            f"case: {listed(shown, total=len(merged))}."
        )
        undo = Remedy("Keep them apart", {"merge_case": {**choices, name: False}})
        notices.append(Notice("letter_case", message, (name,), (undo,)))
    if kept:
        shown = [" / ".join(f"{quote(label)} ({n:,})" for label, n in group.items()) for group in kept[:5]]
        message = (
            f"Kept apart labels of {quote(name)} that differ only in letter case: {listed(shown, total=len(kept))}."
        )
        merge = Remedy("Merge them", {"merge_case": {**choices, name: True}})
        notices.append(Notice("letter_case", message, (name,), (merge,), doubt=choice is None))
    return labels, codes, bool(kept) or choice is False, notices


def _usual(group: Spellings) -> str:
    return next(iter(group))


def _others(group: Spellings) -> int:
    return sum(group.values()) - group[_usual(group)]


def _find_groups(labels: Cells, codes: Array) -> list[Spellings]:
    if len(pc.utf8_lower(labels).unique()) == len(labels):
        return []
    counts = np.bincount(codes[codes >= 0], minlength=len(labels))
    spellings = labels.to_pylist()
    groups: dict[str, Spellings] = defaultdict(dict)
    for place in np.argsort(-counts, kind="stable"):
        groups[spellings[place].lower()][spellings[place]] = int(counts[place])
    return [group for group in groups.values() if len(group) > 1]


def _are_slips(groups: list[Spellings]) -> bool:
    """A slip is rare beside its usual spelling. Short labels, like the genotypes AA and Aa, must be rarer."""
    groups = [group for group in groups if _usual(group).lower() not in _ANSWERS]
    if any(_others(group) >= _TOO_MANY_FOR_SLIPS and _others(group) > group[_usual(group)] / 2 for group in groups):
        return False
    slips = sum(map(_others, groups))
    usual = sum(group[_usual(group)] for group in groups)
    if all(len(_usual(group)) <= SHORT_LABEL for group in groups):
        return slips <= usual / _USUAL_PER_SHORT_SLIP
    return slips <= usual / _USUAL_PER_SLIP or slips <= min(2, usual - 1)
