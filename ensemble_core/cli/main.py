"""The command line's grammar. It imports nothing heavy, so that `--help` answers at once."""

import argparse
import contextlib
import gc
import re
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from ensemble_core.cli import streams
from ensemble_core.errors import InputError
from ensemble_core.versions import VERSION

_NOT_UTF8 = re.compile("[\ud800-\udfff]")
"""How Python holds the bytes of an argument that it could not decode."""
_PATHS = ("files", "paper", "file", "study", "out", "report", "model")
"""These may hold any bytes."""
_FITTING = ("check", "compare", "benchmark", "predict", "what-if", "export")
_OWN_MODULES = {
    "what-if": "what_if",
    "export": "exporting",
    "predict": "predicting",
    "check": "checking",
    "segments": "checking",
    "benchmark": "benchmarking",
}
"""Commands whose imports would slow the others' start."""
_BUDGET_HELP = "the time that --methods best may spend (default: 120); Ctrl-C ends it sooner and keeps the study"
_CUTOFF_HELP = "with two classes, the probability from which a row is flagged"


def main(arguments: Sequence[str] | None = None) -> int:
    streams.open_closed_streams()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        _dispatch(_parse(arguments))
    except InputError as error:
        streams.say(f"ensemble-lab: {error}", sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    try:
        args = _parser().parse_args(arguments)
    finally:
        streams.write("")  # sends what --help has printed
    for name, value in vars(args).items():
        words = value if isinstance(value, list) else [value]
        if name not in _PATHS and any(isinstance(word, str) and _NOT_UTF8.search(word) for word in words):
            raise InputError(f"The {name.replace('_', '-')} that you gave is not UTF-8 text. Type it again.")
    return args


def _dispatch(args: argparse.Namespace) -> None:
    if args.command is None:
        from ensemble_core.cli.serve import serve

        return serve(args)
    with contextlib.ExitStack() as stack:
        if args.command in _FITTING:  # workers load their libraries while this process reads the file
            from ensemble_core.engine.running.workers import start_workers

            count = 1 if _fits_one_model(args) and args.workers != 0 else args.workers
            args.started = start_workers(count, args.scheduler)
            for worker in args.started:
                stack.callback(worker.close)
        gc.disable()  # importing makes many objects and no garbage
        module = import_module(f"ensemble_core.cli.{_OWN_MODULES.get(args.command, 'commands')}")
        gc.freeze()
        gc.enable()
        getattr(module, args.command.replace("-", "_"))(args)
    return None


def _fits_one_model(args: argparse.Namespace) -> bool:
    """Reasons for many rows are shared out among the workers, as a study's fits are."""
    if args.command == "predict":
        return not args.reasons
    return args.command in ("what-if", "export") or (args.command == "check" and not args.all_methods)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ensemble-lab", description="Compare ensemble methods on a table. Without a command, opens the dashboard."
    )
    parser.add_argument("--version", action="version", version=VERSION)
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this computer only)")
    parser.add_argument("--port", type=int, help="default: 8501, or the next free one")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--hosted", action="store_true", help="serve strangers: with limits, and nothing kept")
    _add_workers(parser)
    commands = parser.add_subparsers(dest="command")

    methods = commands.add_parser("methods", help="list the methods and their settings")
    inspect = commands.add_parser("inspect", help="show how a file is read, and what the checks find")
    compare = commands.add_parser("compare", help="run a study")
    for command in (inspect, compare):
        command.add_argument("file", help="CSV, TSV, text, Excel, Parquet, ARFF, Stata, SPSS or SAS")
        _add_task(command, required=command is compare)
        _add_reading(command)
    _add_design(compare)
    compare.add_argument("--budget", type=float, metavar="SECONDS", help=_BUDGET_HELP)
    _add_decision(compare)
    benchmark = commands.add_parser("benchmark", help="compare methods over many tables")
    benchmark.add_argument("files", nargs="+", metavar="FILE", help="the tables, or one zip from `benchmark --out`")
    benchmark.add_argument("--target", **_repeated("a file predicts the first that it has, or else its last column"))
    benchmark.add_argument("--metric", help="what to rank by, where a table can have it (default: each table's own)")
    _add_design(benchmark)
    for command in (compare, benchmark):
        _add_workers(command, argparse.SUPPRESS)
    for command in (methods, inspect, compare, benchmark):
        command.add_argument("--json", action="store_true", help="print JSON alone")

    _add_predict(_study_command(commands, "predict", "score a new file with a method of a saved study"))
    _add_check(_study_command(commands, "check", "see whether a method holds up on a later file, and what shifted"))
    _add_segments(_study_command(commands, "segments", "see for which groups of rows a method fails"))
    _add_what_if(_study_command(commands, "what-if", "answer one case, with its reasons and curves"))
    _add_export(_study_command(commands, "export", "write a model that runs without Ensemble Lab"))
    commands.add_parser("forget", help="delete the studies and fits kept on this computer")
    return parser


