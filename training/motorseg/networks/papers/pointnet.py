"""PointNet for segmentation (Qi et al., 2017), with its input and feature transforms."""

import torch
from torch import nn

from motorseg.networks.papers.layers import RELU, Dense, Features, SpatialTransformer, chain


class PointNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.input_transform, self.first = SpatialTransformer(), chain(3, 64, 64, slope=RELU)
        self.feature_transform, self.second = SpatialTransformer(64), chain(64, 64, 128, slope=RELU)
        self.widen, self.mix = Dense(128, 1024, RELU), Dense(1024 + 64, 512, RELU)
        self.narrow, self.last = Dense(512, 256, RELU), Dense(256, 128, RELU)

    def forward(self, points: torch.Tensor) -> Features:
        local, matrix = self.feature_transform(self.first(self.input_transform(points)[0]))
        whole = self.widen.pooled(self.second(local))
        return Features(self.last(self.narrow(self.mix(local, whole))), feature_transform=matrix)
