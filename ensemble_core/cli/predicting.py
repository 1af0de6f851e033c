"""The `predict` command, and what the other commands that fit one model share with it."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ensemble_core.api import load
from ensemble_core.cli import options, outputs
from ensemble_core.cli.progress import progress_bar
from ensemble_core.cli.streams import say
from ensemble_core.engine.running.calls import Calls
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.study import Study
from ensemble_core.export.scored_file import guard_note, scored_csv, scored_workbook
from ensemble_core.files import write_atomically
from ensemble_core.model.choice import method_to_use
from ensemble_core.model.new_rows import Schema, read_new
from ensemble_core.model.ranges import check_coverage
from ensemble_core.model.request import Finish, Request, fulfil
from ensemble_core.model.training import final_fit, scoring


def predict(args: Namespace) -> None:
    outputs.check_outputs([(args.out, outputs.PREDICTIONS)], [args.study, args.file])
    study = decided_study(args)
    method = method_to_use(study, args.method)
    new = read_new(Schema.of(study.task, study.labels), args.file, options.read_options(args))
    request = Request.of(
        study.task,
        new,
        coverage=args.coverage,
        top=args.top,
        about=args.about,
        value=_number_or_column(args.value, study),
        cost=args.cost,
        success=args.success,
        reasons=args.reasons,
    )
    with finishing(args) as finish:
        model = finish(final_fit(study, method))
        found = fulfil(request, study, model, new, finish(scoring(model, new)), finish)
    as_workbook = Path(args.out).suffix.lower() == ".xlsx"
    write_atomically(args.out, (scored_workbook if as_workbook else scored_csv)(new, found.answers))
    guarded = "" if as_workbook else guard_note(new, found.answers)
    say("\n".join(filter(None, (*found.notes, *new.notes, guarded))), sys.stderr)


def decided_study(args: Namespace) -> Study:
    """The saved study, with the cut-off that the options give."""
    check_coverage(args.coverage)
    study = load(args.study).study
    return study.decide(cutoff=args.cutoff) if args.cutoff is not None or args.no_cutoff else study


@contextmanager
def finishing(args: Namespace) -> Iterator[Finish]:
    """A function that does work on the command's workers, each piece with a progress bar."""

    def finish(work: Calls[Any]) -> Any:
        with progress_bar(quiet=not sys.stderr.isatty()) as watch:
            return pool.result(work, watch)

    with Pool(args.started) as pool:
        yield finish


def _number_or_column(text: str | None, study: Study) -> float | str | None:
    if text is not None and text not in study.task.table.frame:
        with suppress(ValueError):
            return float(text)
    return text
