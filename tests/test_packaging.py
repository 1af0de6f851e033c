"""The wheel, built as pip builds it, works away from the checkout."""

import json
import os
import re
import subprocess
import sys
import tomllib

import made
from packaging.requirements import Requirement

PROBE = """
import ensemble_core.paths, ensemble_core.data.samples as samples
from streamlit.testing.v1 import AppTest
app = AppTest.from_file(str(ensemble_core.paths.APP_ROOT / "app.py"), default_timeout=60).run()
app.button(key="sample_penguins").click().run()
assert app.selectbox(key="target").value == "species"
print(samples.SAMPLES[1].path)
"""


def test_an_installed_wheel_has_its_command_pages_and_samples(tmp_path):
    site = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, made.ROOT], check=True)
    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}, "text": True}
    sample = subprocess.check_output([sys.executable, "-c", PROBE], **away).strip()
    assert sample.startswith(str(site))
    assert (site / "ensemble_core/_app/.streamlit/config.toml").exists()
    printed = subprocess.check_output([site / "bin/ensemble-lab", "inspect", sample, "--json"], **away)
    assert json.loads(printed)["rows"] == 344


def test_the_pins_satisfy_the_ranges():
    pins = re.findall(r"^([\w-]+)==(\S+)", (made.ROOT / "requirements.txt").read_text(), re.MULTILINE)
    for wanted in map(
        Requirement, tomllib.loads((made.ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    ):
        versions = [version for name, version in pins if name == wanted.name]
        assert versions and all(version in wanted.specifier for version in versions), wanted
