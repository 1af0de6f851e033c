"""start.py's decisions. pip itself is left to the CI script, which installs through start.py."""

import shutil
import subprocess
import venv

import made
import pytest

import start


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """The arguments of each call of pip, in a copy of the project's requirements."""
    for name in ("requirements.txt", "pyproject.toml"):
        shutil.copy(made.ROOT / name, tmp_path)
    calls = []
    create = venv.create
    monkeypatch.setattr(start, "ROOT", tmp_path)
    monkeypatch.setattr(venv, "create", lambda home, **options: create(home, **options | {"with_pip": False}))
    monkeypatch.setattr(subprocess, "call", lambda command, **_: calls.append(command[5:]))
    return calls


def test_it_installs_once_and_again_when_its_python_has_moved(installs, tmp_path):
    home = start.environment(without_intel=False)
    start.install(home, testing=False)
    start.install(home, testing=False)
    assert installs == [["-r", "requirements.txt", "-e", "."]]

    (home / "pyvenv.cfg").write_text(f"home = {tmp_path / 'moved'}\n")  # what Windows goes by
    for link in (home / "bin").glob("python*"):
        link.unlink()
        link.symlink_to(tmp_path / "moved")
    assert not start.runs(start.python_in(home))
    start.install(home, testing=False)
    assert len(installs) == 2
    assert start.runs(start.python_in(home))


def test_without_intel_pip_is_never_asked_for_it_and_the_choice_is_remembered(installs):
    home = start.environment(without_intel=True)
    start.install(home, testing=True)
    packages, project = installs
    assert all(any(word.startswith(name) for word in packages) for name in ("scikit-learn==", "pytest", "distributed"))
    assert not [word for word in packages if word.startswith(("scikit-learn-intelex", "daal", "tbb", "tcm", "ensem"))]
    assert "--no-deps" in project
    assert start.environment(without_intel=False) == home
