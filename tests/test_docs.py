"""The manual stays true. After a change to the catalog, `python tests/test_docs.py` rewrites its table."""

import re

import made
import pytest

from ensemble_core.methods.catalog import SPECS

DOCS = made.ROOT / "docs"
PAGES = [made.ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def with_catalog(text):
    rows = [
        f"| `{spec.name}` | {spec.role} | {spec.summary}{' Classes only.' * (not spec.regression)} | "
        + ", ".join(f"`{each.name}={each.default}`{each.zero and f' ({each.zero})'}" for each in spec.settings)
        + " |"
        for spec in SPECS.values()
    ]
    table = "\n".join(["| id | kind | what it does | settings |", "| --- | --- | --- | --- |", *rows])
    return re.sub(r"(?s)(?<=<!-- catalog -->\n).*(?=<!-- end of catalog -->)", table + "\n", text)


def test_the_table_of_methods_is_the_catalog():
    text = (DOCS / "methods.md").read_text("utf-8")
    assert text == with_catalog(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", re.sub(r"`[^`]*`", "", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_python_example_runs(monkeypatch):
    monkeypatch.chdir(made.ROOT)
    names = {}
    exec(re.search(r"(?s)```python\n(.*?)```", (DOCS / "command-line.md").read_text("utf-8"))[1], names)
    assert list(names["scored"]["prediction"]) == list(names["frame"]["species"][:5])


if __name__ == "__main__":
    (DOCS / "methods.md").write_text(with_catalog((DOCS / "methods.md").read_text("utf-8")), "utf-8")
