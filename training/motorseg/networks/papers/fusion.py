"""The workcell paper's FUSION, and its residual stream as a network of its own."""

from itertools import pairwise

import torch
from torch import nn

from motorseg.networks.papers.dgcnn import LOCAL_WIDTH, WHOLE_WIDTH, GraphStream
from motorseg.networks.papers.layers import NO_ACTIVATION, RELU, Dense, Dropout, Features, chain

_DROPOUT = 0.35


class ResidualBlock(nn.Module):
    """Two layers beside a shortcut, which is projected to their width."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.layers, self.shortcut = chain(inputs, outputs, outputs, slope=RELU), Dense(inputs, outputs, NO_ACTIVATION)

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return self.layers(values) + self.shortcut(values)


def _residual_stream() -> nn.Sequential:
    blocks = (ResidualBlock(inputs, outputs) for inputs, outputs in pairwise((3, 64, 128, 256, 512)))
    return nn.Sequential(*blocks, *chain(512, 256, 1024, 512, slope=RELU))


class CNNResidual(nn.Module):
    """It sees each point alone, so all it can learn is where things stand."""

    def __init__(self) -> None:
        super().__init__()
        self.stream, self.dropout = _residual_stream(), Dropout(_DROPOUT)

    @property
    def last(self) -> nn.Module:
        return self.stream[-1]

    def forward(self, points: torch.Tensor) -> Features:
        return Features(self.dropout(self.stream(points)))


class Fusion(nn.Module):
    def __init__(self, k: int) -> None:
        super().__init__()
        self.graph, self.mix = GraphStream(k), Dense(WHOLE_WIDTH + LOCAL_WIDTH, 512)
        self.stream = _residual_stream()
        self.last, self.dropout = Dense(1024, 512), Dropout(_DROPOUT)

    def forward(self, points: torch.Tensor) -> Features:
        both = torch.cat([self.mix(*self.graph(points)), self.stream(points)], dim=-1)
        return Features(self.dropout(self.last(both)))
