"""How far a jaw can close before it touches."""

import numpy as np

from motorforge.jit import kernel


@kernel
def extent(triangles: np.ndarray, axis: int, low: np.ndarray, high: np.ndarray) -> tuple[float, float]:
    """The least and greatest coordinate on `axis` of the parts of (N, 3, 3) `triangles` inside a box.

    Gives (inf, -inf) if there are none.
    """
    least, greatest = np.inf, -np.inf
    corners, clipped = np.empty((10, 3)), np.empty((10, 3))
    for t in range(len(triangles)):
        outside = False
        for k in range(3):
            a, b, c = triangles[t, 0, k], triangles[t, 1, k], triangles[t, 2, k]
            outside |= max(a, b, c) < low[k] or min(a, b, c) > high[k]
        if outside:
            continue
        for corner in range(3):
            for k in range(3):
                corners[corner, k] = triangles[t, corner, k]
        count = 3
        for face in range(6):
            k, kept = face // 2, 0
            sign, limit = (1.0, low[k]) if face % 2 else (-1.0, high[k])
            for corner in range(count):
                following = (corner + 1) % count
                here, there = sign * (corners[corner, k] - limit), sign * (corners[following, k] - limit)
                for crossing in (False, True):
                    if (here >= 0) != (there >= 0) if crossing else here >= 0:
                        share = here / (here - there) if crossing else 0.0
                        for j in range(3):
                            clipped[kept, j] = corners[corner, j] + share * (corners[following, j] - corners[corner, j])
                        kept += 1
            corners, clipped, count = clipped, corners, kept
        for corner in range(count):
            least, greatest = min(least, corners[corner, axis]), max(greatest, corners[corner, axis])
    return least, greatest
