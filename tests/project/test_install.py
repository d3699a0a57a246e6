"""Install into new environments, outside the checkout: `make test-install`."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYTHONS = os.environ.get("MOTORFORGE_TEST_PYTHONS", "").split()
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


def test_the_shipped_models_load_from_the_wheel(tmp_path):
    """With this environment's torch: installing it again would take minutes."""
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", wheel(tmp_path), cwd=tmp_path)
    code = "from motorseg.model import *; print(SHIPPED, [load_model(n).network_name for n in ('motor', 'workcell')])"
    printed = run(sys.executable, "-c", code, cwd=tmp_path / "site")
    assert str(tmp_path / "site") in printed and "['relief', 'upright']" in printed
