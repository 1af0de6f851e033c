"""Which method to use and how sure that is, in plain sentences."""

from dataclasses import dataclass, replace

import numpy as np

from ensemble_core.analysis.comparison import Comparison, compare_pairs
from ensemble_core.analysis.curves import learning_curve, more_rows, size_curve
from ensemble_core.analysis.guessing import signal
from ensemble_core.analysis.scores import Entry, fold_scores, score_of
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import Study
from ensemble_core.methods.cost import forecast
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import METRICS, Metric, ratio
from ensemble_core.stats.inference import winners_luck
from ensemble_core.wording import listed, number, percent

_RARE = 0.4
_ROLES_BY_SIMPLICITY = {"learner": 0, "ensemble": 1, "family": 1, "combiner": 2}


@dataclass(frozen=True)
class Verdict:
    metric: Metric
    best: Method
    tied: tuple[Method, ...]
    """Not shown to be worse than the best by a gap that matters."""
    recommended: Method
    beats_baseline: bool
    expected: float
    """The recommended method's score, less the luck of having been picked."""
    headline: str
    sentences: tuple[str, ...]
    doubts: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join((self.headline, *self.sentences, *self.doubts))


def verdict(study: Study, metric: Metric) -> Verdict | None:
    """None until the baseline and one more method have a score."""
    pairs = compare_pairs(study, metric)
    if pairs is None or study.baseline not in study.scored or len(study.scored) < 2:
        return None
    entries, best = pairs.entries, pairs.entries[0]
    learned, doubts = signal(study), open_doubts(study)
    useful = learned.methods if learned else []
    if learned and best.method not in useful and metric != learned.metric:
        return _by_other_metric(study, metric, best.method, learned.metric)
    passed_over = (best.method, study.baseline) if useful else (best.method,)
    others = [i for i, entry in enumerate(entries) if entry.method not in passed_over]
    alike = [entries[i] for i in others if pairs.alike[0, i]]
    close = [entries[i] for i in others if not pairs.alike[0, i] and not pairs.likely[0, i]]
    behind = [entries[i] for i in others if not pairs.alike[0, i] and pairs.likely[0, i] and not pairs.proven[0, i]]
    tied = tuple(entry.method for entry in entries if entry in (*alike, *close, *behind))
    if learned is None:
        guess = next((entry.score.mean for entry in entries if entry.method == study.baseline), np.nan)
        headline = "Nothing beats guessing."
        return Verdict(metric, best.method, tied, study.baseline, False, guess, headline, _no_signal(study), doubts)
    choice = _simplest(study, [best, *(entry for entry in (*alike, *close) if entry.method in useful)])
    luck = _luck(study, pairs)
    expected = metric.sign * min(metric.sign * choice.score.mean, metric.sign * best.score.mean - luck)
    sentences = (
        _standing(pairs, choice, alike, close, behind),
        _only_ranks(study, learned.metric),
        _undefined(study, pairs),
        _expectation(study, pairs, choice, expected),
        _ensembles(pairs),
        _cutoff(study, choice.method, [best.method, *tied]),
        _more(study, pairs, choice.method, best.method),
    )
    headline = f"Use {choice.method.label}."
    return Verdict(
        metric, best.method, tied, choice.method, True, expected, headline, tuple(filter(None, sentences)), doubts
    )


def open_doubts(study: Study) -> tuple[str, ...]:
    return tuple(notice.message for notice in (*study.task.table.notices, *study.task.notices) if notice.doubt)


def _by_other_metric(study: Study, shown: Metric, leader: Method, metric: Metric) -> Verdict | None:
    found = verdict(study, metric)
    why = (
        f"{shown.label} is a poor guide here: it puts {leader.label} first, which is not shown to tell the rows "
        f"apart at all. So this verdict goes by {_name(metric)}."
    )
    return found and replace(found, sentences=(why, *found.sentences))


def _only_ranks(study: Study, metric: Metric) -> str:
    if metric == study.metric():
        return ""
    return (
        f"No method clearly beats guessing by {_name(study.metric())}, but they do rank the rows better than "
        f"chance ({metric.label}): rely on their probabilities more than on their classes."
    )


def _undefined(study: Study, pairs: Comparison) -> str:
    compared = [study.baseline, *(entry.method for entry in pairs.entries)]
    left_out = listed(method.label for method in study.scored if method not in compared)
    return left_out and f"Not compared, since {_name(pairs.metric)} is undefined for them: {left_out}."


def _no_signal(study: Study) -> tuple[str, ...]:
    return (
        f"By {_name(study.metric())}, no method in this study does better than the baseline, "
        "which ignores every column, by more than luck can explain.",
        "Either these columns say little about the target, or there are too few rows to show it. "
        "Other columns are more likely to help than other methods.",
    )


def _simplest(study: Study, entries: list[Entry]) -> Entry:
    """Single learners before ensembles, then the clearly faster, then the better. Speed is the forecast and
    not the clock, so that the same study always gets the same verdict."""
    task = study.task
    rank = {entry.method: _ROLES_BY_SIMPLICITY[entry.method.spec.role] for entry in entries}
    entries = [entry for entry in entries if rank[entry.method] == min(rank.values())]
    seconds = [forecast(entry.method, len(task.y), len(task.features), len(task.classes)) for entry in entries]
    return next(entry for entry, cost in zip(entries, seconds, strict=True) if cost <= 4 * min(seconds))