def _study_command(commands: Any, name: str, help: str) -> argparse.ArgumentParser:
    """A command that uses one method of a saved study."""
    parser: argparse.ArgumentParser = commands.add_parser(name, help=help)
    parser.add_argument("study", help="a zip from `compare --out` or the dashboard")
    parser.add_argument("--method", metavar="ID", help="default: the study's chosen one, or else the recommended")
    return parser


def _add_answering(parser: argparse.ArgumentParser) -> Any:
    """How a fitted model answers. Returns the group of options that each decide a row's class."""
    parser.add_argument(
        "--coverage", type=float, default=0.9, metavar="P", help="the share of true numbers from low to high (0.9)"
    )
    _add_workers(parser, argparse.SUPPRESS)
    cutoff = parser.add_mutually_exclusive_group()
    cutoff.add_argument("--cutoff", type=float, metavar="P", help=f"{_CUTOFF_HELP} (default: the study's)")
    cutoff.add_argument("--no-cutoff", action="store_true", help="give each row its likelier class, whatever was saved")
    return cutoff


def _add_predict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file")
    parser.add_argument("--out", required=True, metavar="FILE.csv", help="a .csv or .xlsx to write")
    _add_answering(parser).add_argument("--top", type=int, metavar="N", help="rank the rows, and mark exactly N")
    parser.add_argument("--reasons", type=int, metavar="K", help="give the K columns that push each row most")
    parser.add_argument("--about", metavar="CLASS", help="the class that a list finds and that reasons speak of")
    group = parser.add_argument_group("the saving from acting on a list (without --top, on every row that is worth it)")
    group.add_argument("--value", metavar="NUMBER|COL", help="what a success is worth")
    group.add_argument("--cost", type=float, metavar="NUMBER", help="of acting on one row (default: 0)")
    group.add_argument("--success", type=float, metavar="P", help="how often acting works (default: 1)")
    _add_reading(parser)


def _add_what_if(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--row", type=int, metavar="N", help="start from this row of the table (default: a typical one)"
    )
    parser.add_argument("--set", **_repeated("change a value; leave it out for a blank", "COL=VALUE"))
    parser.add_argument("--about", metavar="CLASS", help="the class that the reasons and curves speak of")
    parser.add_argument("--json", action="store_true", help="print JSON alone")
    _add_answering(parser)


def _add_export(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, metavar="MODEL.zip", help="the zip to write")
    _add_answering(parser)


def _add_check(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="it is scored if it has the target")
    parser.add_argument("--all-methods", action="store_true", help="score every method of the study too")
    parser.add_argument("--metric", help="default: the study's")
    parser.add_argument("--json", action="store_true", help="print JSON alone")
    _add_workers(parser, argparse.SUPPRESS)
    _add_reading(parser)


def _add_segments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--by", metavar="COL", help="any column (default: that of the weakest segment)")
    parser.add_argument("--metric", help="default: the study's")
    parser.add_argument("--cutoff", type=float, metavar="P", help=f"{_CUTOFF_HELP} (default: the study's)")
    parser.add_argument("--out", metavar="FILE.csv", help="write every held-out prediction beside its row")
    parser.add_argument("--json", action="store_true", help="print JSON alone")


def _add_workers(parser: argparse.ArgumentParser, default: Any = None) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--workers", type=int, default=default, metavar="N", help="processes (default: one a core)")
    group.add_argument("--scheduler", default=default, metavar="ADDRESS", help="fit on a Dask cluster that you trust")


def _repeated(help: str, metavar: str = "COL") -> dict[str, Any]:
    return {"action": "append", "default": [], "metavar": metavar, "help": f"{help} (repeatable)"}


