"""The zip that is handed over. Ensemble Lab writes its pickle, and never loads one."""

import io
import json
import pickle
import platform
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib import resources
from typing import Any

import pandas as pd

from ensemble_core.analysis.scores import score_of
from ensemble_core.analysis.verdict import open_doubts, verdict
from ensemble_core.arrays import Outputs
from ensemble_core.data.task import Task
from ensemble_core.engine.running.calls import Call, Calls
from ensemble_core.engine.study import Study
from ensemble_core.export.handover.requirements import requirements
from ensemble_core.export.handover.sources import imported, needed_sources
from ensemble_core.export.scored_file import scored_csv
from ensemble_core.export.spreadsheets import to_csv
from ensemble_core.methods import catalog
from ensemble_core.methods.portable import Portable, portable
from ensemble_core.methods.predictor import Predictor
from ensemble_core.model.cases import first_features, typical_values
from ensemble_core.model.explainer import Cases
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.new_rows import NewRows, Schema, read_new
from ensemble_core.versions import VERSION
from ensemble_core.wording import count, number, percent

_EXAMPLE_SHARES = (0.25, 0.5, 0.75)
_EXAMPLE_TEXT = "Any text goes here"
_BYTES_A_SECOND = 20e6
"""How fast a model is repacked, roughly."""


@dataclass(frozen=True, eq=False)
class Handover:
    """A model that is ready to leave."""

    model: FittedModel
    portable: Portable
    example: bytes
    example_rows: NewRows
    example_outputs: Outputs
    """From the model as it is here, so that they check the one that leaves."""

    @property
    def nbytes(self) -> int:
        return self.model.nbytes

    @property
    def contents(self) -> str:
        """What it holds of the table."""
        if self.portable.holds_rows:
            return (
                f"It holds rows of your table, as numbers, because {self.model.method.label} answers by comparing "
                "new rows with them. Share it only with people who may see the data, or choose a method of trees."
            )
        if self.portable.holds_targets:
            return (
                f"It holds each row's “{self.model.schema.target}”, without the other columns, because the voting "
                f"rule of {self.model.method.label} consults them."
            )
        return "It holds no rows of your table, only what was learned from them, such as labels and cut points."

    def zip(self, study: Study, coverage: float) -> bytes:
        """It follows the study's cut-off."""
        cutoff = study.decision.cutoff
        saved = {"model": self.model, "cutoff": cutoff, "coverage": coverage}
        answers = self.model.columns(self.example_rows, self.example_outputs, cutoff, coverage)
        program = _template("predict.py")
        files: dict[str, bytes | str] = {
            "README.txt": self._readme(study, coverage),
            "predict.py": program,
            "requirements.txt": requirements(self.portable.libraries),
            "columns.json": json.dumps(_columns(self.model.schema), indent=2),
            "example.csv": self.example,
            "example_predictions.csv": scored_csv(self.example_rows, answers),
            "model.pickle": pickle.dumps(saved, pickle.HIGHEST_PROTOCOL),
            **needed_sources([*imported(program), catalog.__name__]),
        }
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, file in files.items():
                archive.writestr(name, file)
        return content.getvalue()

    def _readme(self, study: Study, coverage: float) -> str:
        model = self.model
        metric = study.chosen_metric
        return (
            _template("README.txt")
            .decode()
            .format(
                method=model.method.label,
                target=model.schema.target,
                rows=model.rows,
                metric=metric.label,
                score=number(score_of(study, model.method, metric).mean),
                warnings="".join(f"{warning}\n" for warning in _warnings(study)),
                version=VERSION,
                python=platform.python_version(),
                answers=_answers(model.schema, study.decision.cutoff, coverage),
                contents=self.contents,
            )
        )


def handing_over(task: Task, model: FittedModel) -> Calls[Handover]:
    """Work for a pool, since repacking a model loads its libraries."""
    schema = _without_other_columns(model.schema)
    example = _example(task)
    rows = read_new(schema, example)

    def gather(found: list[tuple[Portable, Outputs]]) -> Handover:
        packed, outputs = found[0]
        return Handover(
            replace(model, key=None, schema=schema, predictor=packed.predictor), packed, example, rows, outputs
        )

    calls = [Call(_repack, (Cases(rows.x, rows.texts),), model.nbytes / _BYTES_A_SECOND)]
    return Calls("packing the model", model.predictor, calls, gather, failed="The model was not packed.")


def _repack(predictor: Predictor, example: Cases) -> tuple[Portable, Outputs]:
    return portable(predictor), predictor.outputs(example.x, example.texts)


def _template(name: str) -> bytes:
    return resources.files(__package__).joinpath(name).read_bytes()


def _without_other_columns(schema: Schema) -> Schema:
    """The columns that the model does not read keep their names and kinds, but lose their labels and extremes."""
    table = schema.table
    kept = {*schema.used, schema.target}
    frame = table.frame.copy()
    for name in frame.select_dtypes("category").columns.difference(kept):
        frame[name] = pd.Categorical([], pd.Index([], dtype="str"))
    columns = tuple(column if column.name in kept else replace(column, span=None) for column in table.columns)
    return replace(schema, table=replace(table, frame=frame, columns=columns))


def _example(task: Task) -> bytes:
    """Made-up rows, in which each number is a quartile of its column. They have the marks that the table had."""
    rows = pd.DataFrame([typical_values(task, share) for share in _EXAMPLE_SHARES])
    rows = rows.assign(**{feature.column: _EXAMPLE_TEXT for feature in task.features if feature.text})
    return to_csv(rows, ";", ",") if task.table.reading.decimal == "," else to_csv(rows)


def _columns(schema: Schema) -> dict[str, Any]:
    features = first_features(schema.features)
    columns = [
        {"name": column.name, "kind": column.kind}
        | ({"labels": features[column.name].levels} if features[column.name].levels else {})
        | ({"min": column.span[0], "max": column.span[1]} if column.span else {})
        for column in schema.table.columns
        if column.name in features
    ]
    return {"target": schema.target, "classes": schema.classes or None, "columns": columns}


def _warnings(study: Study) -> Iterator[str]:
    """A doubt's own words may quote cells, so they are left out."""
    if (found := verdict(study, study.metric())) and not found.beats_baseline:
        yield "No method of the study beat guessing, so do not rely on these predictions."
    if doubts := open_doubts(study):
        yield f"The study left {count(len(doubts), 'question')} about the table open. Read its report first."


def _answers(schema: Schema, cutoff: float | None, coverage: float) -> str:
    if not schema.classes:
        return f"“low” and “high”, a range for {percent(coverage)} of rows like those studied"
    if cutoff is None or schema.positive is None:
        return "each class's probability"
    return f"each class's probability (from {cutoff:g}, the prediction is “{schema.classes[schema.positive]}”)"
