"""The report's first page, for a reader who will read no other."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ensemble_core.analysis.answer import Answer, answer
from ensemble_core.analysis.curves import more_rows
from ensemble_core.analysis.cutoff import in_rows, tally
from ensemble_core.analysis.drivers import direction, drivers, worth_naming
from ensemble_core.analysis.scores import leaderboard, score_of
from ensemble_core.data.profile import Profiles
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.model.choice import chosen_method
from ensemble_core.views.mistakes.segments import WeakSegments
from ensemble_core.views.results.leaderboard_text import score_text
from ensemble_core.views.view import Remember
from ensemble_core.wording import number

_MOST_METHODS = 5
_MOST_COLUMNS = 7
_MOST_DIRECTIONS = 2
"""With these three limits, the page fits one sheet of A4 or Letter."""


class Line(NamedTuple):
    """Of a bar chart."""

    name: str
    share: float
    """Of the longest bar."""
    value: str
    look: str = ""


class Bars(NamedTuple):
    """A chart that needs no script, so that it also shows in a mail program's preview."""

    title: str
    about: str
    lines: list[Line]


@dataclass(frozen=True)
class FirstPage:
    answer: Answer
    steps: list[str]
    scores: Bars
    columns: Bars | None
    directions: list[str]
    weak_spot: str = ""


def first_page(study: Study, remember: Remember) -> FirstPage | None:
    """None if there is no verdict."""
    found = answer(study, study.chosen_metric)
    if found is None:
        return None
    scores = _scores(study, found)
    if not found.verdict.beats_baseline:
        return FirstPage(found, ["Do not act on these predictions.", *found.verdict.sentences[2:]], scores, None, [])
    method = chosen_method(study)
    steps = _steps(study, found, method)
    weak_spot = WeakSegments(study, {}, remember).warning()
    named = worth_naming(drivers(study, method, found.verdict.metric))
    if not named:
        return FirstPage(found, steps, scores, _related_columns(study), [], weak_spot)
    lines = [Line(driver.column, driver.loss.mean / named[0].loss.mean, number(driver.loss.mean)) for driver in named]
    about = f"How much worse {found.verdict.metric.label} gets when the column is scrambled."
    if not named[0].loss.low > 0:
        about += " The top bar could be luck."
    columns = Bars("What drives the predictions", about, lines[:_MOST_COLUMNS])
    room = _MOST_DIRECTIONS - 1 if weak_spot else _MOST_DIRECTIONS
    directions = [direction(each.effect) for each in named[:room] if each.effect]
    return FirstPage(found, steps, scores, columns, directions, weak_spot)


def flagging(study: Study, method: Method) -> str:
    """What the scored file will do: at the decision's cut-off or, if there is none, without one."""
    cutoff = study.decision.cutoff
    counts = tally(study, method, cutoff)
    if cutoff is None:
        return (
            f"Act on the rows that it flags. In this table, you would {in_rows(study, counts.own)}. "
            "Flagging more rows would reach more of them, with more false alarms."
        )
    return (
        f"Flag a row when its probability reaches the chosen cut-off of {cutoff:g}. "
        f"In this table, you would {in_rows(study, counts.at(cutoff))}."
    )


def _steps(study: Study, found: Answer, method: Method) -> list[str]:
    metric = found.verdict.metric
    steps = ["Settle the doubts first: the scores may not hold until then."] if found.doubts else []
    use = f"Predict “{study.task.options.target}” for new rows with {method.label}."
    if method != found.verdict.recommended:
        score = number(score_of(study, method, metric).mean)
        use += f" It was chosen in place of the recommended method, and scores {score}."
    steps.append(f"{use} {method.spec.summary}")
    if study.task.positive is not None:
        steps.append(flagging(study, method))
    if study.has(share_fits(study, method, 2, 2)):
        steps.append(f"Collecting more rows {more_rows(study, method, metric)}.")
    return steps


def _scores(study: Study, found: Answer) -> Bars:
    """The leading methods, and those that the rest of the page speaks of."""
    verdict = found.verdict
    entries = [entry for entry in leaderboard(study, verdict.metric) if np.isfinite(entry.score.mean)]
    single = next((entry.method for entry in entries if entry.method.spec.role == "learner"), None)
    named = (verdict.recommended, verdict.simpler, single, study.baseline)
    shown = [entry for place, entry in enumerate(entries) if place < _MOST_METHODS or entry.method in named]
    longest = max(entry.score.mean for entry in shown)
    looks = {verdict.recommended: "recommended", study.baseline: "guess"}
    lines = [
        Line(
            entry.method.label,
            max(entry.score.mean, 0) / longest if longest > 0 else 0,
            score_text(verdict.metric, entry.score.mean),
            looks.get(entry.method, ""),
        )
        for entry in shown
    ]
    better = "higher" if verdict.metric.higher_is_better else "lower"
    some = f" {len(shown)} of {len(entries)} are shown." if len(shown) < len(entries) else ""
    return Bars("How the methods scored", f"{verdict.metric.label} on this table; {better} is better.{some}", lines)


def _related_columns(study: Study) -> Bars | None:
    """In place of the drivers, if they were not measured or none stands out."""
    profiles = Profiles(study.task)
    used = set(study.task.used)
    names = [name for name, strength in profiles.strengths.items() if strength and name in used][:_MOST_COLUMNS]
    if not names:
        return None
    strongest = profiles.strengths[names[0]]
    lines = [Line(name, profiles.strengths[name] / strongest, profiles.of(name).strength_in_words) for name in names]
    about = f"How strongly each, taken alone, is related to “{study.task.options.target}”."
    return Bars("The most telling columns", about, lines)
