"""Commands delete and overwrite only what Ensemble Lab wrote."""

import os
import zipfile
from pathlib import Path

import made
import pytest

from ensemble_core import InputError
from ensemble_core.cli.main import main
from ensemble_core.engine.storage.store import Store
from ensemble_core.files import check_writable, write_atomically

COMPARE = ["compare", "table.csv", "--target", "y", "--methods", "tree", "--folds", "2", "--scores-only", "--workers=0"]
PREDICT = ["--workers=0", "predict", "study.zip", "table.csv", "--out"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ENSEMBLE_LAB_HOME", str(tmp_path))
    made.table(2, 60).to_csv("table.csv", index=False)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def own_studies():
    for name in ("notes.txt", "thesis/name", "thesis/study.zip"):
        Path("studies", name).parent.mkdir(parents=True, exist_ok=True)
        Path("studies", name).write_text("mine " * 10_000)


def test_forget_deletes_the_kept_studies_and_nothing_else():
    own_studies()
    before = contents()
    assert main([*COMPARE, "--resume"]) == 0
    (kept,) = Store().studies()
    remark = kept.folder.relative_to(Path.cwd()) / "remark.txt"
    remark.write_text("mine too")
    assert main(["forget"]) == 0
    assert contents() == before | {remark: b"mine too"}


def test_a_full_store_makes_room_among_its_own_files_only():
    own_studies()
    before = contents()
    store = Store(most_bytes=30_000)
    for seed in range(8):
        store.begin(made.planned(made.table(2, 90, seed), "tree"))
    assert 0 < len(store.studies()) < 8
    assert before.items() <= contents().items()


def test_an_unrelated_file_is_not_overwritten(capsys):
    assert main([*COMPARE, "--out", "study.zip"]) == 0
    Path("budget.csv").write_text("item,cost\nrent,900\n")
    Path("page.html").write_text("<!doctype html><p>My notes on Ensemble Lab</p>")
    with zipfile.ZipFile("photos.zip", "w") as photos:
        photos.writestr("cat.jpg", "cat")
    made.table(2, 5).to_excel("book.xlsx")
    before = contents()
    for name in ("budget.csv", "page.html", "photos.zip", "book.xlsx"):
        for command in ([*COMPARE, "--report"], [*COMPARE, "--out"], PREDICT):
            assert main([*command, name]) == 2
            assert f"{name} already exists" in capsys.readouterr().err
    assert main([*COMPARE, "--report", "study.zip"]) == 2
    assert contents() == before


def test_an_earlier_output_or_an_empty_file_is_overwritten():
    names = ("study.zip", "report.html", "scored.csv", "scored.xlsx")
    for name in names:
        Path(name).touch()
    for _ in range(2):
        for name in names:
            os.utime(name, (0, 0))
        assert main([*COMPARE, "--out", "study.zip", "--report", "report.html"]) == 0
        assert main([*PREDICT, "scored.csv"]) == main([*PREDICT, "scored.xlsx"]) == 0
        assert all(Path(name).stat().st_mtime > 0 for name in names)


def test_the_input_is_known_under_another_name(capsys):
    os.link("table.csv", "TABLE-link.csv")
    assert main([*COMPARE, "--report", "TABLE-link.csv"]) == 2
    assert "named twice" in capsys.readouterr().err


def test_an_output_that_is_open_in_excel_is_refused_beforehand(monkeypatch):
    def locked(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(InputError, match="open in Excel"):
        check_writable("table.csv")


def test_a_new_file_has_the_usual_permissions_and_leaves_no_draft():
    write_atomically("new.csv", b"x")
    assert Path("new.csv").stat().st_mode == Path("table.csv").stat().st_mode
    assert sorted(path.name for path in Path().iterdir()) == ["new.csv", "table.csv"]