def _luck(study: Study, pairs: Comparison) -> float:
    """Each slice's own score is recovered from the jackknife, and the slices are resampled."""
    scores, jackknife = fold_scores(study, [entry.method for entry in pairs.entries], pairs.metric)
    slices = (~np.isnan(jackknife)).sum(axis=2, keepdims=True)
    pieces = scores[..., None] + (slices - 1) * (
        np.nansum(jackknife, 2, keepdims=True) / np.maximum(slices, 1) - jackknife
    )
    pieces = pieces[:, : study.design.folds].reshape(len(scores), -1)
    return winners_luck(pairs.metric.sign * pieces[:, ~np.isnan(pieces).any(axis=0)])


def _name(metric: Metric) -> str:
    return metric.label if metric.label[1:2].upper() == metric.label[1:2] else metric.label.lower()


def _names(entries: list[Entry]) -> str:
    return listed(entry.method.label for entry in entries)


def _standing(pairs: Comparison, choice: Entry, alike: list[Entry], close: list[Entry], behind: list[Entry]) -> str:
    best = pairs.entries[0]
    text = "It is the simplest of the best methods, and among the fastest. " if alike or close else ""
    text += f"{best.method.label} has the best {_name(pairs.metric)}, {number(best.score.mean)}"
    text += "." if alike or close or behind else ", and is clearly ahead of every other method."
    if alike:
        text += f" Too close to matter (within {number(pairs.margin)}): {_names(alike)}."
    if close:
        text += f" Too close to call: {_names(close)}."
    if behind:
        text += f" Probably behind, though that is not proven: {_names(behind)}."
    return text


def _expectation(study: Study, pairs: Comparison, choice: Entry, expected: float) -> str:
    shift = expected - choice.score.mean
    low, high = np.clip([choice.score.low + shift, choice.score.high + shift], *pairs.metric.bounds)
    text = f"On new rows like these, expect {_name(pairs.metric)} of about {number(expected)}"
    text += f" (likely {number(low)} to {number(high)})" if not np.isnan(low) else ""
    text += ", after allowing for the luck of picking a winner."
    for entry in pairs.entries:
        if entry.method == study.baseline:
            text += f" Guessing gets {number(entry.score.mean)}."
    return f"{text} {pairs.metric.label} is {pairs.metric.help[0].lower()}{pairs.metric.help[1:]}"


def _ensembles(pairs: Comparison) -> str:
    place = {entry.method: i for i, entry in enumerate(pairs.entries)}
    built = [(e, place[e.method], place[e.base]) for e in pairs.entries if e.base is not None and e.base in place]
    built = [(entry, i, j) for entry, i, j in built if entry.method.spec.idea != "single"]
    proven = [entry for entry, i, j in built if pairs.proven[i, j]]
    likely = [entry for entry, i, j in built if pairs.likely[i, j]]
    if proven:
        others = _names([entry for entry in likely if entry not in proven])
        also = others and f" Probably also: {others}."
        return f"Ensembles that clearly beat the learner they are built on: {_names(proven)}.{also}"
    if likely:
        return f"Ensembles that probably beat the learner they are built on: {_names(likely)}."
    return "No ensemble clearly beats the learner that it is built on." if built else ""


def _cutoff(study: Study, choice: Method, close: list[Method]) -> str:
    """With a rare class of interest, how many rows are flagged can outweigh which method flags them."""
    positive, recall = study.task.positive, METRICS["recall"]
    if positive is None or np.mean(study.task.y == positive) > _RARE:
        return ""
    chances = study.held_out(choice)[:, positive]
    wanted, chances = (study.task.y == positive)[~np.isnan(chances)], chances[~np.isnan(chances)]
    flagged = chances >= np.quantile(chances, 1 - 1.5 * min(wanted.mean(), _RARE))
    recalls = {method: score_of(study, method, recall).mean for method in close}
    reached = float(ratio(np.sum(flagged & wanted), wanted.sum()))
    if not (reached > max(recalls.values()) + 0.05 and flagged.mean() < 2 * wanted.mean()):
        return ""
    return (
        f"The cut-off matters more than the choice among the best methods. As it stands, {choice.label} finds "
        f"{percent(recalls[choice])} of the “{study.task.classes[positive]}” rows; flagging the likeliest "
        f"{percent(flagged.mean())} of all rows finds {percent(reached)}, with more false alarms."
    )


def _more(study: Study, pairs: Comparison, choice: Method, best: Method) -> str:
    metric, parts = pairs.metric, []
    if len(curve := learning_curve(study, choice, metric)) >= 2 and study.has(share_fits(study, choice, 2, 2)):
        half, whole = curve[-2:]
        parts.append(
            f"More rows {more_rows(study, choice, metric)}: from {half.rows:,} to {whole.rows:,} rows, "
            f"{choice.label} went from {number(half.test.mean)} to {number(whole.test.mean)}."
        )
    ensembles = (m for m in (choice, best, *(entry.method for entry in pairs.entries)) if "members" in m.settings)
    if (ensemble := next(ensembles, None)) and len(sizes := size_curve(study, ensemble, metric)) >= 2:
        last = sizes[-1]
        before = [point for point in sizes if point.members <= last.members / 2][-1]
        helps = metric.sign * (last.test.mean - before.test.mean) > pairs.margin
        parts.append(
            f"More members {'may help' if helps else 'would probably not help much'}: from {before.members} to "
            f"{last.members}, {ensemble.label} went from {number(before.test.mean)} to {number(last.test.mean)}."
        )
    return " ".join(parts)
