"""A class's name inside a method's id, where letter case is lost and `@`, `+`, `,` and brackets have a meaning."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Value
from ensemble_core.wording import quote, quoted

_POSITION = r"\d+(\.0*)?"
"""A bare number counts the classes from 1, so a class that is itself a number stands in quotes."""


def spell_class(name: str, classes: Sequence[str]) -> str:
    """How an id names this class. Awkward characters are percent-encoded, as in a web address."""
    case_matters = sum(other.lower() == name.lower() for other in classes) > 1
    letters = name if case_matters else name.lower()
    spelled = "".join(letter if _is_safe(letter) else _encoded(letter) for letter in letters)
    return f"'{spelled}'" if re.fullmatch(_POSITION, spelled) else spelled


def class_number(value: Value, classes: Sequence[str]) -> Value:
    """The position, from 1, of the class that a setting names. A bare number is a position already."""
    text = str(value).strip()
    if re.fullmatch(_POSITION, text):
        return value
    name = unquote(text.strip("'\""))
    found = [other for other in classes if other in (text, name)]
    found = found or [other for other in classes if other.lower() == name.lower()]
    if not found:
        known = f"Its classes are {quoted(classes)}." if classes else "It is a number."
        raise InputError(f"The target has no class {quote(name)}. {known}")
    return classes.index(found[0]) + 1


def _is_safe(letter: str) -> bool:
    return letter in "-_." or (letter.isalnum() and letter == letter.lower())


def _encoded(letter: str) -> str:
    return "".join(f"%{byte:02x}" for byte in letter.encode())
