import json
import subprocess
import sys

import pytest
from PIL import Image

from motorforge.cli import app, run


@pytest.fixture
def motorforge(capsys):
    """Run a command and return its exit status or message, stdout and stderr."""

    def call(*arguments):
        with pytest.raises(SystemExit) as caught:
            run(app, [str(argument) for argument in arguments])
        return caught.value.code, *capsys.readouterr()

    return call


def test_info_on_a_file_prints_only_json_to_stdout(motorforge, saved):
    status, out, err = motorforge("info", saved("a.xyz", "1 2 3 4\nnan nan nan 0\n-1 5 0.5 4\n"), "--json")
    expected = {"points": 3, "finite": 2, "min": [-1, 2, 0.5], "max": [1, 5, 3], "labels": {"0": 1, "4": 2}}
    assert (status, {key: json.loads(out)[key] for key in expected}) == (0, expected)
    assert "read as x,y,z,label" in err


def test_a_dataset_through_every_command(motorforge, dataset_folder, tmp_path):
    summary = json.loads(motorforge("info", dataset_folder, "--json")[1])
    assert (summary["splits"], summary["points"]) == ({"train": 2, "validation": 1, "test": 1}, 4 * 3600)
    assert "gear_container" in motorforge("info", dataset_folder)[1]
    motorforge("convert", dataset_folder, tmp_path / "one.ply", "--index", 2)
    for source in (dataset_folder, tmp_path / "one.ply"):
        motorforge("preview", source, tmp_path / "new/sheet.png", "--width", 400)
        with Image.open(tmp_path / "new/sheet.png") as picture:
            assert picture.width == 400
            assert len(picture.getcolors(1 << 20)) > 100
    assert "1 test" in motorforge("import", tmp_path / "own", tmp_path / "one.ply", "--split", "test")[1]
    assert "1 scans as csv" in motorforge("export", tmp_path / "own", tmp_path / "out", "--format", "csv")[1]
    assert motorforge("check", tmp_path / "own")[0] == 0


def test_mistakes_end_in_one_message(motorforge, dataset_folder, tmp_path):
    assert motorforge("info", tmp_path / "lost.ply")[0] == f"error: {tmp_path / 'lost.ply'}: there is no such file."
    (dataset_folder / "scan_000001_train.h5").write_bytes(b"cut")
    status, out, _ = motorforge("check", dataset_folder)
    assert status
    assert "scan_000001_train.h5 is damaged" in out


def test_help_loads_no_numerical_library():
    code = "import sys, motorforge.cli; print({'numpy', 'numba', 'h5py'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
