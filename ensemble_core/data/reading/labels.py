"""Columns of words: categories, identifiers and free text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import Cells, content, distinct, from_strings, sample
from ensemble_core.data.table import Kind

_ANSWERS = frozenset({"true", "false", "yes", "no"})
_PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[-+][0-9]{1,3})?")
_DIGITS = re.compile(r"([0-9]{1,18})")
_STR = pd.StringDtype("pyarrow", na_value=np.nan)
_MOST_TO_ORDER = 20_000
"""Nobody reads a longer list of labels, so it gets the quicker alphabetical order."""


def find_labels(cells: Cells) -> tuple[Cells, Array]:
    """As `distinct`, but an accent stored apart from its letter, as on a Mac, makes no new label."""
    labels, codes = distinct(cells)
    if unicodedata.is_normalized("NFC", content(labels).decode()):
        return labels, codes
    return relabel([unicodedata.normalize("NFC", label) for label in labels.to_pylist()], codes)


def relabel(new: Sequence[str], codes: Array) -> tuple[Cells, Array]:
    labels, moved = distinct(from_strings(new))
    return labels, np.append(moved, np.intp(-1))[codes]


def sample_if_unique(cells: Cells) -> Cells | None:
    """A sample that shows a long column to be nearly unique, which spares hashing all of it.

    If a tenth of the cells repeated others, a sample of this size would hold about 40 equal pairs.
    """
    if len(cells) < 50_000 or cells.null_count:
        return None
    rows = np.random.default_rng(0).choice(len(cells), int(20 * len(cells) ** 0.5), replace=False)
    some = cells.take(rows)
    return some if len(some.unique()) == len(some) else None


def kind_of_labels(labels: Cells, filled: int) -> Kind:
    if len(labels) < 8 or (len(labels) <= filled / 2 and len(labels) <= 200):
        return "category"
    some = sample(labels)
    # Chinese and Japanese have no spaces, and about two characters to a word.
    words = np.mean([len(label.split()) + sum(char >= "\u3040" for char in label) / 2 for label in some])
    if words >= (4 if len(labels) > filled / 2 else 7):
        return "text"
    return "identifier" if len(labels) >= (0.9 if filled >= 50 else 1) * filled else "category"


def case_groups(labels: Cells, codes: Array) -> list[dict[str, int]]:
    """The spellings of each label that has several, with their counts, the commonest first."""
    if len(pc.utf8_lower(labels).unique()) == len(labels):
        return []
    counts = np.bincount(codes[codes >= 0], minlength=len(labels))
    spellings = labels.to_pylist()
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for place in np.argsort(-counts, kind="stable"):
        groups[spellings[place].lower()][spellings[place]] = int(counts[place])
    return [group for group in groups.values() if len(group) > 1]


def are_slips(groups: list[dict[str, int]]) -> bool:
    """A slip is rare beside its usual spelling. Short labels, like the genotypes AA and Aa, must be rarer."""
    slips = usual = 0
    short = True
    for group in groups:
        (label, commonest), *_ = group.items()
        if label.lower() not in _ANSWERS:
            others = sum(group.values()) - commonest
            if others >= 10 and others > commonest / 2:
                return False
            slips, usual, short = slips + others, usual + commonest, short and len(label) <= 2
    return slips <= usual / (10 if short else 4) or (not short and slips <= 2 and slips < usual)


def _value(label: str) -> Decimal | None:
    return Decimal(label.replace(",", ".")) if _PLAIN_NUMBER.fullmatch(label) else None


def match_labels(labels: list[str], known: Sequence[str], ignore_case: bool) -> list[str]:
    """Respell each label as the one known label that it can mean: yes as Yes, 7.0 as 007."""
    exact = set(known)
    if exact.issuperset(labels):
        return labels

    def key(label: str) -> Decimal | str:
        value = _value(label)
        return value if value is not None else label.lower() if ignore_case else label

    meanings = defaultdict(list)
    for label in known:
        meanings[key(label)].append(label)
    return [
        label if label in exact or len(found := meanings.get(key(label), [])) != 1 else found[0] for label in labels
    ]


def _natural(label: str) -> tuple[object, ...]:
    if (value := _value(label)) is not None:
        return 0, value, label
    parts = _DIGITS.split(label.lower())
    return 1, [int(part) if place % 2 else part for place, part in enumerate(parts)], label


def to_categorical(labels: Cells, codes: Array) -> pd.Categorical:
    """Numbers come first, by value; then words, with "shop 2" before "shop 10"."""
    if len(labels) > _MOST_TO_ORDER:
        order = pc.sort_indices(labels).to_numpy()
    else:
        keys = [_natural(label) for label in labels.to_pylist()]
        order = np.array(sorted(range(len(keys)), key=keys.__getitem__), int)
    ranks = np.append(np.argsort(order), -1).astype(np.int32)
    dtype = pd.CategoricalDtype(pd.Index(to_strings(labels.take(order)), copy=False))
    return pd.Categorical.from_codes(ranks[codes], dtype=dtype, validate=False)


def to_strings(cells: Cells) -> pd.api.extensions.ExtensionArray:
    return pd.arrays.ArrowStringArray(cells, dtype=_STR)
