"""What a paper needs of one study or of many: tables, each fold's scores, and a methods paragraph."""

import io
import math
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ensemble_core.analysis.bias_variance import bias_variance
from ensemble_core.analysis.many_tables.standings import Standings, standings
from ensemble_core.analysis.many_tables.verdict import left_out, p_value
from ensemble_core.analysis.scores import leaderboard, score_of
from ensemble_core.engine.collection import Collection
from ensemble_core.engine.study import Study
from ensemble_core.export.spreadsheets import to_csv
from ensemble_core.export.typesetting import PaperTable, to_html, to_latex
from ensemble_core.files import write_atomically
from ensemble_core.methods.ensembles.tuning import TUNED
from ensemble_core.methods.spec import Method
from ensemble_core.wording import count, listed, number

LATEX_FILE = "tables.tex"
WORD_FILE = "tables_for_word.html"
FOLDS_FILE = "fold_scores.csv"
METHODS_FILE = "methods.txt"

_NO_SCORE = "–"
_WITHIN_FOLDS = "Imputation, scaling, encoding and any tuning were learned from each fold's training rows alone."
_RELATIVE = " Differences between errors in a target's own units were taken relative to their mean."


@dataclass(frozen=True, eq=False)
class Paper:
    """Output for a paper."""

    tables: tuple[PaperTable, ...]
    fold_scores: pd.DataFrame
    """A row for each table, method, repeat and fold, with every metric."""
    methods: str
    """A paragraph with the design and the versions."""

    @property
    def latex(self) -> str:
        """The tables, for LaTeX with the booktabs and graphicx packages."""
        return to_latex(self.tables)

    @property
    def html(self) -> str:
        """The tables, as a page that Word opens or that can be copied into it."""
        return to_html(self.tables)

    def files(self) -> dict[str, bytes]:
        """All of it, by file name."""
        return {
            LATEX_FILE: self.latex.encode(),
            WORD_FILE: self.html.encode(),
            FOLDS_FILE: to_csv(self.fold_scores),
            METHODS_FILE: f"{self.methods}\n".encode(),
        }

    def save(self, path: str | Path) -> None:
        """Write `files` to `path`, as one zip."""
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, file in self.files().items():
                archive.writestr(name, file)
        write_atomically(path, content.getvalue())


def paper_of_study(study: Study) -> Paper:
    """In the study's chosen metric."""
    task = study.task
    source = f" of {task.table.name}" if task.table.name else ""
    sentences = [
        f"We predicted “{task.options.target}” ({_target(study)}) from {count(len(task.used), 'column')} in "
        f"{len(task.y):,} rows{source}.",
        _compared(study.scored),
        f"Each was scored by {_validation(study)}, with seed {study.design.seed}.",
        _WITHIN_FOLDS,
        *_training_choices(study),
        f"Methods were ranked by {study.chosen_metric.label}. Intervals and paired t-tests use Nadeau and Bengio's "
        "correction for overlapping training sets, with the variance between folds pooled with a jackknife within "
        "them where the two agree, and p-values are adjusted by Holm's method.",
        *_bias_variance_sentence([study]),
        *(f"{method.label} could not be fitted." for method in study.failed),
        _software([study]),
    ]
    tables = (_leaderboard_table(study), *_bias_variance_table(study))
    return Paper(tables, fold_scores({task.table.name: study}), " ".join(sentences))


def paper_of_collection(collection: Collection) -> Paper:
    found = standings(collection)
    tables = [_data_table(collection), _scores_table(collection, found)]
    if found.pairs:
        tables.append(_pairs_table(found))
    return Paper(tuple(tables), fold_scores(collection.studies), collection_procedure(collection, found))


def collection_procedure(collection: Collection, found: Standings) -> str:
    """How the tables were studied and compared, in words."""
    studies = collection.studies
    kinds = _tables_by({name: study.task.kind for name, study in studies.items()})
    validations = _tables_by({name: _validation(study) for name, study in studies.items()})
    metrics = _tables_by({name: metric.label for name, metric in found.metrics.items()})
    friedman = "" if math.isnan(found.friedman_p) else "Friedman's test, corrected for ties, compared the mean ranks. "
    relative = "" if all(study.task.classes for study in studies.values()) else _RELATIVE
    sentences = [
        f"We studied {count(len(studies), 'table')} for {kinds}.",
        _compared(collection.methods.values()),
        *_variations(collection),
        f"Each was scored by {validations}, with seed {collection.design.seed} and the same folds for every method.",
        _WITHIN_FOLDS,
        f"Methods were ranked within each table by {metrics}, with ties sharing their mean rank (Demšar 2006). "
        f"{friedman}Pairs were compared by Wilcoxon's two-sided signed-rank test without the ties, with Holm's "
        f"correction at 5% (Benavoli, Corani and Mangili 2016).{relative}",
        *_bias_variance_sentence(studies.values()),
        *left_out(collection, found),
        _software(studies.values()),
    ]
    return " ".join(sentences)


