"""Labels and screw poses for a long-running process."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike

from motorforge.errors import UserError
from motorforge.jit import kernel
from motorforge.scans.classes import CLASS_SETS, IGNORE
from motorforge.scans.cloud import measured_rows
from motorforge.scans.units import Plausible, Unit, metres_per, resolve_unit
from motorseg.clustering import NEEDED_CLASSES, can_cluster, clustered_screws
from motorseg.hand_eye import checked_pose
from motorseg.model import Model, load_model
from motorseg.networks.network import Prediction, fast_bfloat16

MAX_POINTS = 100_000_000
_FEWEST_POINTS = 20


class Detector:
    """Loads a model once and answers frame after frame. It never prints or exits; bad input raises `UserError`.

    Args:
        model: A shipped model's name, a training run's folder, or a loaded `Model`.
        unit: `m`, `cm` or `mm`. Without it each frame's unit is inferred, which takes time and can be refused.
        hand_eye: 4x4 `robot_from_scan`, with its translation in the points' unit, to get screws in the robot's frame.
        min_confidence: Screws below it are not reported.
        device: `cpu` or `cuda`; by default CUDA where there is one.
        dbscan: Take the screws from the labels by the motor paper's post-processing, and not from the network.
    """

    def __init__(
        self,
        model: Model | Path | str = "motor",
        *,
        unit: str | None = None,
        hand_eye: ArrayLike | None = None,
        min_confidence: float = 0.5,
        device: str | None = None,
        dbscan: bool = False,
    ) -> None:
        if unit is not None:
            metres_per(unit)
        if not 0 <= min_confidence <= 1:
            raise UserError(f"The least confidence must be between 0 and 1, not {min_confidence}.")
        if str(device).startswith("cuda") and not torch.cuda.is_available():
            raise UserError("There is no CUDA device, or this torch was built without CUDA.")
        self.model = model if isinstance(model, Model) else load_model(model)
        self.classes, self.unit, self.min_confidence = self.model.task.classes, unit, min_confidence
        self.dbscan = dbscan
        if dbscan and not can_cluster(self.classes):
            raise UserError(f"The paper's post-processing needs a model with the classes {', '.join(NEEDED_CLASSES)}.")
        self.hand_eye = None if hand_eye is None else checked_pose(hand_eye)
        self.device = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        self._bfloat16 = fast_bfloat16(self.device)
        self.model.network.to(self.device)

    def __call__(self, points: ArrayLike, *, unit: str | None = None, hand_eye: ArrayLike | None = None) -> Prediction:
        """`points` is N x 3 or H x W x 3. Labels come back as N or H x W, with -1 where there is no measurement.

        Screws are in the points' unit, most confident first. `unit` and `hand_eye` replace the detector's own for this
        frame, as for a camera that moves with the arm.
        """
        array = checked_points(points)
        pose = self.hand_eye if hand_eye is None else checked_pose(hand_eye)
        rows = np.ascontiguousarray(array.reshape(-1, 3))
        measured = np.flatnonzero(measured_rows(rows))
        labels = np.full(len(rows), IGNORE, np.int16)
        labels[measured] = 0
        if len(measured) < _FEWEST_POINTS:
            return Prediction(labels.reshape(array.shape[:-1]))
        unit = unit or self.unit
        metres = metres_per(unit) if unit else self.unit_of(rows).metres
        # Far from the origin float32 would lose the detail. Nearer frames stay as they are: some networks need z.
        origin = np.median(rows[measured[:: len(measured) // 100 + 1]], axis=0).astype(float)
        origin *= np.abs(origin) * metres > 50
        in_metres = _in_metres(rows, measured, origin, metres)
        with self.inference():
            found = self.model.network.eval().predict(in_metres)
        if self.dbscan:
            found = replace(found, screws=clustered_screws(in_metres, found.labels, self.classes))
        labels[measured] = found.labels
        screws = []
        for screw in sorted(found.screws, key=lambda screw: -screw.confidence):
            if screw.confidence >= self.min_confidence:
                position, axis = screw.position / metres + origin, screw.axis
                if pose is not None:
                    position, axis = pose[:3, :3] @ position + pose[:3, 3], pose[:3, :3] @ axis
                screws.append(replace(screw, position=position, axis=axis / np.linalg.norm(axis)))
        return Prediction(labels.reshape(array.shape[:-1]), tuple(screws))

    @contextmanager
    def inference(self) -> Iterator[None]:
        with torch.inference_mode(), torch.autocast(self.device.type, torch.bfloat16, self._bfloat16):
            yield

    def unit_of(self, points: np.ndarray, unit: str | None = None) -> Unit:
        """The only unit in which N x 3 `points` can be what this model knows, or the given one with any doubt noted."""
        if any(self.classes.is_start_of(known) for known in CLASS_SETS.values()):
            return resolve_unit(points, self.classes, unit)
        size = self.model.scan_size
        return resolve_unit(points, Plausible("training", (size / 10, size * 10)), unit)


def checked_points(points: ArrayLike) -> np.ndarray:
    try:
        array = np.asarray(points)
    except (ValueError, TypeError) as error:
        raise UserError(f"Points must be an N x 3 or H x W x 3 array of numbers: {error}") from error
    if array.ndim not in (2, 3) or array.shape[-1] != 3 or array.dtype.kind not in "fiu":
        raise UserError(f"Points must be an N x 3 or H x W x 3 array of numbers, not {array.shape} of {array.dtype}.")
    if array.size > 3 * MAX_POINTS:
        raise UserError(f"{array.size // 3:,} points are past the limit of {MAX_POINTS:,}.")
    return array if array.dtype in (np.float32, np.float64) else array.astype(np.float64)


@kernel
def _in_metres(rows: np.ndarray, measured: np.ndarray, origin: np.ndarray, metres: float) -> np.ndarray:
    points = np.empty((len(measured), 3), np.float32)
    for i in range(len(measured)):
        for axis in range(3):
            points[i, axis] = (rows[measured[i], axis] - origin[axis]) * metres
    return points
