"""From the command line's words to the product's options."""

import re
from argparse import Namespace
from typing import Any, get_args

from ensemble_core.data.reading.sheet import parse_lines
from ensemble_core.data.table import Kind, ReadOptions
from ensemble_core.data.task import TaskOptions
from ensemble_core.engine.study import Design
from ensemble_core.errors import InputError
from ensemble_core.methods.catalog import expand
from ensemble_core.methods.spec import Value


def read_options(args: Namespace) -> ReadOptions:
    kinds: dict[str, Any] = {}
    for text in args.kind:
        column, _, kind = text.rpartition("=")
        kinds[column] = kind
        if kind not in get_args(Kind):
            raise InputError(f"Write --kind as COL=KIND, with one of {', '.join(get_args(Kind))}; not {text!r}.")
    return ReadOptions(
        encoding=args.encoding,
        separator="\t" if args.separator in ("tab", r"\t") else args.separator,
        decimal=args.decimal,
        header_row=args.header_row,
        sheet=args.sheet,
        day_first=args.day_first,
        missing=tuple(args.missing),
        missing_codes=_missing_codes(args),
        kinds=kinds,
        keep_notes=args.keep_notes,
        drop_rows=parse_lines(args.drop_rows),
        keep_rows=parse_lines(args.keep_rows),
        merge_case=dict.fromkeys(args.merge_case, True) | dict.fromkeys(args.keep_case, False),
    )


def _missing_codes(args: Namespace) -> dict[str, tuple[float, ...]]:
    codes: dict[str, tuple[float, ...]] = dict.fromkeys(args.keep_codes, ())
    for text in args.missing_code:
        if not (match := re.fullmatch(r"(.+)= *(-?[0-9]+(?:\.[0-9]+)?)", text)):
            raise InputError(f"Write --missing-code as COL=NUMBER, such as age=-1; not {text!r}.")
        codes[match[1]] = (*codes.get(match[1], ()), float(match[2]))
    return codes


def task_options(args: Namespace) -> TaskOptions:
    return TaskOptions(
        args.target,
        kind=args.task,
        drop=tuple(args.drop),
        keep=tuple(args.keep),
        drop_classes=tuple(args.drop_class),
        positive=args.positive,
        balance=args.balance,
        log_target=args.log_target,
        group=args.group,
        find_group=args.find_group,
        time=args.time,
        find_time=args.find_time,
        keep_synthetic=args.keep_synthetic,
        copies_together=args.copies_together,
        sample_rows=args.sample,
    )


def design(args: Namespace, regression: bool) -> Design:
    settings: dict[str, dict[str, Value]] = {}
    for text in args.set:
        if not (match := re.fullmatch(r"(.+)\.([a-z_]+)=(.*)", text.strip().lower())):
            raise InputError(f"Write --set as METHOD.SETTING=VALUE, such as tree.max_depth=3; not {text!r}.")
        settings.setdefault(match[1], {})[match[2]] = match[3]
    ids = expand(args.methods, regression)
    budget = vars(args).get("budget")
    return Design(ids, args.members, settings, args.folds, args.repeats, args.seed, args.scores_only, budget)
