"""The commands that say where a model fails: `check` on a later file, and `segments` on the study's own rows."""

import json
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

from ensemble_core.api import load
from ensemble_core.cli import options, outputs, text
from ensemble_core.cli.progress import progress_bar
from ensemble_core.cli.streams import say, say_json
from ensemble_core.engine.running.pool import Pool
from ensemble_core.export.held_out import held_out_table
from ensemble_core.export.spreadsheets import to_csv, to_excel
from ensemble_core.files import write_atomically
from ensemble_core.model.check import checking
from ensemble_core.model.choice import method_to_use
from ensemble_core.model.new_rows import Schema, read_new
from ensemble_core.model.training import final_fit


def check(args: Namespace) -> None:
    study = load(args.study).study
    method = method_to_use(study, args.method)
    study = study.decide(metric=args.metric) if args.metric else study
    new = read_new(Schema.of(study.task, study.labels), args.file, options.read_options(args))
    with Pool(args.started) as pool, progress_bar(quiet=not sys.stderr.isatty()) as watch:
        finish = partial(pool.result, watch=watch)
        found = checking(study, new, method, args.all_methods, lambda: finish(final_fit(study, method)), finish)
    if new.notes:
        say("\n".join(new.notes), sys.stderr)
    return say_json(found.summary()) if args.json else say(text.check(found))


def segments(args: Namespace) -> None:
    from ensemble_core.views.mistakes.segments import Segments, WeakSegments
    from ensemble_core.views.view import new_memo

    outputs.check_outputs([(args.out, outputs.PREDICTIONS)], [args.study])
    study = load(args.study).study
    method = method_to_use(study, args.method)
    if args.cutoff is not None:
        study = study.decide(cutoff=args.cutoff)
    remember = new_memo()
    weak = WeakSegments(study, {"method": method.id}, remember)
    groups = Segments(study, {"method": method.id, "column": args.by, "metric": args.metric}, remember)
    clear = [segment for segment in weak.search.weakest if segment.clear]
    rows = json.loads(groups.table().to_json(orient="records"))
    if args.out:
        table = held_out_table(study, method)
        as_workbook = Path(args.out).suffix.lower() == ".xlsx"
        write_atomically(args.out, to_excel({"predictions": table}) if as_workbook else to_csv(table))
    if args.json:
        weakest = [{"column": each.column, "groups": each.groups, "message": weak.describe(each)} for each in clear]
        return say_json({"method": method.id, "weakest": weakest, "column": groups.column, "groups": rows})
    findings = list(map(weak.describe, clear)) or [weak.finding()]
    return say(text.segments(findings, groups.finding(), groups.text_tables()[0]))
