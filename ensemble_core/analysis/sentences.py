"""The verdict's sentences. Each is empty where it has nothing to say."""

from collections.abc import Iterable

import numpy as np

from ensemble_core.analysis.comparison import Comparison
from ensemble_core.analysis.curves import learning_curve, more_members, more_rows
from ensemble_core.analysis.held_out import held_out
from ensemble_core.analysis.recommendation import Rivals
from ensemble_core.analysis.scores import Entry, score_of
from ensemble_core.data.task import Task
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import METRICS, Metric, ratio
from ensemble_core.stats.inference import Interval
from ensemble_core.wording import count, listed, number, percent, quoted

_RARE_CLASS = 0.4
_FLAGGED_PER_CASE = 1.5
"""The example of a lower cut-off flags this many rows for each row of the class."""
_RECALL_WORTH_SAYING = 0.05
_FEW_ROWS = 0.01
_DECIDING_SHARE = 1 / 3
"""Of the error. Where misses follow a bell curve, the worst row in a hundred makes up a twelfth of it."""
_MOST_LEFT_OUT_NAMED = 8
_TYPICAL_MISS = "Expect it to miss “{target}” by about {amount}, with large misses counting extra."
_IN_PRACTICE = {
    "accuracy": "Expect the right “{target}” for {share} of new rows.",
    "balanced_accuracy": "Expect the right “{target}” for {share} of new rows, if each class were equally common.",
    "precision": "Expect {share} of the rows that it calls {wanted} to be so.",
    "recall": "Expect it to find {share} of the rows that are {wanted}.",
    "f1": "Expect {amount} out of 1 for finding the rows that are {wanted} without false alarms.",
    "log_loss": "Expect it to give the right “{target}” a chance of about {share}, with bold mistakes counting extra.",
    "roc_auc": "Shown a row that is {wanted} and one that is not, it tells which is which {share} of the time.",
    "mse": _TYPICAL_MISS,
    "rmse": _TYPICAL_MISS,
    "mae": "Expect it to miss “{target}” by {amount} on average.",
    "r2": "Expect it to explain {share} of the variation in “{target}”.",
}
"""What a score comes to, by metric."""


def no_signal(task: Task) -> tuple[str, ...]:
    """What was left out comes first. Where that made the test fair, it is given as a reason and not as a fault."""
    target = task.options.target
    finding = "No method beats a guess that ignores every column by more than luck can explain."
    studied = {target, task.group, *task.used}
    left_out = [column.name for column in task.table.columns if column.name not in studied]
    leaks = {name for notice in task.notices if notice.kind == "leak" for name in notice.columns}
    giving_away = [name for name in left_out if name in leaks]
    others = [name for name in left_out if name not in leaks]
    reasons = []
    if task.group:
        reasons.append(
            f"The scores are for a new {task.group!r}: its rows are kept together and it is not learned from, so "
            "that no method can score by memory."
        )
    if giving_away:
        reasons.append(f"Leaving out {quoted(giving_away)} keeps the test fair, as “{target}” could be read from it.")
    if others:
        reasons.append(
            f"The methods did not learn from {quoted(others, _MOST_LEFT_OUT_NAMED)}. If the answer may lie there, the "
            "Data page says why not."
        )
    columns = "the other columns" if reasons else "these columns"
    blame = f"Either {columns} say little about “{target}”, or there are too few rows to show it."
    if not reasons:
        return finding, f"{blame} Other columns are more likely to help than other methods."
    return finding, *reasons, blame


def poor_guide(shown: Metric, leader: Method, instead: Metric) -> str:
    """Why the verdict goes by another metric than the one on screen."""
    return (
        f"{shown.label} is a poor guide here: it puts {leader.label} first, which is not shown to beat guessing. "
        f"So this verdict goes by {_name(instead)}."
    )


