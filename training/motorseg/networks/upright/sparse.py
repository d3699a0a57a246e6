"""A U-Net over occupied voxels. Its convolutions are gathers and matrix products, so they need no extension."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from motorseg.networks.network import Batch

_CPU_ROWS, _CUDA_ROWS = 1024, 1 << 17
"""Gathered at a time. A CPU keeps them in its cache."""


def _gathered(values: torch.Tensor, around: torch.Tensor) -> Iterator[torch.Tensor]:
    """Block by block, each voxel's neighbours side by side."""
    padded = functional.pad(values, (0, 0, 0, 1))
    blocks = around.split(_CPU_ROWS if values.is_cpu else _CUDA_ROWS)
    return (padded.index_select(0, block.flatten()).view(len(block), -1) for block in blocks)


class _Convolution(torch.autograd.Function):
    """Being neighbours is mutual, so the gradient is a gather too, where autograd would scatter."""

    @staticmethod
    def forward(context: Any, values: torch.Tensor, weight: torch.Tensor, around: torch.Tensor) -> torch.Tensor:
        context.save_for_backward(values, weight, around)
        own = weight.to(values.dtype)
        return torch.cat([functional.linear(block, own) for block in _gathered(values, around)])

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, None]:
        values, weight, around = context.saved_tensors
        width, taps = values.shape[1], around.shape[1]
        mirrored = weight.view(-1, taps, width).flip(1).transpose(0, 1).reshape(-1, width)
        of_values, of_mirrored, own, done = [], torch.zeros_like(mirrored), mirrored.to(values.dtype), 0
        for block in _gathered(gradients[0], around):
            of_values.append(block @ own)
            of_mirrored += block.T @ values[done : done + len(block)]
            done += len(block)
        return torch.cat(of_values), of_mirrored.view(taps, -1, width).flip(0).transpose(0, 1).flatten(1), None


class Layer(nn.Module):
    """A product and a batch norm: over each voxel's 27 neighbours if `around` is given, or else over its own row."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.kaiming_uniform_(torch.empty(outputs, inputs), a=1))
        self.norm = nn.BatchNorm1d(outputs, momentum=0.03)
        nn.init.constant_(self.norm.weight, gain)

    def forward(self, values: torch.Tensor, around: torch.Tensor | None = None) -> torch.Tensor:
        if around is None:
            return self.norm(functional.linear(values, self.weight))
        return self.norm(_Convolution.apply(values, self.weight, around))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.spread, self.mix = Layer(27 * width, width), Layer(width, width, gain=0.5)

    def forward(self, values: torch.Tensor, around: torch.Tensor) -> torch.Tensor:
        return self.mix(self.spread(values, around).relu_()).add_(values).relu_()


class SparseUNet(nn.Module):
    """From the inputs of `pyramid` to `widths[0]` features for each of the finest voxels."""

    def __init__(self, inputs: int, widths: Sequence[int], depths: Sequence[int]) -> None:
        super().__init__()
        self.first = Layer(inputs, widths[0])
        self.down = nn.ModuleList(
            nn.ModuleList(Residual(width) for _ in range(depth)) for width, depth in zip(widths, depths, strict=True)
        )
        self.merge = nn.ModuleList(Layer(8 * fine, coarse) for fine, coarse in pairwise(widths))
        self.split = nn.ModuleList(Layer(coarse, 8 * fine) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList(Residual(width) for width in widths[:-1])

    def forward(self, inputs: Batch) -> torch.Tensor:
        values, skips = self.first(inputs["voxels"]).relu_(), []
        for level, blocks in enumerate(self.down):
            around = inputs[f"around_{level}"]
            if level:
                children = values.new_zeros(8 * len(around), values.shape[1])
                children = children.index_add_(0, inputs[f"places_{level - 1}"], values)
                values = self.merge[level - 1](children.view(len(around), -1)).relu_()
            for block in blocks:  # type: ignore[attr-defined]
                values = block(values, around)
            skips.append(values)
        for level in reversed(range(len(self.up))):
            children = self.split[level](values).view(8 * len(values), -1)
            values = children.index_select(0, inputs[f"places_{level}"]).add_(skips[level]).relu_()
            values = self.up[level](values, inputs[f"around_{level}"])
        return values
