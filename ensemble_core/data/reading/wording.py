"""Counts and lists, as the reader's notices put them."""

from collections.abc import Sequence

from ensemble_core.arrays import Array

SHOWN = 5


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quote(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(items: Sequence[str], total: int = 0, shown: int = SHOWN) -> str:
    """The first few items in a sentence. `total` says how many there are, if not all are given."""
    words = list(items[:shown])
    if (rest := max(total, len(items)) - len(words)) > 0:
        words.append(f"{rest:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(texts: Sequence[str], shown: int = SHOWN) -> str:
    return listed([quote(text) for text in texts[:shown]], len(texts), shown)


def places(lines: Array, noun: str) -> str:
    """As in "lines 4, 9 and 12"."""
    numbers = listed([str(line) for line in lines[:10]], len(lines), shown=10)
    return f"{noun}{'' if len(lines) == 1 else 's'} {numbers}"
