"""Random motors that can be built."""

import numpy as np

from motorforge.motor.layout import ImpossibleMotor, Layout
from motorforge.motor.parameters import MotorParameters
from motorforge.parameters import Rules, declarations, draw, resolve_rules

_ATTEMPTS = 2000


def sample_motor(rules: Rules, rng: np.random.Generator) -> MotorParameters:
    """Draw within `rules`. Raises `ImpossibleMotor` if they leave no combination that fits.

    Only the parameters that a conflict names are drawn again at first, so family, stage and the rest keep their
    distributions.
    """
    options = resolve_rules(MotorParameters, rules, "motor")
    paths = list(declarations(MotorParameters))
    lengths = [i for i, entry in enumerate(declarations(MotorParameters).values()) if entry.kind == "float"]
    shares = rng.random(len(paths))
    attempt = 0
    while True:
        parameters = draw(MotorParameters, options, shares)
        try:
            Layout(parameters)
        except ImpossibleMotor as conflict:
            attempt += 1
            if attempt == _ATTEMPTS:
                raise
            named = [paths.index(name) for name in conflict.parameters]
            again = range(len(paths)) if attempt % 200 == 0 else lengths if attempt % 20 == 0 else named
            shares[list(again)] = rng.random(len(again))
        else:
            return parameters
