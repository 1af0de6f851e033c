"""Score a file with the model in this folder.

    python predict.py IN.csv OUT.csv

IN may also be an Excel or Parquet file, and OUT may end in .xlsx. README.txt says more.
"""

import pickle
import sys
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from ensemble_core.analysis.columns import side_by_side
from ensemble_core.errors import InputError
from ensemble_core.export.scored_file import guard_note, scored_csv, scored_workbook
from ensemble_core.files import same_file, write_atomically
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.new_rows import NewRows, read_new


def predict(source: str | Path | pd.DataFrame) -> pd.DataFrame:
    """The rows of a file or a data frame, with the model's columns after their own."""
    new, answers = _answer(source)
    return side_by_side(answers, new.cells)


def main(arguments: list[str]) -> int:
    if len(arguments) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    source, out = arguments
    as_workbook = out.lower().endswith(".xlsx")
    try:
        if same_file(source, out):
            raise InputError(f"{source} would be overwritten. Give the output another name.")
        new, answers = _answer(source)
        write_atomically(out, (scored_workbook if as_workbook else scored_csv)(new, answers))
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    for note in filter(None, (*new.notes, "" if as_workbook else guard_note(new, answers))):
        print(note, file=sys.stderr)
    return 0


def _answer(source: str | Path | pd.DataFrame) -> tuple[NewRows, pd.DataFrame]:
    saved = _saved()
    model: FittedModel = saved["model"]
    new = read_new(model.schema, source)
    return new, model.columns(new, model.outputs(new), saved["cutoff"], saved["coverage"])


@cache
def _saved() -> Any:
    return pickle.loads(Path(__file__).with_name("model.pickle").read_bytes())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