def why_chosen(study: Study, pairs: Comparison, choice: Entry) -> str:
    """The choice's score and, if it is not the best, why it is preferred."""
    best = pairs.entries[0]
    name = _name(pairs.metric)
    if choice.score.mean == best.score.mean:
        return f"It has the best {name}, {number(best.score.mean)}."
    scores = f"Its {name} is {number(choice.score.mean)}, and that of {best.method.label} is {number(best.score.mean)}."
    if choice.method.spec.learn:
        return f"{scores} That gap could be luck, and a blend usually holds up better on new rows."
    if study.task.classes:
        chosen_loss, best_loss = (score_of(study, entry.method, METRICS["log_loss"]).mean for entry in (choice, best))
        if chosen_loss < best_loss:
            return f"{scores} That gap could be luck, and {choice.method.label} gives more reliable probabilities."
    return f"{scores} That is practically the same, and {choice.method.label} is simpler."


def rivals(pairs: Comparison, choice: Entry, others: Rivals) -> str:
    """Which methods are too close to the best to be ruled out."""
    if not others.tied and others.unproven:
        return "It is well ahead of the other methods, though not every gap is proven."
    if not others.tied:
        return "It is clearly ahead of every other method." if len(pairs.entries) > 2 else ""
    groups = {
        f"Too close to matter (within {number(pairs.margin)})": others.alike,
        "Too close to call": others.close,
        "Probably behind, though that is not proven": others.probably_behind,
    }
    named = {heading: _names(entry for entry in group if entry != choice) for heading, group in groups.items()}
    return " ".join(f"{heading}: {names}." for heading, names in named.items() if names)


def alternative(pairs: Comparison, choice: Entry, simpler: Entry) -> str:
    """What choosing the simpler method would cost."""
    place, other = pairs.entries.index(choice), pairs.entries.index(simpler)
    cost = pairs.gaps[place, other].interval()
    price = f"costs about {number(cost.mean)}" if cost.mean > 0 else "probably costs nothing"
    limit = f", and at most {number(cost.high)}" if cost.high > max(cost.mean, 0) else ""
    return (
        f"{simpler.method.label} is simpler or quicker, and about as good: choosing it {price} in "
        f"{_name(pairs.metric)}{limit}."
    )


def only_ranks(task: Task, shown_by: Metric) -> str:
    """Says when the methods order the rows usefully, though their labels are no better than guesses."""
    if not task.classes or shown_by.name == task.metric:
        return ""
    return (
        f"No method clearly beats guessing by {_name(METRICS[task.metric])}, but they do rank the rows better than "
        f"chance ({shown_by.label}): use them to put rows in order of likelihood, rather than to label each one."
    )


def undefined(study: Study, pairs: Comparison) -> str:
    """Names the methods for which the metric cannot be worked out."""
    compared = [study.baseline, *(entry.method for entry in pairs.entries)]
    left_out = listed(method.label for method in study.scored if method not in compared)
    return left_out and f"Not compared, since {_name(pairs.metric)} cannot be worked out for them: {left_out}."


def expectation(metric: Metric, expected: Interval, guess: float) -> str:
    """The score to expect on new rows, beside that of guessing."""
    known = not np.isnan([expected.low, expected.high]).any()
    likely = f" (likely {number(expected.low)} to {number(expected.high)})" if known else ""
    guessing = "" if np.isnan(guess) else f" Guessing gets {number(guess)}."
    return (
        f"On new rows like these, expect {_name(metric)} of about {number(expected.mean)}{likely}. That allows for "
        f"the luck that helps any winner.{guessing} {_meaning(metric)}"
    )


def in_practice(task: Task, metric: Metric, score: float) -> str:
    """What the score means for this table, without the metric's name."""
    if not score >= 0:
        return _meaning(metric)
    if metric.name == "mse":
        score = np.sqrt(score)  # back in the target's units
    if metric.name == "log_loss":
        score = np.exp(-score)  # the geometric mean of the right class's probability
    target = task.options.target
    wanted = f"a given “{target}”" if task.positive is None else f"“{target}: {task.classes[task.positive]}”"
    return _IN_PRACTICE[metric.name].format(target=target, wanted=wanted, share=percent(score), amount=number(score))


def _meaning(metric: Metric) -> str:
    return f"{metric.label} is {metric.help[0].lower()}{metric.help[1:]}"


