"""The manual, the examples and the installed package."""

import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from motorforge.config import parse_config
from motorforge.materials import MATERIALS
from motorforge.scans.dataset import Dataset

ROOT = Path(__file__).parents[2]


def python(*arguments):
    return subprocess.check_output([sys.executable, *map(str, arguments)], text=True)


def test_the_parameter_reference_is_current():
    page = runpy.run_path(str(ROOT / "docs/write_parameters.py"))["page"]()
    assert (ROOT / "docs/parameters.md").read_text("utf-8") == page, "Run `make docs`."


@pytest.mark.parametrize("name", ["batch-jobs", "own-meshes", "parameters"])
def test_the_manuals_first_config_is_valid(name):
    text = re.search(r"```toml\n(.*?)```", (ROOT / f"docs/{name}.md").read_text("utf-8"), re.DOTALL)[1]
    config = parse_config(tomllib.loads(text))
    assert config.motor or config.groups


def test_the_manual_lists_every_material():
    assert all(f"`{name}`" in (ROOT / "docs/own-meshes.md").read_text("utf-8") for name in MATERIALS)


def test_help_loads_no_heavy_package():
    code = (
        "import atexit, sys; from motorforge.cli import app\n"
        "atexit.register(lambda: print({'numpy', 'pydantic', 'h5py', 'numba', 'trimesh'} & set(sys.modules)))\n"
        "app(['generate', '--help'])"
    )
    assert python("-c", code).endswith("set()\n")


def test_examples_scan_a_junction_box_and_read_it_with_h5py(tmp_path):
    python(ROOT / "examples/own_product.py", tmp_path)
    dataset = Dataset(tmp_path / "scans")
    assert [round(screw.position[2], 5) for screw in dataset[0].screws] == [0.047] * 4
    lid = sum(int((scan.labels == 2).sum()) for scan in dataset)
    assert f"\nlid: {lid}\n" in python(ROOT / "examples/read_with_h5py.py", tmp_path / "scans")


def test_the_detector_example_finds_screws():
    errors = [
        float(error) for error in re.findall(r"cover screw.* ([\d.]+) mm", python(ROOT / "examples/find_screws.py"))
    ]
    assert len(errors) >= 2 and max(errors) < 1


def test_the_manuals_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_import_example_reads_a_german_spreadsheet(tmp_path):
    assert "38,400 rows in mm" in python(ROOT / "examples/import_scans.py", tmp_path)
    assert Dataset(tmp_path / "dataset").classes.names == ("plate", "dome")
