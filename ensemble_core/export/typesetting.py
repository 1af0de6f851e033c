"""Tables of plain text as LaTeX, and as HTML that Word takes. Whatever the user wrote stays text in both."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

_SIGNS = {"≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "−": "-", "μ": r"\mu", "Δ": r"\Delta"}
"""Common in the names of columns and classes, and an error to pdfLaTeX."""
_LATEX = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # at the start of a row, they would be read as options of the rule above
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",  # several languages make the bare mark a command
    **{sign: f"\\ensuremath{{{name}}}" for sign, name in _SIGNS.items()},
    "`": r"\textasciigrave{}",
}
_LIGATURE = re.compile(r"([-',])(?=\1)")
"""Two of these in a row would be set as a dash or a quotation mark."""
_LATEX_HEAD = (
    "% Made by Ensemble Lab. These tables need \\usepackage{booktabs,graphicx}.\n"
    "% If your names have letters outside the Latin alphabet, use XeLaTeX or LuaLaTeX with a font that has them.\n"
)
_RULE = "solid black 1pt"


@dataclass(frozen=True)
class PaperTable:
    """All its text is plain."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1
    """How many columns at the left hold names. The rest hold numbers, and are aligned to the right."""
    bold: frozenset[tuple[int, int]] = frozenset()
    """The row and column of each cell to stress."""
    summary_rows: int = 0
    """How many rows at the foot sum up the others."""


def latex_text(text: str) -> str:
    """LaTeX that prints the text as typed, on one line."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return _LIGATURE.sub(r"\1{}", " ".join(printable.split()).translate(str.maketrans(_LATEX)))


def to_latex(tables: Sequence[PaperTable]) -> str:
    """A `table` environment for each, to paste or to `\\input`. One that is wider than the page is shrunk to it."""
    return "\n".join([_LATEX_HEAD, *map(_latex_table, tables)])


def to_html(tables: Sequence[PaperTable]) -> str:
    """A page that Word opens, or to copy from. Styles are on the cells, since Word drops a style sheet's."""
    body = "\n".join(map(_html_table, tables))
    head = '<meta charset="utf-8"><title>Tables</title>'
    return f"<!doctype html>\n<html><head>{head}</head><body>\n{body}\n</body></html>\n"


def _latex_table(table: PaperTable) -> str:
    rows = []
    for place, row in enumerate(table.rows):
        cells = [
            f"\\textbf{{{latex_text(cell)}}}" if (place, column) in table.bold else latex_text(cell)
            for column, cell in enumerate(row)
        ]
        rows += [r"\midrule"] * (place == len(table.rows) - table.summary_rows)
        rows.append(" & ".join(cells) + r" \\")
    alignment = "l" * table.names + "r" * (len(table.header) - table.names)
    lines = [
        r"\begin{table}",
        r"\centering",
        f"\\caption{{{latex_text(table.caption)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        f"\\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        " & ".join(map(latex_text, table.header)) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _html_table(table: PaperTable) -> str:
    def cell(tag: str, text: str, column: int, rules: Sequence[str]) -> str:
        alignment = "left" if column < table.names else "right"
        style = ";".join([f"text-align:{alignment}", "padding:2pt 6pt", *(f"border-{side}:{_RULE}" for side in rules)])
        return f'<{tag} style="{style}">{text}</{tag}>'

    rows = ["".join(cell("th", escape(name), column, ("top", "bottom")) for column, name in enumerate(table.header))]
    for place, row in enumerate(table.rows):
        rules = ["bottom"] if place + 1 in (len(table.rows), len(table.rows) - table.summary_rows) else []
        texts = (f"<b>{escape(text)}</b>" if (place, n) in table.bold else escape(text) for n, text in enumerate(row))
        rows.append("".join(cell("td", text, column, rules) for column, text in enumerate(texts)))
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f'<p>{escape(table.caption)}</p>\n<table style="border-collapse:collapse">\n{body}\n</table>'