def few_rows(study: Study, method: Method, metric: Metric) -> str:
    """Says when the worst misses of a number make up much of the score."""
    if study.task.classes:
        return ""
    held = held_out(study, method)
    misses = np.sort(np.abs(held.outputs[:, 0] - held.y))
    losses = misses if metric.name == "mae" else misses**2
    worst = max(round(_FEW_ROWS * len(losses)), 1)
    share = float(ratio(losses[-worst:].sum(), losses.sum()))
    if share > _DECIDING_SHARE:
        return (
            f"A few rows decide this score: {percent(share)} of the error comes from {count(worst, 'row')} of "
            f"{len(losses):,}. Half of the rows are missed by less than {number(float(np.median(misses)))}."
        )
    if metric.name == study.task.metric == "mae":
        return "Methods are ranked by their average miss (MAE), since a few rows with extreme values would decide RMSE."
    return ""


def ensembles(pairs: Comparison) -> str:
    """Which ensembles beat the learner that they are built from."""
    place = {entry.method: number for number, entry in enumerate(pairs.entries)}
    built = {
        entry: (place[entry.method], place[entry.base])
        for entry in pairs.entries
        if entry.base is not None and entry.base in place and entry.method.spec.idea != "single"
    }
    proven = _names(entry for entry, pair in built.items() if pairs.proven[pair])
    likely = _names(entry for entry, pair in built.items() if pairs.likely[pair] and not pairs.proven[pair])
    if proven:
        also = f" Probably also: {likely}." if likely else ""
        return f"These ensembles clearly beat the single learner that they are built from: {proven}.{also}"
    if likely:
        return f"These ensembles probably beat the single learner that they are built from: {likely}."
    return "No ensemble clearly beats the single learner that it is built from." if built else ""


def cutoff(study: Study, choice: Method, leaders: list[Method]) -> str:
    """With a rare class of interest, how many rows are flagged can outweigh which method flags them."""
    positive = study.task.positive
    if positive is None or np.mean(study.task.y == positive) > _RARE_CLASS:
        return ""
    held = held_out(study, choice)
    wanted = held.y == positive
    chances = held.outputs[:, positive]
    flagged = chances >= np.quantile(chances, 1 - _FLAGGED_PER_CASE * min(wanted.mean(), _RARE_CLASS))
    recalls = {method: score_of(study, method, METRICS["recall"]).mean for method in (choice, *leaders)}
    reached = float(ratio(np.sum(flagged & wanted), wanted.sum()))
    too_many_ties = flagged.mean() >= 2 * wanted.mean()
    if too_many_ties or not reached > max(recalls.values()) + _RECALL_WORTH_SAYING:
        return ""
    return (
        f"The cut-off matters more than the choice among the best methods: it sets how many rows are flagged. "
        f"Left as it is, {choice.label} finds {percent(recalls[choice])} of the "
        f"“{study.task.options.target}: {study.task.classes[positive]}” rows. Flagging the likeliest "
        f"{percent(flagged.mean())} of all rows finds {percent(reached)}, with more false alarms."
    )


def more(study: Study, pairs: Comparison, choice: Method) -> str:
    """Whether more rows, and more members, would help."""
    metric = pairs.metric
    parts = []
    if len(curve := learning_curve(study, choice, metric)) >= 2 and study.has(share_fits(study, choice, 2, 2)):
        half, whole = curve[-2:]
        parts.append(
            f"More rows {more_rows(study, choice, metric)}: from {half.rows:,} to {whole.rows:,} rows, "
            f"{choice.label} went from {number(half.test.mean)} to {number(whole.test.mean)}."
        )
    for method in (choice, *(entry.method for entry in pairs.entries)):
        if members := more_members(study, method, metric):
            parts.append(
                f"More members {members.outlook}: from {members.half.members} to {members.whole.members} models, "
                f"{method.label} went from {number(members.half.test.mean)} to {number(members.whole.test.mean)}."
            )
            break
    return " ".join(parts)


def _name(metric: Metric) -> str:
    """In lower case, unless it is an abbreviation."""
    is_abbreviation = not metric.label[1].islower()
    return metric.label if is_abbreviation else metric.label.lower()


def _names(entries: Iterable[Entry]) -> str:
    return listed(entry.method.label for entry in entries)
