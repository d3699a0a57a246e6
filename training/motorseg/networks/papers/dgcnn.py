"""DGCNN (Wang et al., 2019), with the motor paper's spatial transformer and patch attention."""

import torch
from torch import nn
from torch.nn import functional

from motorseg.networks.papers.layers import Dense, Dropout, Features, SpatialTransformer
from motorseg.networks.papers.neighbours import nearest, take
from motorseg.networks.papers.patches import PATCH_WIDTH, PatchAttention

LOCAL_WIDTH, WHOLE_WIDTH = 192, 1024


class EdgeConv(nn.Module):
    """One or two layers on (neighbour - point, point), and the maximum over a point's neighbours."""

    def __init__(self, inputs: int, k: int, layers: int) -> None:
        super().__init__()
        self.k, self.first, self.second = k, Dense(2 * inputs, 64), Dense(64, 64) if layers == 2 else None

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        rows = nearest(values, self.k)
        if self.second is None:
            return self.first.finish_pooled(self._first_product(values, rows))
        return self.second.pooled(self.first.finish(self._first_product(values, rows)))

    def _first_product(self, values: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        weight, bias = self.first.affine(pooled=self.second is None)
        if values.shape[-1] == 3:
            # Edges of coordinates are narrow, and their offsets must be taken before anything rounds to bfloat16.
            centres = values[:, :, None].expand(*rows.shape, 3)
            return functional.linear(torch.cat([take(values, rows) - centres, centres], dim=-1), weight, bias)
        # A (neighbour - point) + B point = A neighbour + (B - A) point: two products a point, and none an edge.
        of_offset, of_point = weight.chunk(2, dim=1)
        own = functional.linear(values, of_point - of_offset, bias)
        return take(functional.linear(values, of_offset), rows) + own[:, :, None]


class GraphStream(nn.Module):
    """Three EdgeConvs, each with neighbours found anew in its own input."""

    def __init__(self, k: int) -> None:
        super().__init__()
        self.edges = nn.ModuleList([EdgeConv(3, k, 2), EdgeConv(64, k, 2), EdgeConv(64, k, 1)])
        self.widen = Dense(LOCAL_WIDTH, WHOLE_WIDTH)

    def forward(self, points: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The features of each point, and of each cloud."""
        levels = [points]
        for layer in self.edges:
            levels.append(layer(levels[-1]))
        local = torch.cat(levels[1:], dim=-1)
        return local, self.widen.pooled(local)


class DGCNN(nn.Module):
    def __init__(self, k: int = 20, stn: bool = False, kernels: int = 0) -> None:
        """`kernels` is the number of patches to attend to."""
        super().__init__()
        self.stn = SpatialTransformer() if stn else None
        self.graph = GraphStream(k)
        self.patches = PatchAttention(kernels, LOCAL_WIDTH) if kernels else None
        self.mix = Dense(WHOLE_WIDTH + LOCAL_WIDTH + PATCH_WIDTH * bool(kernels), 512)
        self.last, self.dropout = Dense(512, 256), Dropout(0.5)

    def forward(self, points: torch.Tensor) -> Features:
        rotation = scores = None
        if self.stn:
            points, rotation = self.stn(points)
        local, whole = self.graph(points)
        if self.patches:
            attended, scores = self.patches(points, local)
            local = torch.cat([local, attended], dim=-1)
        return Features(self.dropout(self.last(self.mix(local, whole))), rotation, scores)
