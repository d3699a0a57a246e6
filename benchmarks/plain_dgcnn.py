"""DGCNN for segmentation (Wang et al., 2019) as it is usually written in torch: the peer that benchmarks time.

It builds every edge's features, and repeats the global feature for every point. Tests hold our DGCNN equal to it.
"""

import torch
from torch import nn


def edge_features(features: torch.Tensor, k: int) -> torch.Tensor:
    """From (B, C, N) to (B, 2C, N, k): each neighbour less the point, then the point. A point is its own neighbour."""
    squares = (features**2).sum(dim=1, keepdim=True)
    nearness = 2 * features.transpose(1, 2) @ features - squares - squares.transpose(1, 2)
    nearest = nearness.topk(k, dim=-1).indices
    clouds, width, count = features.shape
    rows = features.transpose(1, 2).contiguous()
    offsets = torch.arange(clouds, device=features.device).view(-1, 1, 1) * count
    neighbours = rows.view(-1, width)[(nearest + offsets).view(-1)].view(clouds, count, k, width)
    centres = rows.unsqueeze(2).repeat(1, 1, k, 1)
    return torch.cat([neighbours - centres, centres], dim=3).permute(0, 3, 1, 2).contiguous()


def _edge_layer(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs), nn.LeakyReLU(0.2))


def _point_layer(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv1d(inputs, outputs, 1, bias=False), nn.BatchNorm1d(outputs), nn.LeakyReLU(0.2))


class PlainDGCNN(nn.Module):
    def __init__(self, classes: int, k: int = 20) -> None:
        super().__init__()
        self.k = k
        self.edges = nn.ModuleList(
            [
                nn.Sequential(_edge_layer(6, 64), _edge_layer(64, 64)),
                nn.Sequential(_edge_layer(128, 64), _edge_layer(64, 64)),
                nn.Sequential(_edge_layer(128, 64)),
            ]
        )
        self.widen = _point_layer(192, 1024)
        self.head = nn.Sequential(
            _point_layer(1216, 512), _point_layer(512, 256), nn.Dropout(0.5), nn.Conv1d(256, classes, 1, bias=False)
        )

    def forward(self, points: torch.Tensor) -> torch.Tensor:
        """From (B, 3, N) points to (B, classes, N) logits."""
        features, levels = points, []
        for layers in self.edges:
            features = layers(edge_features(features, self.k)).max(dim=-1).values
            levels.append(features)
        local = torch.cat(levels, dim=1)
        whole = self.widen(local).max(dim=-1, keepdim=True).values
        return self.head(torch.cat([whole.repeat(1, 1, points.shape[2]), local], dim=1))
