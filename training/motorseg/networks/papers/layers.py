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
        weight, bias = self.affine()
        if shared is None:
            return self.finish(functional.linear(values, weight, bias))
        width = shared.shape[-1]
        common = functional.linear(shared, weight[:, :width], bias)
        return self.finish(functional.linear(values, weight[:, width:]) + common[:, None])

    def pooled(self, values: torch.Tensor) -> torch.Tensor:
        """The largest output along the last axis but one."""
        return self.finish_pooled(functional.linear(values, *self.affine(pooled=True)))

    def affine(self, pooled: bool = False) -> tuple[torch.Tensor, torch.Tensor | None]:
        """Weight and bias for the product that `finish` or `finish_pooled` takes. Fixed statistics are folded in."""
        norm: Any = self.norm
        if norm.training:
            return (self._signs()[:, None] * self.linear.weight if pooled else self.linear.weight), None
        scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
        return scale[:, None] * self.linear.weight, norm.bias - scale * norm.running_mean

    def finish(self, products: torch.Tensor) -> torch.Tensor:
        rows = products.flatten(0, -2)
        return self._activate(self.norm(rows) if self.norm.training else rows).view_as(products)

    def finish_pooled(self, products: torch.Tensor) -> torch.Tensor:
        """With the norm's signs in the weights, norm and activation keep the order: they need only see the maxima."""
        norm: Any = self.norm
        if not norm.training:
            return self._activate(largest(products).clone())
        best, mean, variance = _LargestAndMoments.apply(products)
        count, signs = products[..., 0].numel(), self._signs()
        with torch.no_grad():
            norm.running_mean.lerp_(signs * mean, norm.momentum)
            norm.running_var.lerp_(variance * count / max(count - 1, 1), norm.momentum)
            norm.num_batches_tracked += 1
        scale = signs * norm.weight * (variance + norm.eps).rsqrt()
        return self._activate(torch.addcmul(norm.bias, best - mean, scale).to(products.dtype))

    def _signs(self) -> torch.Tensor:
        return torch.ones_like(self.norm.weight).copysign(self.norm.weight.detach())

    def _activate(self, values: torch.Tensor) -> torch.Tensor:
        return values if self.slope == NO_ACTIVATION else functional.leaky_relu_(values, self.slope)


def chain(*widths: int, slope: float = LEAKY) -> nn.Sequential:
    return nn.Sequential(*(Dense(inputs, outputs, slope) for inputs, outputs in pairwise(widths)))


def largest(values: torch.Tensor) -> torch.Tensor:
    """The maximum along the last axis but one."""
    return _pool(values)[0] if values.requires_grad else values.amax(-2)


def _pool(values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """As `max(-2)`, which is many times slower at finding the places."""
    *outer, count, width = values.shape
    image = values.reshape(-1, 1, count, width).permute(0, 3, 1, 2)
    best, places = functional.max_pool2d(image, (1, count), return_indices=True)
    return best.reshape(*outer, width), places.reshape(*outer, 1, width)


class _LargestAndMoments(torch.autograd.Function):
    """Maxima, and each channel's mean and variance over everything. Together their gradient takes one pass."""

    @staticmethod
    def forward(context: Any, values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        best, places = _pool(values)
        # Given buffers to update, it returns their precision and not that of bfloat16.
        buffers = values.new_zeros((2, values.shape[-1]), dtype=torch.promote_types(values.dtype, torch.float32))
        mean, variance = torch.batch_norm_update_stats(values.flatten(0, -2), buffers[0], buffers[1], 0.0)
        context.save_for_backward(values, places.int(), mean)
        return best, mean, variance

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> torch.Tensor:
        (values, places, mean), (of_best, of_mean, of_variance) = context.saved_tensors, gradients
        count = values[..., 0].numel()
        slope = (2 * of_variance / count).to(values.dtype)
        spread = torch.addcmul((of_mean / count - slope * mean).to(values.dtype), values, slope)
        # Scattering would copy all of a bfloat16 tensor to float32 and back.
        group, width = values.shape[-2:]
        firsts = torch.arange(0, count, group, device=values.device)[:, None]
        flat = (firsts + places.view(-1, width)) * width + torch.arange(width, device=values.device)
        return spread.put_(flat, of_best, accumulate=True)


class Dropout(nn.Dropout):
    """Draws a byte for each value, eight at a time. On a CPU torch's own draws take as long as a whole layer."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not self.training or not self.p:
            return input
        words = torch.empty(input.numel() // 8 + 1, dtype=torch.int64, device=input.device).random_(-(2**63), None)
        dropped = round(256 * self.p)
        kept = words.view(torch.uint8)[: input.numel()].view(input.shape) >= dropped
        return input * (kept.to(input.dtype) * (256 / (256 - dropped)))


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
