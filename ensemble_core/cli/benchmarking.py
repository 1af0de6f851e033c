"""The command `benchmark`: many tables in one comparison."""

import glob
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from ensemble_core.analysis.many_tables.standings import standings
from ensemble_core.analysis.many_tables.verdict import left_out, outcome, p_value
from ensemble_core.api.benchmarking import Benchmark, read_tasks
from ensemble_core.cli import options, outputs
from ensemble_core.cli.progress import progress_bar
from ensemble_core.cli.streams import say, say_json
from ensemble_core.cli.text import grid, wrap
from ensemble_core.engine.collection import Collection, new_collection
from ensemble_core.engine.running.collection_run import CollectionRun
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.storage.collection_archive import open_collection
from ensemble_core.engine.storage.recognising import is_saved_collection
from ensemble_core.engine.storage.store import Store
from ensemble_core.wording import number


def benchmark(args: Namespace) -> None:
    files = _expanded(args.files)
    written = [(args.out, outputs.COLLECTION), (args.report, outputs.REPORT), (args.paper, outputs.PAPER)]
    outputs.check_outputs(written, files)
    collection = _collection(args, files)
    run = CollectionRun(collection, collection.missing(collection.plan()), Store() if args.resume else None)
    with Pool(args.started) as pool, progress_bar(quiet=args.json and not sys.stderr.isatty()) as watch:
        pool.wait(run, watch)
    results = Benchmark(run.collection())
    if args.out:
        results.save(args.out)
    if args.report:
        results.report(args.report)
    if args.paper:
        results.paper().save(args.paper)
    if args.json:
        say_json(results.summary() | {"timing": {"workers": len(args.started), "fits": run.progress(1).total}})
    else:
        say(_as_text(results.collection))


def _expanded(names: Sequence[str]) -> list[str]:
    """With the files that each pattern such as *.csv stands for, since Windows' shells leave that to the program."""
    files = []
    for name in names:
        files += [name] if Path(name).exists() else sorted(glob.glob(name)) or [name]  # noqa: PTH207
    return files


def _collection(args: Namespace, files: Sequence[str]) -> Collection:
    """That of the files, or else the one that the only file has saved."""
    if len(files) == 1 and Path(files[0]).is_file() and is_saved_collection(Path(files[0])):
        saved = open_collection(files[0])
        say(f"{files[0]} is a saved comparison, so it keeps its own tables, targets, methods and folds.", sys.stderr)
        return saved.ranked_by(args.metric or saved.metric)
    design = options.design(args, regression=False)
    collection = new_collection(read_tasks(files, args.target), design).ranked_by(args.metric)
    for name, study in collection.studies.items():
        if args.target and (target := study.task.options.target) not in args.target:
            say(f"{name} has none of the targets that you gave, and predicts {target}.", sys.stderr)
    return collection


def _as_text(collection: Collection) -> str:
    found = standings(collection)
    verdict = outcome(collection, found)
    ids = [method.id for method in dict.fromkeys((*found.methods, *collection.methods.values()))]
    scores = [
        [name, collection.studies[name].task.options.target, found.metrics[name].name]
        + [number(by_id[id]) if id in by_id else "-" for id in ids]
        for name, by_id in found.scores.items()
    ]
    ranks = {method.id: f"{rank:.2f}" for method, rank in found.mean_ranks.items()}
    scores.append(["mean rank", "", "", *(ranks.get(id, "-") for id in ids)])
    blocks = [grid(["table", "target", "metric", *ids], scores)]
    if verdict:
        pairs = [found.pair(verdict.best, other) for other in found.methods[1:]]
        records = [[p.b.id, str(p.wins), str(p.ties), str(p.losses), p_value(p.adjusted_p)] for p in pairs]
        blocks.append(grid([f"{verdict.best.id} against", "wins", "ties", "losses", "after Holm"], records))
    blocks.append("\n".join(wrap(line, "- ") for line in left_out(collection, found)))
    if verdict:
        lines = (verdict.headline, " ".join(verdict.sentences), verdict.overall, *verdict.doubts)
        blocks.append("\n".join(map(wrap, filter(None, lines))))
    return "\n\n".join(filter(None, blocks))
