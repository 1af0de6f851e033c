"""A column's labels: finding them, matching them to known ones, and putting them in order."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import Cells, content, distinct, from_strings, spell

SHORT_LABEL = 2
"""In a label of up to this many letters, case often has a meaning."""
_PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[-+][0-9]{1,3})?")
_DIGITS = re.compile(r"([0-9]{1,18})")
_NOT_PLAIN = re.compile(r"[^-\d.\n]|\.\d*0$|^-?0\d", re.MULTILINE)
_MOST_SPELLINGS = 32
"""Numbers are offered as classes up to 30 different ones. A blank is one more."""
_ROWS_SKIMMED = 200
_STR = pd.StringDtype("pyarrow", na_value=np.nan)
_MOST_TO_ORDER = 20_000
"""Nobody reads a longer list of labels, so it gets the quicker alphabetical order."""


def find_labels(cells: Cells) -> tuple[Cells, Array]:
    """As `distinct`, but labels that look the same are the same."""
    labels, codes = distinct(cells)
    text = content(labels).decode()
    if text.isascii() or _as_seen(text) == text:
        return labels, codes
    return relabel([_as_seen(label) for label in labels.to_pylist()], codes)


def _as_seen(text: str) -> str:
    """Without what the eye misses: a no-break space from a web page, or an accent stored apart, as on a Mac."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ")


def relabel(new: Sequence[str], codes: Array) -> tuple[Cells, Array]:
    """The labels and codes once each label is respelled as in `new`, where some may now be equal."""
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


def spellings(cells: Cells, some: list[str], values: Array) -> tuple[tuple[float, str], ...]:
    """For a column of few numbers, the commonest spelling of each, if that is not its plain one. `some` is a sample."""
    if not _NOT_PLAIN.search("\n".join(some)) and b"+" not in content(cells):
        return ()
    if len(pd.unique(values[:_ROWS_SKIMMED])) > _MOST_SPELLINGS:
        return ()
    texts, codes = distinct(cells)
    if len(texts) > _MOST_SPELLINGS:
        return ()
    known, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
    rarest_first = (place for place in np.argsort(counts, kind="stable") if np.isfinite(values[firsts[place]]))
    commonest = {float(values[firsts[place]]): texts[known[place]].as_py() for place in rarest_first}
    return tuple((value, text) for value, text in sorted(commonest.items()) if text != spell(value))


def _value(label: str) -> Decimal | None:
    return Decimal(label.replace(",", ".")) if _PLAIN_NUMBER.fullmatch(label) else None


def match_labels(labels: list[str], known: Sequence[str], ignore_case: bool) -> list[str]:
    """Respell each label as the one known label that it can mean: yes as Yes, No. as No, 7.0 as 007."""
    exact = set(known)
    if exact.issuperset(labels):
        return labels

    # Where 1.1 and 1.10 are two labels, 1.30 is not 1.3.
    numbers = [value for value in map(_value, known) if value is not None]
    by_value = len(set(numbers)) == len(numbers)

    def key(label: str) -> Decimal | str:
        label = unicodedata.normalize("NFKC", label)  # full-width letters, as East Asian keyboards type them
        if by_value and (value := _value(label)) is not None:
            return value
        label = label.removesuffix(".")
        return label.lower() if ignore_case or len(label) > SHORT_LABEL else label

    meanings = defaultdict(list)
    for label in known:
        meanings[key(_as_seen(label))].append(label)
    return [
        label if label in exact or len(found := meanings.get(key(label), [])) != 1 else found[0] for label in labels
    ]


def _natural(label: str) -> tuple[object, ...]:
    if (value := _value(label)) is not None:
        return 0, value, label
    parts = _DIGITS.split(label.lower())
    return 1, [int(part) if place % 2 else part for place, part in enumerate(parts)], label


class LabelSets:
    """The sets of labels in one table. A survey's columns share theirs, and pandas is slow to make each."""

    def __init__(self) -> None:
        self._seen: dict[frozenset[str], tuple[dict[str, int], pd.CategoricalDtype]] = {}

    def categorical(self, labels: Cells, codes: Array) -> pd.Categorical:
        """Numbers come first, by value; then words, with "shop 2" before "shop 10"."""
        if len(labels) > _MOST_TO_ORDER:
            order = pc.sort_indices(labels).to_numpy()
            ranks = np.append(np.argsort(order), -1).astype(np.int32)
            dtype = _dtype(labels.take(order))
        else:
            words = labels.to_pylist()
            rank_of, dtype = self._ordered(frozenset(words))
            ranks = np.array([*map(rank_of.__getitem__, words), -1], np.int16)
        return pd.Categorical.from_codes(ranks.take(codes), dtype=dtype, validate=False)

    def _ordered(self, words: frozenset[str]) -> tuple[dict[str, int], pd.CategoricalDtype]:
        if words not in self._seen:
            ordered = sorted(words, key=_natural)
            self._seen[words] = {word: rank for rank, word in enumerate(ordered)}, _dtype(from_strings(ordered))
        return self._seen[words]


def _dtype(labels: Cells) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(to_strings(labels), copy=False))


def to_strings(cells: Cells) -> pd.api.extensions.ExtensionArray:
    return pd.arrays.ArrowStringArray(cells, dtype=_STR)
