"""Which method wins over the tables, and how sure that is, in words."""

import math
from dataclasses import dataclass

from ensemble_core.analysis.many_tables.standings import UNFINISHED, Standings
from ensemble_core.analysis.verdict import open_doubts
from ensemble_core.engine.collection import Collection
from ensemble_core.methods.spec import Method
from ensemble_core.stats.inference import LEVEL
from ensemble_core.stats.ranks import fewest_tables
from ensemble_core.wording import KeyFigure, count, listed


@dataclass(frozen=True)
class OverallVerdict:
    """The verdict over many tables. All its text is plain."""

    best: Method
    """It has the best mean rank, which others may share."""
    beaten: tuple[Method, ...]
    """The methods that `best` is shown to beat."""
    too_few: bool
    """With so few tables, no pair could have been shown to differ."""
    headline: str
    sentences: tuple[str, ...]
    overall: str
    """What Friedman's test says, where there is one."""
    doubts: tuple[str, ...]
    """Open questions about a table that could make its scores wrong."""

    @property
    def text(self) -> str:
        return " ".join(filter(None, (self.headline, *self.sentences, self.overall, *self.doubts)))


def outcome(collection: Collection, found: Standings) -> OverallVerdict | None:
    """None until two methods are ranked."""
    if len(found.methods) < 2:
        return None
    best, *others = found.methods
    beaten = [other for other in others if (pair := found.pair(best, other)).differs and pair.favours_a]
    evidence = _too_few(found) if found.too_few else _tests(found, beaten)
    doubts = tuple(f"{name}: {doubt}" for name in found.tables for doubt in open_doubts(collection.studies[name]))
    return OverallVerdict(
        best, tuple(beaten), found.too_few, _headline(found, beaten), evidence, _overall(found), doubts
    )


def key_figures(found: Standings) -> tuple[KeyFigure, ...]:
    """For two or more ranked methods."""
    best = found.methods[0]
    tables = len(found.tables)
    real = sum(pair.differs for pair in found.pairs)
    evidence = KeyFigure("Clear differences", f"{real} of {len(found.pairs)}", "pairs of methods")
    if found.too_few:
        evidence = KeyFigure("Tables needed", str(found.tables_needed), f"to rule out luck; you have {tables}")
    figures = (
        KeyFigure("Best mean rank", f"{found.mean_ranks[best]:.2f}", f"of {len(found.methods)} methods; 1 is best"),
        KeyFigure("Best score on", f"{found.firsts[best]} of {tables}", f"tables, for {best.label}"),
        evidence,
    )
    if math.isnan(found.friedman_p):
        return figures
    differ = "Yes" if found.friedman_p < LEVEL else "Not shown"
    return (*figures, KeyFigure("Do any methods differ?", differ, f"Friedman's test, {p_value(found.friedman_p)}"))


def left_out(collection: Collection, found: Standings) -> list[str]:
    """A sentence for each reason why tables or methods are not in the ranks."""
    unfinished = [name for name, reason in found.tables_left_out.items() if reason == UNFINISHED]
    others = {name: reason for name, reason in found.tables_left_out.items() if reason != UNFINISHED}
    return [
        *([f"Not finished, and so not ranked: {listed(unfinished)}."] if unfinished else []),
        *(f"{name} could not be studied. {reason}" for name, reason in collection.failed.items()),
        *(f"{name} is not ranked. {reason}" for name, reason in others.items()),
        *(f"{method.label} is not ranked. {reason}" for method, reason in found.methods_left_out.items()),
    ]


def p_value(p: float) -> str:
    """As in "p = 0.007". It is never rounded to 0, or across the level of the tests."""
    if p < 0.001:
        return "p < 0.001"
    rounded = f"{p:.2g}"
    return f"p = {rounded if (float(rounded) < LEVEL) == (p < LEVEL) else f'{p:.4g}'}"


def leaders(found: Standings) -> list[Method]:
    """The methods that share the best mean rank."""
    best = found.mean_ranks[found.methods[0]]
    return [method for method, rank in found.mean_ranks.items() if rank == best]


def _headline(found: Standings, beaten: list[Method]) -> str:
    first = leaders(found)
    names = listed(method.label for method in first)
    if len(beaten) == len(found.methods) - 1:
        return f"{first[0].label} wins over these {len(found.tables)} tables."
    ranks_first = f"{names} {'ranks first' if len(first) == 1 else 'share the first rank'}"
    if found.too_few:
        return f"{ranks_first}, but there are too few tables to be sure."
    return f"{ranks_first}, but there is no clear winner."


def _too_few(found: Standings) -> tuple[str, ...]:
    remedy = "Add tables, or compare fewer methods." if len(found.tables) >= fewest_tables(2) else "Add tables."
    return (
        f"With {count(len(found.tables), 'table')}, even winning on every one would not rule out luck: "
        f"{len(found.methods)} methods need at least {found.tables_needed} tables.",
        "Finish the run." if UNFINISHED in found.tables_left_out.values() else remedy,
    )


def _tests(found: Standings, beaten: list[Method]) -> tuple[str, ...]:
    best, *others = found.methods
    rivals = [other for other in others if other not in beaten]
    sentences = []
    if beaten:
        sentences.append(f"{best.label} beats {listed(method.label for method in beaten)} by more than luck explains.")
    if rivals:
        names = listed(method.label for method in rivals)
        sentences.append(f"These tables do not show that {best.label} beats {names}; more tables might.")
    return tuple(sentences)


def _overall(found: Standings) -> str:
    if math.isnan(found.friedman_p):
        return ""
    test = f"Friedman's test, {p_value(found.friedman_p)}"
    if found.friedman_p < LEVEL:
        return f"Taken together, the methods are not all alike ({test})."
    return f"Taken together, the ranks do not show that any methods differ ({test})."
