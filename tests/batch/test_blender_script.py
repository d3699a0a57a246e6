"""generate.py in a real Blender."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "generate.py"
BLENDER = os.environ.get("BLENDER") or shutil.which("blender")
pytestmark = pytest.mark.skipif(not BLENDER, reason="needs Blender: sudo apt install blender")


def blender(folder, *arguments):
    return subprocess.run([BLENDER, "-b", *map(str, arguments)], cwd=folder, capture_output=True, text=True)


def test_blender_writes_the_same_scans_and_says_where(tmp_path, tiny, undisturbed, contents):
    run = blender(tmp_path, "-P", SCRIPT, "--", "--config", tiny, "--count", 2, "--workers", 1)
    assert run.returncode == 0, run.stderr
    assert str(tmp_path / "output" / "scans" / "preview.png") in run.stdout
    assert contents(tmp_path / "output" / "scans") == {index: contents(undisturbed)[index] for index in (0, 1)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--", "out", "--count", "0"], "count"),
        (["out", "--count", "2"], "Put -- between"),
        (["scene.blend", "--", "out"], "scene.blend is not open"),
    ],
)
def test_a_failure_is_blenders_exit_status(tmp_path, arguments, message):
    run = blender(tmp_path, "-P", SCRIPT, *arguments)
    assert run.returncode == 1
    assert message in run.stderr
    assert not list(tmp_path.iterdir())
