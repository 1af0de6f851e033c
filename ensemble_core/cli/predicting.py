"""The `predict` command."""

import sys
from argparse import Namespace
from pathlib import Path

from ensemble_core.api import load
from ensemble_core.cli import options, outputs
from ensemble_core.cli.progress import progress_bar
from ensemble_core.cli.streams import say
from ensemble_core.engine.running.pool import Pool
from ensemble_core.export.scored_file import guard_note, scored_csv, scored_workbook
from ensemble_core.files import write_atomically
from ensemble_core.model.choice import method_to_use
from ensemble_core.model.new_rows import Schema, read_new
from ensemble_core.model.predictions import predictions
from ensemble_core.model.ranges import check_coverage
from ensemble_core.model.training import final_fit, scoring


def predict(args: Namespace) -> None:
    outputs.check_outputs([(args.out, outputs.PREDICTIONS)], [args.study, args.file])
    check_coverage(args.coverage)
    study = load(args.study).study
    if args.cutoff is not None or args.no_cutoff:
        study = study.decide(cutoff=args.cutoff)
    method = method_to_use(study, args.method)
    new = read_new(Schema.of(study.task, study.labels), args.file, options.read_options(args))
    with Pool(args.started) as pool, progress_bar(quiet=not sys.stderr.isatty()) as watch:
        model = pool.result(final_fit(study, method), watch)
        found = predictions(study, model, new, pool.result(scoring(model, new), watch), args.coverage)
    as_workbook = Path(args.out).suffix.lower() == ".xlsx"
    write_atomically(args.out, (scored_workbook if as_workbook else scored_csv)(new, found.answers))
    guarded = "" if as_workbook else guard_note(new, found.answers)
    say("\n".join(filter(None, (*found.notes, *new.notes, guarded))), sys.stderr)
