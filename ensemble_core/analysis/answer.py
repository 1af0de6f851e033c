"""The verdict at a glance, for the top of the Results page and of the report."""

import re
import textwrap
from dataclasses import dataclass

import numpy as np

from ensemble_core.analysis import sentences
from ensemble_core.analysis.comparison import Comparison, compare_pairs
from ensemble_core.analysis.recommendation import simpler_and_ahead
from ensemble_core.analysis.scores import Entry
from ensemble_core.analysis.verdict import Verdict, verdict
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric, ratio
from ensemble_core.wording import KeyFigure, number, percent

_GAIN = "Gain from ensembles"
_SIMPLER = "Simpler alternative"
_DOUBT_LETTERS = 110
"""One line on a laptop."""
_FIRST_SENTENCE = re.compile(r"(?:\S+ ){4,}?\S+[.?](?= [A-Z])")
"""Of at least five words, so that a column called “No. Of Visits” does not end it."""


@dataclass(frozen=True)
class Answer:
    verdict: Verdict
    gist: str
    """One sentence to stand under the headline."""
    figures: tuple[KeyFigure, ...]
    doubts: tuple[str, ...]
    """How each of the verdict's doubts begins."""
    footnote: str = ""
    """For under the leaderboard, where that seems to disagree with the headline or with the score to expect."""


def answer(study: Study, metric: Metric) -> Answer | None:
    """None while there is no verdict."""
    found = verdict(study, metric)
    pairs = compare_pairs(study, found.metric) if found else None
    if found is None or pairs is None:
        return None
    doubts = tuple(map(_opening, found.doubts))
    if not found.beats_baseline:
        return Answer(found, found.sentences[1], _against_guessing(study, found, pairs), doubts)
    choice = next(entry for entry in pairs.entries if entry.method == found.recommended)
    figures = (_expected(found), _gain(study, pairs), _simpler(study, found, pairs, choice))
    if found.metric != metric:
        gist = f"{metric.label} is a poor guide here, so this goes by {found.metric.label}."
        return Answer(found, gist, figures, doubts)
    gist = sentences.in_practice(study.task, metric, found.expected)
    return Answer(found, gist, figures, doubts, _footnote(study, found, pairs, choice))


def _footnote(study: Study, found: Verdict, pairs: Comparison, choice: Entry) -> str:
    score = choice.score.mean
    said = []
    if number(score) != number(pairs.entries[0].score.mean):
        said.append(f"Why {choice.method.label}? {sentences.why_chosen(study, pairs, choice)}")
    if number(found.expected) != number(score):
        said.append(f"Luck helps any winner, so expect {number(found.expected)} on new rows, not {number(score)}.")
    return " ".join(said)


def _opening(doubt: str) -> str:
    first = _FIRST_SENTENCE.match(doubt)
    return textwrap.shorten(first[0] if first else doubt, _DOUBT_LETTERS, placeholder="…")


def _against_guessing(study: Study, found: Verdict, pairs: Comparison) -> tuple[KeyFigure, ...]:
    label = found.metric.label
    figures = [
        KeyFigure(f"{label} at best", number(entry.score.mean), f"{entry.method.label}; this could be luck.")
        for entry in pairs.entries
        if entry.method != study.baseline
    ][:1]
    if not np.isnan(found.guessing):
        figures.append(KeyFigure(f"{label} of guessing", number(found.guessing), "It ignores every column."))
    return tuple(figures)


def _expected(found: Verdict) -> KeyFigure:
    low, high = found.expected_range
    likely = "" if np.isnan([low, high]).any() else f"Likely {number(low)} to {number(high)}."
    guessing = "" if np.isnan(found.guessing) else f"Guessing gets {number(found.guessing)}."
    return KeyFigure(f"{found.metric.label} to expect", number(found.expected), f"{likely} {guessing}".strip())


def _gain(study: Study, pairs: Comparison) -> KeyFigure:
    """The best ensemble against the best single learner."""
    entries = [entry for entry in pairs.entries if entry.method != study.baseline]
    ensemble = next((entry for entry in entries if _is_ensemble(entry.method)), None)
    single = next((entry for entry in entries if not _is_ensemble(entry.method)), None)
    if ensemble is None or single is None:
        return KeyFigure(_GAIN, "Not measured", f"The study has no {'single learner' if ensemble else 'ensemble'}.")
    pair = pairs.entries.index(ensemble), pairs.entries.index(single)
    gap = float(pairs.metric.sign * (ensemble.score.mean - single.score.mean))
    if not gap > 0:
        return KeyFigure(_GAIN, "None", f"No ensemble beats {single.method.label} alone.")
    size = f"+{number(gap)}"
    if not pairs.metric.higher_is_better:
        size = f"{percent(float(ratio(gap, single.score.mean)))} less error"
    sure = "Probably real." if pairs.likely[pair] else "Could be luck."
    if pairs.proven[pair]:
        sure = "A clear gain."
    return KeyFigure(_GAIN, size, f"Over the best single learner, {single.method.label}. {sure}")


def _simpler(study: Study, found: Verdict, pairs: Comparison, choice: Entry) -> KeyFigure:
    if found.simpler:
        scores = {entry.method: entry.score.mean for entry in pairs.entries}
        behind = pairs.metric.sign * (scores[found.recommended] - scores[found.simpler])
        remark = f"Only {number(behind)} behind." if behind > 0 else "It scores at least as well."
        return KeyFigure(_SIMPLER, found.simpler.label, remark)
    if not _is_ensemble(found.recommended):
        return KeyFigure(_SIMPLER, "Not needed", "It is a single learner.")
    if ahead := simpler_and_ahead(study, pairs, choice):
        return KeyFigure(_SIMPLER, ahead.method.label, "It scores at least as well here, but that could be luck.")
    return KeyFigure(_SIMPLER, "None found", "No simpler method scores as well.")


def _is_ensemble(method: Method) -> bool:
    """A tuned method is whatever its base is."""
    return method.spec.idea != "single" or any(map(_is_ensemble, method.bases))
