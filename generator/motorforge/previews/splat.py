"""Points become discs in a depth image, and the depth image is lit."""

import math

import numpy as np

from motorforge.jit import kernel


@kernel
def splat(spots: np.ndarray, colors: np.ndarray, radius: float, width: int, height: int) -> np.ndarray:
    """(height, width, 5): red, green, blue, depth and weight. `spots` are column, row and depth, in pixels."""
    nearest = np.full((height, width), np.inf, np.float32)
    image = np.zeros((height, width, 5), np.float32)
    # The second round blends the discs of the nearest surface, which makes its depth smooth enough to light.
    for blending in (False, True):
        for i in range(len(spots)):
            x, y, depth = spots[i, 0], spots[i, 1], spots[i, 2]
            if not (-radius < x < width + radius and -radius < y < height + radius):
                continue
            for row in range(max(0, math.ceil(y - radius)), min(height, math.floor(y + radius) + 1)):
                for column in range(max(0, math.ceil(x - radius)), min(width, math.floor(x + radius) + 1)):
                    weight = 1 - ((column - x) ** 2 + (row - y) ** 2) / radius**2
                    if weight <= 0:
                        continue
                    if not blending:
                        nearest[row, column] = min(nearest[row, column], depth)
                    elif depth < nearest[row, column] + 3 * radius:
                        for channel in range(3):
                            image[row, column, channel] += weight * colors[i, channel]
                        image[row, column, 3] += weight * depth
                        image[row, column, 4] += weight
    for row in range(height):
        for column in range(width):
            if image[row, column, 4] > 0:
                for channel in range(4):
                    image[row, column, channel] /= image[row, column, 4]
    return image


@kernel
def _rise(image: np.ndarray, row: int, column: int, depth: float) -> float:
    """How much nearer a neighbouring pixel is; 0 where it is empty."""
    inside = 0 <= row < image.shape[0] and 0 <= column < image.shape[1]
    return depth - image[row, column, 3] if inside and image[row, column, 4] > 0 else 0.0


@kernel
def shade(image: np.ndarray, background: int) -> np.ndarray:
    """Light from the upper left, and darken what lies in a hollow."""
    height, width = image.shape[:2]
    pixels = np.full((height, width, 3), background, np.uint8)
    reach = max(2, width // 200)
    for row in range(height):
        for column in range(width):
            if image[row, column, 4] == 0:
                continue
            depth = image[row, column, 3]
            right = (_rise(image, row, column + 1, depth) - _rise(image, row, column - 1, depth)) / 2
            down = (_rise(image, row + 1, column, depth) - _rise(image, row - 1, column, depth)) / 2
            facing = max(0.0, (0.4 * right + 0.5 * down + 0.77) / math.sqrt(right**2 + down**2 + 1))
            hollow = 0.0
            for rows, columns in ((reach, 0), (0, reach), (reach, reach), (reach, -reach)):
                one, other = (
                    _rise(image, row + rows, column + columns, depth),
                    _rise(image, row - rows, column - columns, depth),
                )
                hollow += min(max(one + other, 0.0) / (3 * reach), 1.0)
            light = (0.45 + 0.7 * facing) * (1 - 0.13 * hollow)
            for channel in range(3):
                pixels[row, column, channel] = min(255.0, image[row, column, channel] * light)
    return pixels
