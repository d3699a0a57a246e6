"""RandLA-Net (Hu et al., 2020)."""

import torch
from torch import nn
from torch.nn import functional

from motorseg.networks.papers.layers import LEAKY, NO_ACTIVATION, Dense, Dropout, Features, largest
from motorseg.networks.papers.neighbours import nearest, take

_DECIMATION = 4


class AttentivePooling(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.score, self.out = nn.Linear(inputs, inputs, bias=False), Dense(inputs, outputs)

    def forward(self, neighbours: torch.Tensor) -> torch.Tensor:
        return self.out((self.score(neighbours).softmax(-2) * neighbours).sum(-2))


class DilatedResidualBlock(nn.Module):
    """Two rounds of local spatial encoding and attentive pooling. It gives twice `width` features."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        half = width // 2
        self.narrow, self.shortcut = Dense(inputs, half), Dense(inputs, 2 * width, NO_ACTIVATION)
        self.encodings = nn.ModuleList([Dense(10, half), Dense(half, half)])
        self.poolings = nn.ModuleList([AttentivePooling(width, half), AttentivePooling(width, width)])
        self.widen = Dense(width, 2 * width, NO_ACTIVATION)

    def forward(self, points: torch.Tensor, values: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        around = take(points, rows)
        centres = points[:, :, None].expand_as(around)
        offsets = centres - around
        places = torch.cat([centres, around, offsets, offsets.norm(dim=-1, keepdim=True)], dim=-1)
        features = self.narrow(values)
        for encode, pool in zip(self.encodings, self.poolings, strict=True):
            places = encode(places)
            features = pool(torch.cat([take(features, rows), places], dim=-1))
        return functional.leaky_relu(self.widen(features) + self.shortcut(values), LEAKY)


class RandLANet(nn.Module):
    """Points come in random order, so the first quarter of a level is a random sample of it."""

    def __init__(self, k: int) -> None:
        super().__init__()
        self.k, self.first = k, Dense(3, 8)
        self.down = nn.ModuleList(DilatedResidualBlock(*w) for w in ((8, 16), (32, 64), (128, 128), (256, 256)))
        self.middle = Dense(512, 512)
        self.up = nn.ModuleList(Dense(*w) for w in ((512 + 256, 256), (256 + 128, 128), (128 + 32, 32), (32 + 32, 32)))
        self.wide, self.last, self.dropout = Dense(32, 64), Dense(64, 32), Dropout(0.5)

    def forward(self, points: torch.Tensor) -> Features:
        values, skips = self.first(points), []
        for level, block in enumerate(self.down):
            rows = nearest(points, self.k)
            encoded = block(points, values, rows)
            kept = points[:, : max(points.shape[1] // _DECIMATION, 2)]
            skips.append((values if level else encoded, nearest(kept, 1, points)[..., 0]))
            points, values = kept, largest(take(encoded, rows[:, : kept.shape[1]]))
        values = self.middle(values)
        for layer, (skip, coarser) in zip(self.up, reversed(skips), strict=True):
            values = layer(torch.cat([take(values, coarser), skip], dim=-1))
        return Features(self.dropout(self.last(self.wide(values))))
