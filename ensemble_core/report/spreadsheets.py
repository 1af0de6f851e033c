"""Tables as files for a spreadsheet, in which text stays text."""

import pandas as pd

_FORMULA = r"\s*[=+\-@]|[\t\r]"
_SIGNED_NUMBER = r"\s*[-+][$€£]?[\d., ]*(?:[eE][-+]?\d+)?\s*[%$€£]?"


def _defused(column: pd.Series) -> pd.Series:
    """An apostrophe before whatever a spreadsheet would run. Signed numbers are left as they are."""
    texts = column.astype("str")
    return texts.mask(texts.str.match(_FORMULA) & ~texts.str.fullmatch(_SIGNED_NUMBER), "'" + texts)


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that makes Excel read it as such."""
    columns = [column if column.dtype.kind in "biufM" else _defused(column) for _, column in frame.items()]
    header = list(_defused(pd.Series(frame.columns)))
    return str(pd.concat(columns, axis=1).to_csv(index=False, header=header, lineterminator="\r\n")).encode("utf-8-sig")
