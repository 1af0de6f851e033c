"""Installs Ensemble Lab into a folder of its own, then runs it.

python start.py                    opens the dashboard; any arguments go to `ensemble-lab`
python start.py test               runs the tests; any further arguments go to pytest
python start.py my_study.py        runs a script that uses Ensemble Lab
python start.py --without-intel    the same without Intel's libraries, now and on every later start
"""

import os
import re
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
WITHOUT_INTEL = "--without-intel"
NO_INTEL_PREFIX = ".venv-no-intel-"
INTEL_PIN = re.compile(r"(scikit-learn-intelex|daal|tbb|tcmlib)==")
LONGEST_HOME = 120
"""Windows allows 259 characters in a path, and Streamlit's deepest file adds 139 to the environment's folder."""


def environment(without_intel: bool) -> Path:
    """The folder to install into. One without Intel's libraries is preferred for as long as it exists."""
    prefix = NO_INTEL_PREFIX if without_intel or any(ROOT.glob(f"{NO_INTEL_PREFIX}*")) else ".venv-"
    return ROOT / f"{prefix}{sys.version_info.major}.{sys.version_info.minor}"


def python_in(home: Path) -> str:
    return str(home / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def runs(python: str) -> bool:
    """An environment stops working when the Python that made it is moved, upgraded or removed."""
    try:
        return subprocess.run([python, "-S", "-c", ""], capture_output=True).returncode == 0
    except OSError:
        return False


def check_windows(home: Path) -> None:
    """Say beforehand what would make pip fail with a message of its own."""
    if sys.platform == "win32":
        import ctypes

        if sysconfig.get_platform() != "win-amd64":
            sys.exit("Ensemble Lab needs the Python called 'Windows installer (64-bit)'. It runs on ARM computers too.")
        long_paths = getattr(ctypes.windll.ntdll, "RtlAreLongPathsEnabled", lambda: 0)() & 0xFF
        if len(str(home)) > LONGEST_HOME and not long_paths:
            sys.exit(r"This folder's path is too long for Windows. Move it to a short one, such as C:\ensemble-lab.")


def pip_steps(home: Path, testing: bool) -> list[list[str]]:
    """The arguments of each `pip install`."""
    if not home.name.startswith(NO_INTEL_PREFIX):
        return [["-r", "requirements.txt", "-e", ".[test]" if testing else "."]]
    import tomllib

    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    wanted = [line for line in lines if line and not line.startswith("#") and not INTEL_PIN.match(line)]
    if testing:
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
        wanted += [name for name in extras["dask"] + extras["test"] if not name.startswith("ensemble-lab")]
    return [["--no-warn-conflicts", *wanted], ["--no-deps", "-e", "."]]


def install(home: Path, testing: bool) -> None:
    """Does nothing if the same requirements are already installed, and still run."""
    stamp = home / ("installed[test]" if testing else "installed")
    wanted = bytes(ROOT) + (ROOT / "requirements.txt").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    works = runs(python_in(home))
    if works and stamp.exists() and stamp.read_bytes() == wanted:
        return
    check_windows(home)
    print("Installing what Ensemble Lab needs. This takes a few minutes, once.", file=sys.stderr)
    venv.create(home, clear=not works, with_pip=True, symlinks=os.name != "nt")
    for step in pip_steps(home, testing):
        if subprocess.call([python_in(home), "-m", "pip", "install", "--quiet", *step], cwd=ROOT, stdout=sys.stderr):
            sys.exit("The installation failed; the lines above say why. Check the internet connection and try again.")
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 14):
        sys.exit("Ensemble Lab needs Python 3.14 or newer.")
    home = environment(WITHOUT_INTEL in arguments)
    arguments = [argument for argument in arguments if argument != WITHOUT_INTEL]
    testing = arguments[:1] == ["test"]
    try:
        install(home, testing)
    except KeyboardInterrupt:
        sys.exit("The installation was stopped. It will carry on at the next start.")
    except OSError as error:
        sys.exit(f"Ensemble Lab cannot be installed in {home}: {error.strerror}. Copy the project elsewhere.")
    command = [python_in(home), "-m", "ensemble_core.cli.main", *arguments]
    if arguments and arguments[0].endswith(".py"):
        command = [python_in(home), *arguments]
    if testing:
        os.chdir(ROOT)
        command = [python_in(home), "-m", "pytest", "-n", "2", "--dist", "loadfile", *arguments[1:]]
    if os.name == "nt":
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the program too, which needs time to close
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)  # so that signals reach the program itself


if __name__ == "__main__":
    main(sys.argv[1:])
