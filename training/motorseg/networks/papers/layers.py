"""Layers that the papers' networks share."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from torch import nn
from torch.nn import functional

LEAKY, RELU, NO_ACTIVATION = 0.2, 0.0, 1.0
"""Slopes below zero."""


@dataclass(frozen=True)
class Features:
    points: torch.Tensor
    """(B, N, width), which one linear layer turns into classes."""
    rotation: torch.Tensor | None = None
    """(B, 3, 3) from the spatial transformer."""
    kernel_scores: torch.Tensor | None = None
    """(B, kernels, N) from the patch module."""
    feature_transform: torch.Tensor | None = None
    """(B, C, C) from PointNet, which is kept near to a rotation."""


class Dense(nn.Module):
    """A linear layer, batch norm and a leaky ReLU, over the last axis."""

    def __init__(self, inputs: int, outputs: int, slope: float = LEAKY) -> None:
        super().__init__()
        self.linear, self.norm, self.slope = nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), slope

    def forward(self, values: torch.Tensor, shared: torch.Tensor | None = None) -> torch.Tensor:
        """`shared` is (B, C): the first inputs, which a cloud's points have in common. It is multiplied only once."""
        return self.activate(self.normed(values, shared))

    def pooled(self, values: torch.Tensor) -> torch.Tensor:
        """The largest output along the last axis but one. The activation keeps the order, so it can come last."""
        return self.activate(largest(self.normed(values)))

    def normed(self, values: torch.Tensor, shared: torch.Tensor | None = None) -> torch.Tensor:
        weight, bias = self.affine()
        if shared is None:
            return self.by_batch(functional.linear(values, weight, bias))
        width = shared.shape[-1]
        common = functional.linear(shared, weight[:, :width], bias)
        return self.by_batch(functional.linear(values, weight[:, width:]).add_(common[:, None]))

    def affine(self) -> tuple[torch.Tensor, torch.Tensor | None]:
        """Weight and bias. A norm whose statistics are fixed is folded into them."""
        norm: Any = self.norm
        if norm.training:
            return self.linear.weight, None
        scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
        return scale[:, None] * self.linear.weight, norm.bias - scale * norm.running_mean

    def by_batch(self, values: torch.Tensor) -> torch.Tensor:
        """The norm, unless `affine` holds it."""
        return self.norm(values.flatten(0, -2)).view_as(values) if self.norm.training else values

    def activate(self, values: torch.Tensor) -> torch.Tensor:
        return values if self.slope == NO_ACTIVATION else functional.leaky_relu_(values, self.slope)


def chain(*widths: int, slope: float = LEAKY) -> nn.Sequential:
    return nn.Sequential(*(Dense(inputs, outputs, slope) for inputs, outputs in pairwise(widths)))


def largest(values: torch.Tensor) -> torch.Tensor:
    """The maximum along the last axis but one."""
    return _Largest.apply(values) if values.requires_grad else values.amax(-2)


class _Largest(torch.autograd.Function):
    """Pooling finds the places many times faster than `max` does, and only they are kept for the way back."""

    @staticmethod
    def forward(context: Any, values: torch.Tensor) -> torch.Tensor:
        *outer, count, width = context.shape = values.shape
        image = values.reshape(-1, 1, count, width).permute(0, 3, 1, 2)
        best, places = functional.max_pool2d(image, (1, count), return_indices=True)
        context.save_for_backward(places.reshape(*outer, 1, width).int())
        return best.reshape(*outer, width).clone()

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> torch.Tensor:  # type: ignore[override]
        return gradient.new_zeros(context.shape).scatter_(-2, context.saved_tensors[0].long(), gradient.unsqueeze(-2))


class SpatialTransformer(nn.Module):
    """PointNet's STN: a matrix for each cloud, which starts as the identity. Points are multiplied from the left."""

    def __init__(self, width: int = 3) -> None:
        super().__init__()
        self.points, self.widen = chain(width, 64, 128, slope=RELU), Dense(128, 1024, RELU)
        # A batch norm would have one value a cloud to go by, which fails in small batches.
        self.cloud = nn.Sequential(
            nn.Linear(1024, 512), nn.LayerNorm(512), nn.ReLU(), nn.Linear(512, 256), nn.LayerNorm(256), nn.ReLU()
        )
        self.change = nn.Linear(256, width * width)
        nn.init.zeros_(self.change.weight)
        nn.init.zeros_(self.change.bias)

    def forward(self, values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The transformed values, and the matrix."""
        width = values.shape[-1]
        change = self.change(self.cloud(self.widen.pooled(self.points(values)))).view(-1, width, width)
        with torch.autocast(values.device.type, enabled=False):  # bfloat16 would move points by half a millimetre.
            matrix = change + torch.eye(width, device=values.device)
            return values.to(matrix.dtype) @ matrix, matrix
