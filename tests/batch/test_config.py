import re
from collections import Counter

import pytest

from motorforge.batch.identity import identity
from motorforge.config import Config, load_config, parse_config, save_config, with_options
from motorforge.errors import UserError
from motorforge.splits import Splits

PART = '[[groups]]\n[[groups.parts]]\nfile = "a.stl"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[motr]", "Unknown key 'motr'. Did you mean 'motor'?"),
        ("[motor.pole_pot]\nlenght = 60", "Unknown key 'motor.pole_pot.lenght'. Did you mean 'length'?"),
        ('family = "A1"', "Did you mean 'motor.family'?"),
        ("[splits]\nvalidaton = 0.2", "Did you mean 'validation'?"),
        (PART + 'clas = "cover"', "Unknown key 'groups[1].parts[1].clas'. Did you mean 'class'?"),
        (PART + 'class = "cover"\nscrew = {knd = "a"}', "Did you mean 'kind'?"),
        (PART + 'class = "covr"', "Did you mean 'cover'?"),
        (PART + 'class = "cover"\nmaterial = "aluminum"', "Did you mean 'aluminium'?"),
        (PART + 'class = "cover"\n[motor]\nfamily = "A1"', "[motor] has no effect"),
        (PART, "groups[1].parts[1].class is missing"),
        ("[groups]\nname = 'a'", "double brackets"),
        ("[[motors]]\njitter.shift_w = 1", "motors[1].jitter.shift_w"),
        ("[[motors]]\ngroup = 'pallet'", "no group is named 'pallet'"),
        ("[[cameras]]\nposition = [0, 0, 800]", "cameras[1]: a camera needs"),
        ("[[cameras]]\nmatrix = [[2,0,0,0], [0,1,0,0], [0,0,1,0], [0,0,0,1]]", "not scale or mirror"),
        ("classes = ['floor', 'cover']", "also needs gear_container"),
        ("[splits]\ntrain = 0.9\ntest = 0.3", "must add up to 1"),
        ("[sensor]\nresolution = 1000", "sensor.resolution: 1000 is outside"),
        ("[motor.pole_pot]\nlength = 1e9", "motor.pole_pot.length"),
        ("[motor.pole_pot]\ndiameter = 30\nacross_flats = 60", "across_flats"),
        ("count = 1_000_000_000_000", "count"),
        ("seed = -1", "seed"),
        ("sensor = 'kinect-v1'", "sensor is a table"),
        ("count = ", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    path = tmp_path / "mine.toml"
    path.write_text(text)
    with pytest.raises(UserError, match=f"mine.toml.*{re.escape(message)}"):
        load_config(path)


def test_a_file_from_notepad_reads_like_a_clean_one(tmp_path):
    path = tmp_path / "Größe 1.toml"
    path.write_bytes("seed = 3\r\n# Größe\r\n[motor]\r\nfamily = 'B0'\r\n".encode("utf-8-sig"))
    assert load_config(path).tables() == {"scene": "clamp", "seed": 3, "motor": {"family": "B0"}}
    path.write_bytes("seed = 3".encode("utf-16"))
    with pytest.raises(UserError, match="Save it as UTF-8"):
        load_config(path)


def test_a_saved_config_moves_with_its_meshes(tmp_path):
    part = {"file": "cad/a.stl", "class": "screw", "screw": "lid", "material": "brass", "position": [1, 2, 3]}
    tables = {"scene": "clamp", "groups": [{"parts": [part]}], "splits": {"test": 0}}
    save_config(parse_config(tables, tmp_path / "old"), tmp_path / "old" / "c.toml")
    (tmp_path / "old").rename(tmp_path / "new")
    assert load_config(tmp_path / "new" / "c.toml").tables() == parse_config(tables, tmp_path / "new").tables()


def test_options_win_over_the_config():
    config = Config(seed=1, sensor={"preset": "kinect-v1", "resolution": 0.5}, defects={"noise": True})
    changed = with_options(config, seed=0, sensor="blensor-tof", crop=False, clean=True)
    assert (changed.seed, changed.sensor) == (0, {"preset": "blensor-tof", "resolution": 0.5})
    assert (changed.crop, changed.defects["noise"]) == ({"enabled": False}, False)
    assert config.sensor["preset"] == "kinect-v1"


def test_identity_follows_meaning_and_not_spelling():
    plain = identity(Config(motor={"family": "A1", "pole_pot": {"length": 60}}))
    respelt = {"pole_pot": {"length": [60.0, 60]}, "family": ["A1"]}
    assert identity(Config(count=99, motor=respelt, splits=Splits(train=0.8))) == plain
    others = [{}, {"seed": 2**60}, {"seed": 2**60 + 1}, {"point_details": True}, {"splits": Splits(test=0.2)}]
    assert len({plain, *(identity(Config(**other)) for other in others)}) == 1 + len(others)


def test_splits_keep_their_shares():
    assert Counter(map(Splits().of, range(10))) == {"train": 8, "validation": 1, "test": 1}
    assert Counter(map(Splits(train=1).of, range(500))) == {"train": 500}
    counts = Counter(map(Splits(validation=0.03, test=0.25).of, range(2000)))
    assert counts == pytest.approx({"train": 1440, "validation": 60, "test": 500}, abs=3)
