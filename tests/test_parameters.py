import numpy as np
import pytest

from motorforge.errors import UserError
from motorforge.motor.parameters import MotorParameters
from motorforge.parameters import declarations, sample


def draws(rules, count=200):
    return [sample(MotorParameters, rules, np.random.default_rng(seed)) for seed in range(count)]


def test_defaults_and_sampling_ranges_are_valid():
    for entry in declarations(MotorParameters).values():
        assert entry.description
        if entry.kind == "choice":
            assert {entry.default, *entry.sampled} <= set(entry.valid)
        else:
            assert entry.valid[0] <= min(entry.default, *entry.sampled) <= max(entry.sampled) <= entry.valid[1]


def test_each_form_of_rule():
    rules = {
        "family": ["A0", "B1"],
        "pole_pot": {"length": 55, "diameter": [38, 39], "wall": {"value": 2.4, "tolerance": 0.3}},
        "screws": {"upper_count": [2, 3]},
    }
    motors = draws(rules)
    assert {motor.family for motor in motors} == {"A0", "B1"}
    assert {motor.pole_pot.length for motor in motors} == {55}
    assert {motor.screws.upper_count for motor in motors} == {2, 3}
    diameters, walls = ([getattr(motor.pole_pot, name) for motor in motors] for name in ("diameter", "wall"))
    assert (min(diameters), max(diameters)) == pytest.approx((38, 39), abs=0.05)
    assert (min(walls), max(walls)) == pytest.approx((2.1, 2.5), abs=0.02)


def test_locking_one_parameter_leaves_the_others():
    free, locked = draws({}, 1)[0], draws({"pole_pot": {"length": 55}}, 1)[0]
    assert locked.pole_pot.length != free.pole_pot.length
    assert locked.model_copy(update={"pole_pot": free.pole_pot}) == free


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"pole_pot": {"lenght": 50}}, "Did you mean 'length'"),
        ({"helix_angle": 5}, "Did you mean 'internals.helix_angle'"),
        ({"pole_pot": {"length": 0.06}}, "outside 30 to 140 mm"),
        ({"pole_pot": {"length": [80, 40]}}, "lower end first"),
        ({"pole_pot": {"length": float("nan")}}, "not a number"),
        ({"pole_pot": 3}, "is a table"),
        ({"screws": {"upper_count": 1.5}}, "whole number"),
        ({"screws": {"drive": "torks"}}, "Did you mean 'torx'"),
        ({"mirrored": "true"}, "without quotes"),
    ],
)
def test_bad_rules_are_named(rules, message):
    with pytest.raises(UserError, match=message):
        draws(rules, 1)
