"""The hand-eye matrix, `robot_from_scan`."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from motorforge.errors import UserError

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_LARGEST_FILE = 100_000


def checked_pose(matrix: ArrayLike, name: str = "The hand-eye matrix") -> np.ndarray:
    """A rigid 4x4 pose, from 4x4 or 3x4. A robot would follow anything else to the wrong place."""
    pose = np.asarray(matrix, float)
    if pose.shape not in ((4, 4), (3, 4)) or not np.isfinite(pose).all():
        raise UserError(f"{name} must be 4 x 4 finite numbers, not {' x '.join(map(str, pose.shape))}.")
    if len(pose) == 4 and not np.allclose(pose[3], (0, 0, 0, 1), atol=1e-6):
        raise UserError(f"{name} must end in the row 0 0 0 1. If its translation is there, transpose it.")
    turn = pose[:3, :3]
    if not np.allclose(turn @ turn.T, np.eye(3), atol=2e-3) or np.linalg.det(turn) < 0:
        raise UserError(f"{name} must be a rotation and a translation, but it scales, shears or mirrors.")
    return np.vstack([pose[:3], (0, 0, 0, 1)])


def read_hand_eye(path: Path | str) -> np.ndarray:
    """From .npy, or from text with the rows in order: plain, CSV, JSON, or the YAML that OpenCV and Zivid write."""
    path = Path(path)
    if path.stat().st_size > _LARGEST_FILE:
        raise UserError(f"{path} is too large to be a hand-eye matrix.")
    try:
        if path.suffix.lower() == ".npy":
            return checked_pose(np.load(path, allow_pickle=False), str(path))
        text = re.sub(r"#.*", "", path.read_text("utf-8-sig"))
    except (UnicodeDecodeError, ValueError, EOFError) as error:
        raise UserError(f"{path}: {error}") from error
    if "[" in text:
        text = text[text.index("[") : text.rfind("]") + 1]
    else:
        text = "\n".join(line for line in text.splitlines() if not re.search(r"[A-DF-Za-df-z]", line))
    # Decimal commas split numbers in two, so at most one of the two readings has the right count.
    for reading in (text, text.replace(",", ".")):
        numbers = re.findall(_NUMBER, reading)
        if len(numbers) in (12, 16) and len(re.findall(_NUMBER, text.replace(",", "."))) not in {12, 16} - {
            len(numbers)
        }:
            return checked_pose(np.array(numbers, float).reshape(-1, 4), str(path))
    raise UserError(f"{path} must hold the 16 numbers of a 4 x 4 matrix, row by row.")
