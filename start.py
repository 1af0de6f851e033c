"""Installs Ensemble Lab into a folder of its own, then runs it.

python start.py          opens the dashboard; any arguments go to `ensemble-lab`
python start.py test     runs the tests; any further arguments go to pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv-{}.{}".format(*sys.version_info)
PYTHON = str(HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(extra: str) -> None:
    """Does nothing if the same requirements are already installed."""
    stamp = HOME / f"installed{extra}"
    wanted = bytes(ROOT) + (ROOT / "requirements.txt").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Installing what Ensemble Lab needs. This takes a few minutes, once.", file=sys.stderr)
    venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "-r", "requirements.txt", "-e", f".{extra}"]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; the lines above say why. Check the internet connection and try again.")
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Ensemble Lab needs Python 3.11 or newer.")
    command = [PYTHON, "-m", "ensemble_core.cli.main", *arguments]
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
        command = [PYTHON, "-m", "pytest", "-n", "2", "--dist", "loadfile", *arguments[1:]]
    install("[test]" if arguments[:1] == ["test"] else "")
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)  # so that signals reach the program itself


if __name__ == "__main__":
    main(sys.argv[1:])
