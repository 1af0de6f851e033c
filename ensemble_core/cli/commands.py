"""What each command does. Results go to standard output, and everything else to standard error."""

import sys
import time
from argparse import Namespace
from dataclasses import asdict
from functools import partial

from ensemble_core.api import Results
from ensemble_core.cli import options, outputs, text
from ensemble_core.cli.progress import progress_bar
from ensemble_core.cli.streams import say, say_json
from ensemble_core.data.prepare import make_task
from ensemble_core.data.reading import read_table
from ensemble_core.engine.plan import plan, slow_warning
from ensemble_core.engine.running.budgeted import main_run
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.study import Study, new_study
from ensemble_core.engine.widening import check_budget
from ensemble_core.export.summary import describe_table
from ensemble_core.methods.catalog import SPECS


def methods(args: Namespace) -> None:
    if not args.json:
        return say(text.methods())
    return say_json(
        [
            {
                "id": spec.name,
                "label": spec.label,
                "kind": spec.role,
                "summary": spec.summary,
                "tasks": ["classification", "regression"] if spec.regression else ["classification"],
                "settings": [asdict(setting) for setting in spec.settings],
            }
            for spec in SPECS.values()
        ]
    )


def inspect(args: Namespace) -> None:
    table = read_table(args.file, options.read_options(args))
    task = make_task(table, options.task_options(args)) if args.target else None
    summary = describe_table(table, task)
    return say_json(summary) if args.json else say(text.table(table, summary))


def compare(args: Namespace) -> None:
    written = [(args.out, outputs.STUDY), (args.report, outputs.REPORT), (args.paper, outputs.PAPER)]
    outputs.check_outputs(written, [args.file])
    task = make_task(read_table(args.file, options.read_options(args)), options.task_options(args))
    study = new_study(task, options.design(args, regression=not task.classes))
    study = study.decide(method=args.use, metric=args.metric, cutoff=args.cutoff)
    check_budget(study)
    run = (_resumed if args.resume else main_run)(study, len(args.started))
    if warning := slow_warning(run.study(), len(args.started)):
        say(f"{warning} To study a sample of the rows, add --sample ROWS.", sys.stderr)
    started = time.perf_counter()
    with Pool(args.started) as pool, progress_bar(quiet=args.json and not sys.stderr.isatty()) as watch:
        results = Results(pool.finish(run, watch), args.workers, args.scheduler)
    timing = {"workers": len(args.started), "run_seconds": time.perf_counter() - started, "fits": run.progress(1).total}
    if args.out:
        results.save(args.out)
    if args.report:
        reported = results.with_importance() if args.drivers else results
        reported.report(args.report, title=args.title)
    if args.paper:
        results.paper().save(args.paper)
    if args.json:
        say_json(results.summary() | {"timing": timing | {"seconds_inside_fits": run.inside_fits}})
    else:
        say(text.study(results.study, study.chosen_metric))
    if args.use and study.method(args.use) not in results.study.scored:
        say(f"{args.use} was to be used, but it failed. To predict, name another method.", sys.stderr)


def forget(args: Namespace) -> None:
    from ensemble_core.engine.storage.store import Store

    store = Store()
    store.clear()
    say(f"Deleted the studies that were kept in {store.root}.")


def _resumed(study: Study, workers: int) -> Run:
    from ensemble_core.engine.storage.store import Store

    store = Store()
    store.begin(study)
    run = main_run(store.fill(study, plan(study)), workers, keep=partial(store.keep, study))
    run.report_failures_to(partial(store.keep_failures, study))
    return run
