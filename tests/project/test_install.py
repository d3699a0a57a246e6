"""Install into new environments, outside the checkout: `make test-install`."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYTHONS = os.environ.get("MOTORFORGE_TEST_PYTHONS", "").split()
PINS = ROOT / "constraints.txt"
LABEL_TWO_SCANS = """
from motorforge.config import Config
from motorforge.simulation import simulate
from motorseg.detector import Detector
from motorseg.model import SHIPPED

print(SHIPPED)
for model, scene in (("motor", "clamp"), ("workcell", "workcell")):
    scan = simulate(Config(scene=scene), 5, 0)
    print((Detector(model, unit="m")(scan.points).labels == scan.labels).mean())
"""
pytestmark = pytest.mark.skipif(not PYTHONS, reason="downloads packages: make test-install")


def run(*command, cwd):
    return subprocess.check_output(list(map(str, command)), cwd=cwd, text=True)


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
    (built,) = folder.glob("*.whl")
    tracked = run("git", "ls-files", "generator/motorforge", "training/motorseg", cwd=ROOT).splitlines()
    assert {name.partition("/")[2] for name in tracked} <= set(zipfile.ZipFile(built).namelist())
    return built


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
@pytest.mark.parametrize("python", PYTHONS)
def test_the_generator_runs_without_torch_or_blender(tmp_path, python, source):
    folder = tmp_path / "Größe é"
    folder.mkdir()
    run(python, "-m", "venv", "env", cwd=folder)
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(scripts / "python", "-m", "pip", "install", "--no-compile", source(folder), cwd=folder)
    installed = run(scripts / "python", "-m", "pip", "list", cwd=folder).split()
    assert not {"torch", "bpy", "scipy"} & set(installed)

    run(scripts / "motorforge", "motor", "parts", "--format", "glb", cwd=folder)
    (folder / "mine.toml").write_text(
        '[[groups]]\nclamped = true\nparts = [{file = "parts/assembly.glb", class = "cover"}]'
    )
    for name, options in {"motors": [], "mine": ["--config", "mine.toml"]}.items():
        run(scripts / "motorforge", "generate", name, "--count", 1, *options, cwd=folder)
        assert "1 sound scans, 0 problems" in run(scripts / "motorforge", "check", name, cwd=folder)


@pytest.mark.parametrize("python", PYTHONS)
def test_the_shipped_models_run_from_the_wheel(tmp_path, python):
    if run(python, "--version", cwd=tmp_path) == run(sys.executable, "--version", cwd=tmp_path):
        # This environment's torch serves: installing it again would take minutes.
        python, wanted = sys.executable, ["--no-deps", wheel(tmp_path)]
    else:
        wanted = ["--no-compile", f"{wheel(tmp_path)}[train]", *re.findall(r"(?m)^torch==.*", PINS.read_text())]
    run(python, "-m", "pip", "install", "--target", "site", *wanted, cwd=tmp_path)
    home, *accuracies = run(python, "-c", LABEL_TWO_SCANS, cwd=tmp_path / "site").splitlines()
    assert home.startswith(str(tmp_path / "site")) and len(accuracies) == 2 and min(map(float, accuracies)) > 0.9
