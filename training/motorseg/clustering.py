"""The motor paper's post-processing: screws from any model's labels, by DBSCAN. Lengths are in metres."""

import numpy as np
from scipy.spatial import KDTree

from motorforge.scans.classes import ClassSet
from motorseg.networks.network import Detection

SCREW_EPS, SCREW_POINTS = 0.0025, 50
NORMAL_EPS, NORMAL_POINTS, NORMAL_NEIGHBOURS = 0.02, 100, 20
_MOST_SCREW_POINTS, _MOST_NORMALS = 20_000, 12_000
"""DBSCAN holds every pair of neighbours. Beyond these counts points are skipped, and fewer then make a cluster."""
_HEAD_REACH, _SEAT_REACH = 0.007, 0.009
NEEDED_CLASSES = ("screw", "cover", "pole_pot", "gear_container")


def can_cluster(classes: ClassSet) -> bool:
    return set(NEEDED_CLASSES) <= set(classes.names)


def clustered_screws(
    points: np.ndarray, labels: np.ndarray, classes: ClassSet, to_top: bool = True
) -> tuple[Detection, ...]:
    """A screw for each cluster of screw points, in any frame. One whose axis the labels do not show is left out.

    The paper's position is the cluster's centre, which lies inside the head. `to_top` moves it up the axis to the top.
    """
    screw, cover, pot, container = (points[labels == classes.id_of(name)].astype(float) for name in NEEDED_CLASSES)
    heads = [screw[rows] for rows in _clusters(screw, SCREW_EPS, SCREW_POINTS, _MOST_SCREW_POINTS)]
    if not heads:
        return ()
    axes = {"cover": cover_axis(cover, container), "side": _shaft_axis(pot, container)}
    trees = [KDTree(part, balanced_tree=False) for part in (cover, np.concatenate([pot, container]))]
    found = []
    for head in heads:
        centre = head.mean(axis=0)
        # Which screw is lowest depends on the frame; what it sits on does not.
        seats = [tree.query_ball_point(centre, _SEAT_REACH, return_length=True) for tree in trees]
        kind = "cover" if seats[0] > seats[1] else "side"
        if (axis := axes[kind]) is not None and any(seats):
            lift = np.quantile((head - centre) @ axis, 0.9) if to_top else 0
            found.append(Detection(kind, centre + lift * axis, axis, _confidence(head - centre)))
    return tuple(found)


def cover_axis(cover: np.ndarray, container: np.ndarray) -> np.ndarray | None:
    """The mean of the largest cluster of the cover's normals, pointing away from the gear container that it closes."""
    if len(cover) < NORMAL_POINTS or len(container) < NORMAL_POINTS:
        return None
    normals, skipped = _normals(cover)
    main = np.linalg.eigh(normals.T @ normals)[1][:, 2]
    normals *= np.where(normals @ main < 0, -1, 1)[:, None]
    # The paper's radius suits its camera. A noisier one, or a smaller cover, leaves no normals that close together.
    tries = (_clusters(normals, NORMAL_EPS * wider, NORMAL_POINTS / skipped, len(normals)) for wider in (1, 2, 4, 8))
    if not (clusters := next(filter(None, tries), None)):
        return None
    # Only the container under the cover's rim tells: elsewhere its collar may stand higher than the cover.
    container = container[:: len(container) // 2000 + 1]
    distances, nearest = KDTree(cover[::skipped], balanced_tree=False).query(container)
    near = distances <= max(_SEAT_REACH, np.quantile(distances, 0.1))
    rises = cover[::skipped][nearest[near]] - container[near]
    axis = normals[max(clusters, key=len)].mean(axis=0)
    return axis / np.copysign(np.linalg.norm(axis), np.mean(rises @ axis))


def _shaft_axis(pot: np.ndarray, container: np.ndarray) -> np.ndarray | None:
    """Side screws lie along the shaft, with their heads towards the pot. No normal of its wall points that way."""
    if len(pot) < NORMAL_POINTS or not len(container):
        return None
    normals, _ = _normals(pot)
    axis = pot.mean(axis=0) - container.mean(axis=0)
    for limit in (0.7, 0.4, 0.2):
        wall = normals[np.abs(normals @ axis) < limit * np.linalg.norm(axis)]
        # Flat faces leave one direction open. There the last estimate decides.
        axis = np.linalg.solve(wall.T @ wall + (0.01 * len(wall) + 1e-9) * np.eye(3), axis)
    return _pointing(axis, container, pot) if axis.any() else None


def _pointing(axis: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    return axis / np.copysign(np.linalg.norm(axis), np.median(end @ axis) - np.median(start @ axis))


def _normals(points: np.ndarray) -> tuple[np.ndarray, int]:
    """The normals, up to their signs, of one in n points; and n."""
    step = len(points) // _MOST_NORMALS + 1
    patches = points[KDTree(points, balanced_tree=False).query(points[::step], NORMAL_NEIGHBOURS)[1]]
    patches -= patches.mean(axis=1, keepdims=True)
    return np.linalg.eigh(patches.transpose(0, 2, 1) @ patches)[1][:, :, 0], step


def _clusters(values: np.ndarray, eps: float, fewest: float, most: int) -> list[np.ndarray]:
    if len(values) < fewest:
        return []
    from sklearn.cluster import DBSCAN  # It takes a second to import, and the default network does without it.

    step = len(values) // (most + 1) + 1
    ids = DBSCAN(eps=eps, min_samples=max(round(fewest / step), 3)).fit_predict(values[::step])
    return [step * np.flatnonzero(ids == cluster) for cluster in range(ids.max() + 1)]


def _confidence(offsets: np.ndarray) -> float:
    """Lower for a cluster that barely counts as one, or that spreads further than a head does."""
    compact = np.mean(np.linalg.norm(offsets, axis=1) < _HEAD_REACH)
    return float(compact**4 * min(len(offsets) / (2 * SCREW_POINTS), 1))
