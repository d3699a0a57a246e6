"""A sensor config from one unlabelled real scan."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from motorforge.config import Config, parse_config, save_config
from motorforge.errors import UserError
from motorforge.parameters import declarations
from motorforge.poses import basis_around
from motorforge.scans.classes import MOTOR
from motorforge.scans.read_options import ReadOptions
from motorforge.scans.reading import read_cloud
from motorforge.scans.units import resolve_unit
from motorforge.sensors.defects import Defects
from motorforge.sensors.presets import CAMERAS, SensorParameters
from motorforge.sensors.viewpoint import Viewpoint
from motorforge.simulation import simulate

_PROBES, _PATCH = 1500, 300
_SPREAD = 0.25
"""Configs range this far to each side of what was measured: one scan is a thin sample."""


@dataclass(frozen=True)
class ScanFigures:
    spacing: float
    """Metres between neighbours on a flat face."""
    noise: float
    """Metres of sigma on the flatter faces."""
    dropout: float
    """Share of those faces that is lost in holes."""
    outliers: float
    """Share of the points that are isolated."""

    def __str__(self) -> str:
        lengths = f"spacing {1000 * self.spacing:.3g} mm, noise {1000 * self.noise:.2g} mm"
        return f"{lengths}, dropout {self.dropout:.2%}, outliers {self.outliers:.2%}"


def calibrate(scan: Path, out: Path, unit: str | None = None) -> tuple[ScanFigures, list[str]]:
    """Measure a scan file and write the config that simulates it. Also returns notes for the user."""
    if out.suffix.lower() != ".toml" or out.exists():
        raise UserError(f"{out} must be a new file whose name ends in .toml.")
    cloud = read_cloud(scan, ReadOptions(label_field="none"))
    found = resolve_unit(cloud.points, MOTOR, unit or cloud.unit)
    figures = measure(cloud.points[cloud.measured] * found.metres)
    save_config(parse_config(sensor_config(figures)), out, f"# Simulates a scan with {figures}.\n\n")
    return figures, [*cloud.notes, found.note]


def measure(points: np.ndarray) -> ScanFigures:
    """`points` is (N, 3), finite, in metres, in any frame."""
    if len(points) < 20 * _PATCH:
        raise UserError(f"Measuring a sensor takes at least {20 * _PATCH:,} points, and the scan has {len(points):,}.")
    points = points - np.median(points[::100], axis=0).astype(float)
    tree, rng = KDTree(points, balanced_tree=False), np.random.default_rng(0)
    patches = points[tree.query(points[rng.integers(len(points), size=_PROBES)], _PATCH)[1]]
    patches -= patches.mean(axis=1, keepdims=True)
    variances, frames = np.linalg.eigh(patches.transpose(0, 2, 1) @ patches / _PATCH)
    flat = variances[:, 0] <= np.quantile(variances[:, 0], 0.5)
    noise = float(np.sqrt(np.median(np.maximum(variances[flat, 0], 0))))
    # A disc of n points, s apart, has a variance of n s^2 / 4 pi each way.
    spacing = float(np.sqrt(4 * np.pi / _PATCH * np.quantile(np.sqrt(variances[flat, 1] * variances[flat, 2]), 0.25)))
    if not spacing > 0:
        raise UserError("The scan shows no surface to measure.")
    crowded = tree.query(points[rng.integers(len(points), size=60_000)], 5)[0][:, -1] < 4 * spacing + 3 * noise
    normals = frames[flat, :, 0]
    dropout = _hole_share(points @ basis_around(np.linalg.eigh(normals.T @ normals)[1][:, 2]), spacing, noise)
    return ScanFigures(spacing, noise, dropout, float(1 - crowded.mean()))


def _hole_share(local: np.ndarray, spacing: float, noise: float) -> float:
    """Holes with a level rim all round. Shadows and windows have a step on one side."""
    pitch = 1.7 * spacing + noise
    low, high = np.quantile(local[::10, :2], [0.002, 0.998], axis=0)
    local = local[((local[:, :2] >= low) & (local[:, :2] <= high)).all(axis=1)]
    cells = tuple(((local[:, :2] - low) / pitch).astype(int).T)
    heights = np.full(((high - low) / pitch).astype(int) + 1, np.nan)
    heights[cells] = local[:, 2]
    holes, count = ndimage.label(np.isnan(heights))
    rims = np.where(np.isnan(heights), 0, ndimage.maximum_filter(holes, 3))
    sizes, members = np.bincount(holes.ravel(), minlength=count + 1)[1:], rims[rims > 0]
    counts, totals, squares = (np.bincount(members, heights[rims > 0] ** n, count + 1)[1:] for n in range(3))
    spread = np.sqrt(np.maximum(squares / np.maximum(counts, 1) - (totals / np.maximum(counts, 1)) ** 2, 0))
    level = (spread < 0.5 * pitch + 2 * noise) & (sizes < 1500)
    outside = np.concatenate([holes[0], holes[-1], holes[:, 0], holes[:, -1]])
    level[outside[outside > 0] - 1] = False
    return float(sizes[level].sum() / np.count_nonzero(~np.isnan(heights)))


def sensor_config(figures: ScanFigures) -> dict[str, Any]:
    """Config tables whose simulated scans measure like `figures`.

    Defects act on one another, and the measures see only part of each, so the settings are found by simulating and
    measuring in the same way.
    """
    preset = CAMERAS[SensorParameters().preset]
    settings = {
        "resolution": Viewpoint().distance / 1000 / preset.focal_x / figures.spacing,
        "noise_scale": figures.noise / preset.noise,
        "hole_share": 2 * figures.dropout,
        "outlier_share": figures.outliers,
    }
    for _ in range(3):
        settings = {name: _valid(name, value) for name, value in settings.items()}
        config = Config(**_tables(settings, 0), viewpoint={"distance": Viewpoint().distance})
        trials = [asdict(measure(simulate(config, 0, index).points)) for index in range(3)]
        got = {name: max(float(np.mean([trial[name] for trial in trials])), 1e-9) for name in trials[0]}
        settings["resolution"] *= got["spacing"] / figures.spacing
        for name, figure in (("noise_scale", "noise"), ("hole_share", "dropout"), ("outlier_share", "outliers")):
            settings[name] *= min(getattr(figures, figure) / got[figure], 3)
    return _tables(settings, _SPREAD)


def _valid(name: str, value: float) -> float:
    low, high = (declarations(SensorParameters) | declarations(Defects))[name].valid
    return float(f"{min(max(value, low), high):.3g}")


def _tables(settings: dict[str, float], spread: float) -> dict[str, Any]:
    defects = {
        name: [_valid(name, value * (1 + side * spread)) for side in (-1, 1)] for name, value in settings.items()
    }
    del defects["resolution"]
    return {"sensor": {"resolution": _valid("resolution", settings["resolution"])}, "defects": defects}
