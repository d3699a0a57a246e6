"""The switches that all of the papers' networks have."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat

from motorforge.scans.scan import Scan
from motorseg.networks.network import NetworkConfig
from motorseg.networks.papers.clouds import cube_root_weights
from motorseg.networks.papers.cuboid import Cuboid

_BY_PAPER: dict[str, dict[str, Any]] = {
    "motor": {"points": 2048, "k": 20, "max_tilt": 15, "flips": False, "scaling": False, "thinning": False},
    "workcell": {"points": 11_000, "k": 10, "max_tilt": 0, "crop": False, "random_cuboid": False},
}


class Settings(NetworkConfig):
    """What a recipe leaves unset follows `paper`."""

    paper: Literal["motor", "workcell"] = "motor"
    """By default `workcell` where there is a class `human`. The motor paper labels every point, one sub-cloud after
    another; the workcell paper labels one, and we give the other points their nearest one's label."""
    points: int = Field(default=2048, ge=64, le=200_000)
    """Of a sub-cloud."""
    k: int = Field(default=20, ge=1, le=64)
    crop: bool = True
    cuboid: Cuboid | None = None
    """By default it is fitted to the scans. Fine-tuning fits it again."""
    random_cuboid: bool = True
    rotation: bool = True
    max_turn: float = Field(default=180, ge=0, le=180)
    """Degrees about z."""
    max_tilt: float = Field(default=15, ge=0, le=180)
    """Degrees about x and about y."""
    jitter: bool = True
    jitter_sigma: float = Field(default=0.002, ge=0, le=1)
    """In radii of the sub-cloud."""
    flips: bool = True
    scaling: bool = True
    thinning: bool = True
    """Of static things 10:1, and of robots, people and AGVs 2:1."""
    focused_sampling: bool = False
    weighted_loss: bool = False
    class_weights: dict[str, PositiveFloat] = Field(default={})
    """For the weighted loss. By default they come from the scans, and fine-tuning counts again."""

    def fitted(self, scans: Sequence[Scan]) -> Self:
        given = {name: getattr(self, name) for name in self.model_fields_set}
        paper = given.get("paper", "workcell" if "human" in scans[0].classes.names else "motor")
        settings = self.model_copy(update={"paper": paper} | _BY_PAPER[paper] | given)
        if settings.crop and not settings.cuboid:
            settings = settings.model_copy(update={"cuboid": Cuboid.around(scans)})
        if settings.weighted_loss and not settings.class_weights:
            settings = settings.model_copy(update={"class_weights": settings._weights(scans)})
        return settings

    def refitted(self, scans: Sequence[Scan]) -> Self:
        return self.model_copy(update={"cuboid": None, "class_weights": {}}).fitted(scans)

    def samples_in(self, scan: Scan) -> int:
        return max(len(self.rows(scan.points)) // self.points, 1) if self.paper == "motor" else 1

    def rows(self, points: np.ndarray, rng: np.random.Generator | None = None) -> np.ndarray:
        """Of the points that the crop leaves. Training gives an `rng`, for a cuboid of random size."""
        if not self.crop or not self.cuboid:
            return np.arange(len(points))
        return (self.cuboid.jittered(rng) if rng and self.random_cuboid else self.cuboid).rows(points)

    def _weights(self, scans: Sequence[Scan]) -> dict[str, float]:
        counts = Counter[str]()
        for scan in scans:
            own = np.bincount(scan.labels[self.rows(scan.points)] + 1)[1:]
            counts += Counter(dict(zip(scan.classes.names, own.tolist(), strict=False)))
        return dict(zip(counts, cube_root_weights(np.array(list(counts.values()))).tolist(), strict=True))
