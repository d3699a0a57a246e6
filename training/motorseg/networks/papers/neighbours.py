"""Nearest neighbours in any number of dimensions, without holding all distances at once."""

import numpy as np
import torch
from scipy.spatial import KDTree

from motorforge.jit import kernel

_CPU_BLOCK, _CUDA_BLOCK = 1 << 18, 1 << 26
"""Distances at a time. On a CPU they stay in the cache."""
_TREE_FROM = 3000
_LANES = 64


@torch.no_grad()
def nearest(points: torch.Tensor, k: int, queries: torch.Tensor | None = None) -> torch.Tensor:
    """For (B, Q, C) queries, by default the points themselves, their k nearest of (B, N, C) points, in no order.

    The result is (B, Q, k) rows of `points.flatten(0, 1)`.
    """
    count = points.shape[1]
    with torch.autocast(points.device.type, enabled=False):
        pairs = zip(points, points if queries is None else queries, strict=True)
        return torch.stack([_in_cloud(own, asked, min(k, count)) + n * count for n, (own, asked) in enumerate(pairs)])


def take(values: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    """(B, N, C) values at the rows that `nearest` gave."""
    return values.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, rows.shape)


def _in_cloud(points: torch.Tensor, queries: torch.Tensor, k: int) -> torch.Tensor:
    on_cpu = points.device.type == "cpu"
    if on_cpu and points.shape[1] == 3 and len(points) >= _TREE_FROM:
        tree = KDTree(points.float().nan_to_num().numpy(), balanced_tree=False)
        return torch.from_numpy(tree.query(queries.float().nan_to_num().numpy(), k)[1]).view(-1, k)
    left, right = _factors(queries, points)
    step = max((_CPU_BLOCK if on_cpu else _CUDA_BLOCK) // len(points), 128)
    blocks = (block @ right for block in left.split(step))
    if not on_cpu or k > _LANES // 2 or len(points) < 2 * _LANES:
        return torch.cat([block.topk(k, largest=False, sorted=False).indices for block in blocks])
    # Floats that are not negative sort as their bits do, and numpy has no bfloat16.
    bits = {2: torch.int16, 4: torch.int32, 8: torch.int64}[left.element_size()]
    return torch.cat([torch.from_numpy(_smallest(block.view(bits).numpy(), k)) for block in blocks])


def _factors(queries: torch.Tensor, points: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Two matrices whose product is the squared distances.

    A product of bfloat16 is summed in float32 and rounded once. With the squared lengths inside it, in three pieces
    each, it is the distance that is rounded, and not the large terms that cancel.
    """

    def squared_length(rows: torch.Tensor) -> torch.Tensor:
        rest, pieces = rows.to(torch.promote_types(rows.dtype, torch.float32)).square().sum(1), []
        for _ in range(3 if rows.element_size() == 2 else 1):
            pieces.append(rest.to(rows.dtype))
            rest = rest - pieces[-1]
        return torch.stack(pieces, dim=1)

    own, asked = squared_length(points), squared_length(queries)
    right = torch.cat([points, own, torch.ones_like(own)], dim=1)
    return torch.cat([-2 * queries, torch.ones_like(asked), asked], dim=1), right.T.contiguous()


@kernel
def _smallest(values: np.ndarray, k: int) -> np.ndarray:
    """The columns of each row's k smallest values, several times faster than `topk`.

    A row is dealt into lanes. The k-th smallest of the lanes' minima bounds the answer, so few values need ranking.
    """
    rows, count = values.shape
    chosen, minima = np.empty((rows, k), np.int64), np.empty(_LANES, values.dtype)
    columns, candidates = np.empty(count + 1, np.int64), np.empty(count + 1, values.dtype)
    ranks = np.empty(4 * _LANES, np.int16)
    for i in range(rows):
        row = values[i]
        for lane in range(_LANES):
            minima[lane] = row[lane]
        for start in range(_LANES, count, _LANES):
            part = row[start : start + _LANES]
            for lane in range(len(part)):
                minima[lane] = min(minima[lane], part[lane])
        bound, found = _kth(minima, _LANES, k, ranks), 0
        for lane in range(_LANES):
            if minima[lane] <= bound:
                for column in range(lane, count, _LANES):
                    value = row[np.uint64(column)]
                    columns[np.uint64(found)], candidates[np.uint64(found)] = column, value
                    found += value <= bound
        bound, taken = _kth(candidates, found, k, ranks), 0
        for place in range(found):
            if candidates[place] < bound:
                chosen[i, taken] = columns[place]
                taken += 1
        for place in range(found):
            if candidates[place] == bound and taken < k:
                chosen[i, taken] = columns[place]
                taken += 1
    return chosen


@kernel
def _kth(values: np.ndarray, count: int, k: int, ranks: np.ndarray) -> int:
    """The k-th smallest of the first `count` values: the largest that has fewer than k below it."""
    if count > len(ranks):
        return np.sort(values[:count])[k - 1]
    ranks[:count] = 0
    for i in range(count):
        value = values[i]
        for j in range(count):
            ranks[j] += np.int16(value < values[j])
    best = values[:count].min()
    for i in range(count):
        best = max(best, values[i] if ranks[i] < k else best)
    return best
