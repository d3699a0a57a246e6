"""The least distance between people and robots in a labelled frame."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from motorseg.voxels import downsample

_CELL = 0.05
_LINK = 0.2
"""Cells this near to each other belong to one body."""
SPECK_CELLS = 12
"""A body of fewer cells, about a hand's size, with no more of its class near it is taken for a wrong label."""
_LIMB_CELLS, _ARM = (4, 80), 0.5
"""A piece of this size, this near to a larger body, is a part of it whose link is hidden."""


@dataclass(frozen=True)
class Separation:
    distance: float
    human_point: np.ndarray
    robot_point: np.ndarray


class Bodies:
    """The points of one class, less its specks."""

    def __init__(self, points: np.ndarray) -> None:
        firsts, self.cell_of = downsample(points, _CELL)
        self.points, self.cells = points, points[firsts]
        pairs = KDTree(self.cells).query_pairs(_LINK, output_type="ndarray")
        links = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(len(firsts), len(firsts)))
        body_of = connected_components(links, directed=False)[1]
        sizes = np.bincount(body_of)
        trunks, limbs = (sizes >= _LIMB_CELLS[1])[body_of], np.zeros(len(sizes), bool)
        near = KDTree(self.cells[trunks]).query(self.cells[~trunks])[0] <= _ARM
        limbs[body_of[~trunks][near]] = True
        own = (sizes >= SPECK_CELLS) & ~limbs
        self.solid, self.count = (own | limbs & (sizes >= _LIMB_CELLS[0]))[body_of], int(own.sum())

    def gaps_to(self, other: "Bodies") -> np.ndarray:
        """From each cell."""
        return np.where(self.solid, KDTree(other.cells[other.solid]).query(self.cells)[0], np.inf)


def separation(humans: Bodies, robots: Bodies) -> Separation | None:
    """Exact over all their points. The cells only tell which points can be the nearest."""
    if not (humans.count and robots.count):
        return None
    near = []
    for own, other in ((humans, robots), (robots, humans)):
        gaps = own.gaps_to(other)
        near.append(own.points[(gaps <= gaps.min() + 2 * math.sqrt(3) * _CELL)[own.cell_of]])
    distances, partners = KDTree(near[1]).query(near[0])
    nearest = distances.argmin()
    return Separation(float(distances[nearest]), near[0][nearest], near[1][partners[nearest]])
