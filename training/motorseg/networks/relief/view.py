"""Looking at points as an image."""

from dataclasses import dataclass

import numpy as np

from motorforge.jit import kernel


@dataclass(frozen=True)
class View:
    """Its spots are (column, row, height), all in pixels."""

    axes: np.ndarray
    """Rows: the image's x, its y, and the direction towards the eye. May be mirrored."""
    centre: np.ndarray
    """The point in the middle of the image at height 0."""
    pitch: float
    size: tuple[int, int]
    """Columns and rows."""

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The spots of the points that fall inside the image, and which points those are."""
        matrix = self.axes / self.pitch
        offset = np.array([*self.size, 0]) / 2 - matrix @ self.centre
        return _project(points, matrix.astype(np.float32), offset.astype(np.float32), *self.size)

    def to_spots(self, points: np.ndarray) -> np.ndarray:
        return (points - self.centre) @ self.axes.T / self.pitch + np.array([*self.size, 0]) / 2

    def to_points(self, spots: np.ndarray) -> np.ndarray:
        return (spots - np.array([*self.size, 0]) / 2) @ self.axes * self.pitch + self.centre


def turned(axes: np.ndarray, angle: float, mirrored: bool = False) -> np.ndarray:
    """Turn image axes about the line of sight by `angle` radians."""
    cosine, sine, flip = np.cos(angle), np.sin(angle), -1 if mirrored else 1
    return np.array([[cosine, sine, 0], [-sine * flip, cosine * flip, 0], [0, 0, 1]]) @ axes


def thinned(count: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """At most `most` ascending indices, one from each stretch. A fixed stride would alias with the image's rows."""
    if count <= most:
        return np.arange(count)
    return np.minimum((np.arange(most) + rng.random(most)) * (count / most), count - 1).astype(np.int64)


@kernel
def _project(
    points: np.ndarray, m: np.ndarray, offset: np.ndarray, columns: int, rows: int
) -> tuple[np.ndarray, np.ndarray]:
    spots, kept, count = np.empty((len(points), 3), np.float32), np.empty(len(points), np.int32), 0
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        u = m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + offset[0]
        v = m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + offset[1]
        if 0 <= u < columns and 0 <= v < rows:
            spots[count, 0], spots[count, 1] = u, v
            spots[count, 2] = m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + offset[2]
            kept[count] = i
            count += 1
    return spots[:count], kept[:count]