def fold_scores(studies: Mapping[str, Study]) -> pd.DataFrame:
    """Of the methods that have a score. Repeats and folds are counted from 1."""
    rows = [
        {
            "table": name,
            "method": method.id,
            "repeat": fit.part.repeat + 1,
            "fold": fit.part.fold + 1,
            "training_rows": result.rows,
            "held_out_rows": len(result.outputs),
        }
        | {metric.name: score for metric, score in zip(study.metrics, result.scores, strict=True)}
        for name, study in studies.items()
        for method in study.scored
        for fit, result in zip(study.outer_fits(method), study.outer_results(method), strict=True)
    ]
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["table", "method", "repeat", "fold"])


def _tables_by(values: Mapping[str, str]) -> str:
    """The one value that all tables have, or else each with its tables; the commonest is for "the other tables"."""
    names: dict[str, list[str]] = {}
    for name, value in values.items():
        names.setdefault(value, []).append(name)
    *rarer, commonest = sorted(names, key=lambda value: len(names[value]))
    if not rarer:
        return commonest
    exceptions = (f"{value} ({listed(names[value], len(values))})" for value in rarer)
    return listed([*exceptions, f"{commonest} (the rest)"], len(values))


def _target(study: Study) -> str:
    return f"{len(study.task.classes)} classes" if study.task.classes else "a number"


def _validation(study: Study) -> str:
    design = study.design
    task = study.task
    if study.splits.ordered:
        return f"{design.folds}-fold forward validation in the order of “{task.time}”"
    repeated = f"{design.repeats} repeats of " if design.repeats > 1 else ""
    stratified = "stratified " if task.classes else ""
    together = ""
    if task.group:
        together = f" grouped by “{task.group}”"
    elif task.units.max() + 1 < len(task.units):
        together = " with related rows kept in one fold"
    return f"{repeated}{stratified}{design.folds}-fold cross-validation{together}"


def _training_choices(study: Study) -> list[str]:
    options = study.task.options
    choices = {
        "Classes were weighted equally in training.": options.balance,
        "The target was learned on a log scale, and scored in its own units.": options.log_target,
    }
    return [sentence for sentence, applies in choices.items() if applies]


def _compared(methods: Iterable[Method]) -> str:
    described = list(map(_described, methods))
    return f"We compared {listed(described, len(described))}; other settings were at their defaults."


def _variations(collection: Collection) -> list[str]:
    """How a method with one id was not the same on every table."""
    methods = [method for study in collection.studies.values() for method in study.methods[1:]]
    pairs = [(method, collection.methods[method.id]) for method in methods]
    sentences = []
    if any(len(own.bases) != len(described.bases) for own, described in pairs):
        sentences.append("Where the target was a number, combiners did without the methods that predict only classes.")
    if any(own.spec == TUNED and own["metric"] != described["metric"] for own, described in pairs):
        sentences.append("Tuning went by the metric that suits each table, which is not always the one named.")
    return sentences


def _described(method: Method) -> str:
    """Its label, with its size, its bases, and whatever is not the default."""
    changed = {name for part in _parts(method) for name, _ in part.chosen}
    shown = [setting.name for setting in method.offered if setting.name in {"members", *changed}]
    facts = [f"{name.replace('_', ' ')} = {method.value(name)}" for name in shown]
    if method.spec.role == "combiner":
        facts.append(f"over {listed((base.label for base in method.bases), len(method.bases))}")
    return f"{method.label} ({', '.join(facts)})" if facts else method.label


def _parts(method: Method) -> list[Method]:
    return [method, *_parts(method.base)] if method.spec.role == "family" else [method]


def _bias_variance_sentence(studies: Iterable[Study]) -> list[str]:
    if not any(bias_variance(study, method) for study in studies for method in study.scored):
        return []
    return [
        "Variance is half the loss between two models trained on disjoint halves of each training fold (Kohavi and "
        "Wolpert's, for classes), and bias is the rest of their error, including the noise."
    ]


