"""Whether a column of words holds categories, identifiers or text."""

import re

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import Cells, sample
from ensemble_core.data.table import Kind

FEWEST_LABELS = 8
"""Fewer different labels are always categories."""
_MOST_ANSWERS = 20
"""A list of answers to pick from is seldom longer, however wordy each is."""
_MOST_CATEGORIES = 200
_PHRASE_WORDS = 2.5
"""More words than most names have, which makes text if they are in lower case or a script without spaces."""
_SENTENCE_WORDS = 4.5
"""More words than names have in any language, which makes text in any case."""
_LETTERS_PER_WORD = 2
"""In Chinese and Japanese."""
_COMMON_WORD_SHARE = 0.4
"""Of the words, those in lower case. Names have fewer."""
_NEARLY_UNIQUE = 0.9
_ROWS_FOR_REPEATS = 50
"""An identifier may repeat a little, but in a shorter column a category can look the same."""
_SAMPLE = 64
_OPENING = 300

_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_WORD = re.compile(r"[^\d@/_=]*[^\W\d_][^\d@/_=]*")
_NAME_OR_ADDRESS = re.compile(
    r"\b(?:mr|mrs|miss|ms|dr)\. |\b(?:ltd|llc|inc|gmbh|plc)\.?$|(?:公司|株式会社)$"
    r"|\d\w?,? (?:\S+ ){0,3}(?:street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|rue|court|ct)\b"
    r"|^(?:calle|avenida|rua|via|ул)\b.*\d|, [a-z]{2},? \d{5}\b"
    r"|[省市区區县縣镇].{1,12}[路街道巷村].{0,8}\d|[路街道巷弄]\d+[号號]|\d丁目",
    re.IGNORECASE,
)


def kind_of_labels(labels: Cells, counts: Array) -> Kind:
    """`labels` are a column's different values, and `counts` says how often each occurs."""
    filled = int(counts.sum())
    recur = len(labels) <= filled / 2
    if len(labels) < FEWEST_LABELS or (recur and len(labels) <= _MOST_ANSWERS):
        return "category"
    words = _words_of_prose([label[:_OPENING] for label in sample(labels, _SAMPLE)])
    # Short phrases that nearly all recur come from a list, as job titles do. People's own words keep being new.
    from_list = recur and len(labels) <= _MOST_CATEGORIES and np.mean(counts == 1) < 0.5
    if words and (words >= _SENTENCE_WORDS or not from_list):
        return "text"
    unique_share = _NEARLY_UNIQUE if filled >= _ROWS_FOR_REPEATS else 1
    return "identifier" if len(labels) >= unique_share * filled else "category"


def _words_of_prose(labels: list[str]) -> float:
    """How many words a label has on average, or 0 if these are names, addresses or codes."""
    if sum(bool(_NAME_OR_ADDRESS.search(label)) for label in labels) > len(labels) / 2:
        return 0
    text, letters = _UNSPACED.subn(" ", " ".join(labels))
    spaced = [word for word in text.split() if _WORD.fullmatch(word)]
    unspaced = letters / _LETTERS_PER_WORD
    words = len(spaced) + unspaced
    common = sum(word.islower() for word in spaced) + unspaced
    enough = _PHRASE_WORDS if common >= _COMMON_WORD_SHARE * words else _SENTENCE_WORDS
    return words / len(labels) if words >= enough * len(labels) else 0