def _add_task(parser: argparse.ArgumentParser, required: bool) -> None:
    group, switch = parser.add_argument_group("what to predict"), argparse.BooleanOptionalAction
    group.add_argument("--target", required=required, metavar="COL", help="the column to predict")
    group.add_argument("--task", choices=("classification", "regression"))
    group.add_argument("--drop", **_repeated("leave a column out"))
    group.add_argument("--keep", **_repeated("use a column that a check left out or doubts"))
    group.add_argument("--drop-class", **_repeated("leave out the rows of a class", "LABEL"))
    group.add_argument("--positive", metavar="LABEL", help="the class of interest (default: the rarer of two)")
    group.add_argument("--balance", action="store_true", help="weight the classes equally in training")
    group.add_argument("--log-target", action="store_true", help="learn a skewed number on a log scale")
    group.add_argument("--copies-together", action=switch, help="keep copied rows in one fold (default: worked out)")
    group.add_argument("--find-group", action=switch, default=True, help="make folds by a repeated identifier")
    group.add_argument("--find-time", action=switch, default=True, help="make folds by a date if the rows drift")
    group.add_argument("--keep-synthetic", action="store_true", help="keep rows that were made up by interpolation")
    group.add_argument("--sample", type=int, metavar="ROWS", help="study a random sample")
    either = group.add_mutually_exclusive_group()
    either.add_argument("--group", metavar="COL", help="keep rows with the same value in one fold")
    either.add_argument("--time", metavar="COL", help='train on the past only; "row number" goes by the file order')


def _add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file (each is worked out unless given)")
    group.add_argument("--encoding", help="such as utf-8, cp1252 or gbk")
    group.add_argument("--separator", "--sep", help="one character, or `tab`")
    group.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="a point or a comma")
    group.add_argument("--header-row", type=int, metavar="LINE", help="counted from 1; 0 for none")
    group.add_argument("--sheet", help="a workbook's sheet")
    group.add_argument("--day-first", action=argparse.BooleanOptionalAction, help="01/02 is 1 February")
    group.add_argument("--missing", **_repeated("another way that the file says 'missing'", "TEXT"))
    group.add_argument("--missing-code", **_repeated("a number that means 'missing' in one column", "COL=NUMBER"))
    group.add_argument("--keep-codes", **_repeated("read this column's -999 and the like as numbers"))
    group.add_argument("--kind", **_repeated("number, category, date, text or identifier", "COL=KIND"))
    group.add_argument("--keep-notes", action="store_true", help="keep rows that look like units, totals or footers")
    group.add_argument("--drop-rows", metavar="N,M-K", default="", help="leave out these lines, such as 12,40-45")
    group.add_argument("--keep-rows", metavar="N,M-K", default="", help="keep these lines, whatever they look like")
    group.add_argument("--merge-case", **_repeated("read yes and Yes as one label"))
    group.add_argument("--keep-case", **_repeated("read yes and Yes as two labels"))


def _add_design(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the study")
    group.add_argument(
        "--methods", default="standard", metavar="A,B,...", help="ids, or quick, standard, best or everything"
    )
    group.add_argument("--members", type=int, metavar="N", help="the size of every ensemble")
    group.add_argument("--set", **_repeated("change a setting", "METHOD.SETTING=VALUE"))
    group.add_argument("--folds", type=int, default=5, metavar="K")
    group.add_argument("--repeats", type=int, default=1, metavar="R")
    group.add_argument("--seed", type=int, default=0, metavar="S")
    group.add_argument("--scores-only", action="store_true", help="skip bias, variance and the learning curves")
    group.add_argument("--resume", action="store_true", help="keep fits on this computer, and reuse those kept")
    group.add_argument("--out", metavar="STUDY.zip", help="save the results; the zip contains the data")
    group.add_argument("--report", metavar="FILE.html", help="write the report")
    group.add_argument("--title", metavar="TEXT", help="the report's title")
    group.add_argument("--drivers", action="store_true", help="measure, for the report, what the method relies on")
    group.add_argument("--paper", metavar="FILE.zip", help="write tables, fold scores and a methods paragraph")


def _add_decision(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the decision, which the report follows and --out saves")
    group.add_argument("--metric", help="what to rank by (default: one that suits the table)")
    group.add_argument("--use", metavar="ID", help="the method to predict with (default: the recommended one)")
    group.add_argument("--cutoff", type=float, metavar="P", help=_CUTOFF_HELP)


if __name__ == "__main__":
    sys.exit(main())
