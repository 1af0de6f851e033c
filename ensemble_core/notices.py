"""What the product tells the user about their data, and what they can do about it."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Remedy:
    """One click: `dataclasses.replace(options, **changes)` on the options that led to the notice."""

    label: str
    changes: dict[str, Any]


@dataclass(frozen=True)
class Notice:
    """`message` is plain text and may quote the user's own, so whoever shows it escapes it."""

    kind: str
    message: str
    columns: tuple[str, ...] = ()
    remedies: tuple[Remedy, ...] = ()
    doubt: bool = False
    """An open question that could make the results wrong, to be repeated beside them."""
