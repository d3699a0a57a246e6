"""The motor paper's `x y z r g b label` arrays, which call side screws 5 and cover screws 6."""

import numpy as np

from motorforge.errors import UserError
from motorforge.scans.classes import MOTOR
from motorforge.scans.cloud import cloud_of
from motorforge.scans.labels import relabel
from motorforge.scans.scan import Scan

SIDE_SCREW = 5
COVER_SCREW = 6
MAGNET = 10
"""The paper has no magnets, and their usual id is taken."""
SIDE_SCREW_FIELD = "side_screw"
SIDE_SCREW_ROWS = "side_screw_rows"
"""The attribute in which an imported scan remembers its side screws."""


def could_be_paper_labels(labels: np.ndarray) -> bool:
    return bool(labels.max(initial=0) <= MAGNET)


def from_paper_labels(labels: np.ndarray) -> np.ndarray:
    return relabel(labels, {COVER_SCREW: MOTOR.id_of("screw"), MAGNET: MOTOR.id_of("magnet")})


def paper_array(scan: Scan) -> np.ndarray:
    if not scan.classes.is_start_of(MOTOR):
        raise UserError("The paper's format holds the motor classes only. Export to npy or ply instead.")
    labels = relabel(scan.labels, {MOTOR.id_of("screw"): COVER_SCREW, MOTOR.id_of("magnet"): MAGNET})
    side = np.isin(scan.instances, [screw.instance for screw in scan.screws if screw.kind == "side"]) & (
        scan.instances >= 0
    )
    side[scan.attributes.get(SIDE_SCREW_ROWS, [])] = True
    labels[side & (labels == COVER_SCREW)] = SIDE_SCREW
    colors = np.zeros(scan.points.shape, np.uint8) if scan.colors is None else scan.colors
    return np.column_stack([cloud_of(scan).points, colors, labels])