def _software(studies: Iterable[Study]) -> str:
    versions: dict[str, dict[str, None]] = {}
    for study in studies:
        for name, version in study.versions.items():
            versions.setdefault(name, {})[version] = None
    named = [f"{name} {' and '.join(each)}" for name, each in versions.items()]
    return f"The software was {listed(named, len(named))}."


def _leaderboard_table(study: Study) -> PaperTable:
    metric = study.chosen_metric
    others = [other for other in study.metrics if other != metric]
    rows = [
        [
            entry.method.label,
            number(entry.score.mean),
            f"{number(entry.score.low)} to {number(entry.score.high)}",
            *(number(score_of(study, entry.method, other).mean) for other in others),
        ]
        for entry in leaderboard(study, metric)
    ]
    task = study.task
    interest = ""
    if task.positive is not None:
        interest = f" Precision, recall and F1 are for “{task.class_name(task.classes[task.positive])}”."
    return PaperTable(
        f"Predicting “{task.options.target}”: mean scores by {_validation(study)}. The best {metric.label} is in "
        f"bold, and need not differ significantly from the others.{interest}",
        ["Method", metric.label, "95% interval", *(other.label for other in others)],
        rows,
        bold=frozenset((place, 1) for place, row in enumerate(rows) if row[1] == rows[0][1]),
    )


def _bias_variance_table(study: Study) -> list[PaperTable]:
    methods = (entry.method for entry in leaderboard(study, study.chosen_metric))
    found = [terms for method in methods if (terms := bias_variance(study, method))]
    if not found:
        return []
    rows = [[t.method.label, number(t.error.mean), number(t.bias.mean), number(t.variance.mean)] for t in found]
    loss = "0-1" if study.task.classes else "squared"
    caption = f"Bias and variance in {loss} loss, of models trained on about {found[0].rows:,} rows."
    return [PaperTable(caption, ["Method", "Error", "Bias and noise", "Variance"], rows)]


def _data_table(collection: Collection) -> PaperTable:
    tasks = {name: study.task for name, study in collection.studies.items()}
    rows = [
        [name, task.options.target, f"{len(task.y):,}", f"{len(task.used):,}", str(len(task.classes) or _NO_SCORE)]
        for name, task in tasks.items()
    ]
    return PaperTable("The tables, as studied.", ["Table", "Target", "Rows", "Columns", "Classes"], rows, names=2)


def _scores_table(collection: Collection, found: Standings) -> PaperTable:
    methods = list(dict.fromkeys(collection.methods.values()))
    names = 2
    rows = []
    bold = set()
    for place, (name, scores) in enumerate(found.scores.items()):
        metric = found.metrics[name]
        rows.append([name, metric.label, *(number(scores[m.id]) if m.id in scores else _NO_SCORE for m in methods)])
        merits = {n: metric.sign * scores[m.id] for n, m in enumerate(methods) if m.id in scores}
        best = max((merit for merit in merits.values() if not math.isnan(merit)), default=None)
        bold |= {(place, names + column) for column, merit in merits.items() if merit == best}
    ranks = found.mean_ranks
    rows.append(["Mean rank", "", *(f"{ranks[method]:.2f}" if method in ranks else _NO_SCORE for method in methods)])
    caption = f"Mean cross-validated scores, with each table's best in bold, and ranks over {len(found.tables)} tables."
    if not math.isnan(found.friedman_p):
        caption += f" Friedman's statistic is {found.friedman_statistic:.2f} ({p_value(found.friedman_p)})."
    header = ["Table", "Metric", *(method.label for method in methods)]
    return PaperTable(caption, header, rows, names, frozenset(bold), summary_rows=1)


def _pairs_table(found: Standings) -> PaperTable:
    pairs = [found.pair(a, b) for place, a in enumerate(found.methods) for b in found.methods[place + 1 :]]
    rows = [
        [pair.a.label, pair.b.label, *map(str, (pair.wins, pair.ties, pair.losses))]
        + [p_value(p).removeprefix("p ").removeprefix("= ") for p in (pair.p, pair.adjusted_p)]
        for pair in pairs
    ]
    header = ["Method", "Against", "Wins", "Ties", "Losses", "p", "Holm's p"]
    caption = "Each pair over the tables, by Wilcoxon's signed-rank test. Differences at the 5% level are in bold."
    if found.too_few:
        caption += f" None can reach that level with fewer than {found.tables_needed} tables."
    bold = frozenset((place, len(header) - 1) for place, pair in enumerate(pairs) if pair.differs)
    return PaperTable(caption, header, rows, names=2, bold=bold)
