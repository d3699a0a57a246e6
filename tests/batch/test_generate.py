import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from motorforge.batch.cores import WORKER_ENVIRONMENT
from motorforge.batch.generating import generate
from motorforge.cli import app, run
from motorforge.config import load_config, parse_config, with_options
from motorforge.errors import UserError
from motorforge.scans.dataset import Dataset
from motorforge.simulation import simulate


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.iterdir() if path.name != ".lock"}


def test_workers_write_what_simulate_gives(undisturbed, tiny):
    stored, direct = Dataset(undisturbed)[3], simulate(load_config(tiny), 5, 3)
    assert len(stored.points) > 500
    assert stored.split == direct.split == "validation"
    np.testing.assert_array_equal(stored.points, direct.points)
    np.testing.assert_array_equal(stored.labels, direct.labels)


def test_the_folder_explains_itself(undisturbed):
    snippet = re.search(r"```python\n(.*?)```", (undisturbed / "README.md").read_text(), re.DOTALL)[1]
    printed = subprocess.check_output([sys.executable, "-c", snippet], cwd=undisturbed, text=True)
    assert "000011 train" in printed
    assert len(np.unique(np.array(Image.open(undisturbed / "preview.png")).reshape(-1, 3)[::97], axis=0)) > 100


def test_shards_and_extension_give_the_scans_of_one_run(tmp_path, undisturbed, contents):
    out, config = tmp_path / "Größe 1" / "scans é", undisturbed / "config.toml"
    assert generate(out, config, count=5, shard=(1, 2), workers=1).written == 2
    assert sorted(contents(out)) == [1, 3]
    first = {name: stamp for name, stamp in stamps(out).items() if name.endswith(".h5")}
    result = generate(out, config, workers=2)
    assert (result.written, result.kept) == (10, 2)
    assert first.items() <= stamps(out).items()
    assert contents(out) == contents(undisturbed)
    assert load_config(out / "config.toml").count == 12


@pytest.mark.parametrize("change", [{"seed": 6}, {"clean": True}, {"crop": False}, {"sensor": "kinect-v1"}])
@pytest.mark.parametrize("left", ["*.h5", "config.toml"])
def test_another_config_changes_nothing(tmp_path, undisturbed, tiny, change, left):
    for path in undisturbed.glob(left):
        shutil.copy(path, tmp_path)
    before = stamps(tmp_path)
    with pytest.raises(UserError, match="nothing was changed"):
        generate(tmp_path, with_options(load_config(tiny), count=20, **change))
    assert stamps(tmp_path) == before


def test_the_users_own_files_are_kept(tmp_path, tiny, capsys):
    own = {
        "config.toml": tiny.read_text() + "# mine\n",
        "README.md": "mine",
        "preview.png": "mine",
        "a.partial": "mine",
    }
    for name, text in own.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(SystemExit) as end:
        run(app, ["generate", str(tmp_path), "--config", str(tiny), "--count", "13", "--shard", "0/13", "--json"])
    *progress, result = map(json.loads, capsys.readouterr().out.splitlines())
    assert not end.value.code
    assert progress == [{"done": 0, "total": 1}, {"done": 1, "total": 1}]
    assert (result["written"], result["preview"]) == (1, None)
    assert {name: (tmp_path / name).read_text() for name in own} == own


def test_a_camera_that_sees_nothing_says_why_and_frees_the_folder(tmp_path):
    config = parse_config({"viewpoint": {"distance": 5000}, "sensor": {"resolution": 0.08}})
    with pytest.raises(UserError, match=r"Scan 0: .*works from 0.5 to 2 m"):
        generate(tmp_path, config, count=100_000, workers=1)
    assert not stamps(tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--count 0", "count"),
        ("--count 99999999999", "count"),
        ("--workers 0", "--workers"),
        ("--workers 100000", "--workers"),
        ("--shard 2/2", "0/N to N-1/N"),
        ("--shard 1", "I/N"),
        ("--sensor kinect", "Did you mean 'kinect-v1'"),
        ("--scene kitchen", "'clamp'"),
        ("--config missing.toml", "missing.toml does not exist"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(SystemExit, match=message):
        run(app, ["generate", str(tmp_path / "out"), *options.split()])
    assert not (tmp_path / "out").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs CPU affinity")
def test_a_worker_computes_on_one_thread():
    code = (
        "import os; from motorforge.batch.cores import *; allowed = os.sched_getaffinity(0)\n"
        "keep_solids_on_one_thread()\n"
        "from manifold3d import Manifold; ball = Manifold.sphere(1, 256)\n"
        "(ball - ball.translate((1, 0, 0))).num_tri()\n"
        "print(len(os.listdir('/proc/self/task')), os.sched_getaffinity(0) == allowed)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], env=WORKER_ENVIRONMENT, text=True) == "1 True\n"
