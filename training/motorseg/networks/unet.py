"""A small image U-Net. Dense convolutions keep a CPU's vector units busy where neighbour gathers leave them idle."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import nn
from torch.nn import functional


class Conv(nn.Module):
    """Convolution and batch norm. The weight is a matrix, which Muon needs and which views as channels-last."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1, gain: float = 1.0) -> None:
        super().__init__()
        self.size, self.stride = size, stride
        self.weight = nn.Parameter(nn.init.kaiming_uniform_(torch.empty(outputs, size * size * inputs), a=1))
        self.norm = nn.BatchNorm2d(outputs, momentum=0.03)
        nn.init.constant_(self.norm.weight, gain)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        weight: torch.Tensor = self.weight
        bias, norm = None, self.norm
        if not norm.training:
            # Folding the norm into the weights saves a pass over the image.
            assert norm.running_var is not None and norm.running_mean is not None
            scale = norm.weight * torch.rsqrt(norm.running_var + norm.eps)
            weight, bias = weight * scale[:, None], norm.bias - norm.running_mean * scale
        kernel = weight.view(len(weight), self.size, self.size, -1).permute(0, 3, 1, 2)
        image = functional.conv2d(image, kernel, bias, self.stride, (self.size - 1) // 2)
        return norm(image) if norm.training else image


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = Conv(width, width), Conv(width, width, gain=0.3)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        return self.second(self.first(image).relu_()).add_(image).relu_()


def encoder(inputs: int, widths: Sequence[int]) -> list[nn.Module]:
    """Stages that each halve the image."""
    sizes = [4] + [3] * (len(widths) - 1)
    return [
        nn.Sequential(Conv(before, width, size, stride=2), nn.ReLU(inplace=True), Residual(width))
        for (before, width), size in zip(pairwise([inputs, *widths]), sizes, strict=True)
    ]


class UNet(nn.Module):
    """(B, H, W, inputs) to (B, H/2, W/2, outputs or widths[0]). H and W are multiples of `stride`."""

    def __init__(self, inputs: int, widths: Sequence[int], outputs: int | None = None) -> None:
        super().__init__()
        self.stride = 2 ** len(widths)
        self.down = nn.ModuleList(encoder(inputs, widths))
        self.narrow = nn.ModuleList(Conv(coarse, fine, 1) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList([Conv(widths[0], outputs or widths[0]), *(Conv(fine, fine) for fine in widths[1:-1])])

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        image, skips = image.permute(0, 3, 1, 2), []
        for stage in self.down:
            image = stage(image)
            skips.append(image)
        for level in reversed(range(len(self.up))):
            coarse = functional.interpolate(self.narrow[level](image), scale_factor=2.0)
            image = self.up[level](coarse.add_(skips[level])).relu_()
        return image.permute(0, 2, 3, 1)


def conv_weights(network: nn.Module) -> list[nn.Parameter]:
    return [module.weight for module in network.modules() if isinstance(module, Conv)]


def bilinear(features: torch.Tensor, spots: torch.Tensor) -> torch.Tensor:
    """A U-Net's (B, H/2, W/2, C) output at (B, N, 2) column and row positions of its input, as (B, N, C)."""
    count, rows, columns, width = features.shape
    limit = spots.new_tensor([columns - 1.001, rows - 1.001])
    cells = torch.minimum((spots / 2 - 0.5).clamp(min=0), limit)
    corner = cells.long()
    x, y = (cells - corner).unbind(-1)
    first = corner[..., 0] + columns * (corner[..., 1] + rows * torch.arange(count, device=spots.device)[:, None])
    taps = first[..., None] + first.new_tensor([0, 1, columns, columns + 1])
    weights = torch.stack([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y], dim=-1)
    table = features.reshape(-1, width).float()
    mixed = functional.embedding_bag(taps.view(-1, 4), table, per_sample_weights=weights.view(-1, 4), mode="sum")
    return mixed.view(count, -1, width)
