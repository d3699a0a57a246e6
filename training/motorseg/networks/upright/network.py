"""The upright network: its layers, its losses and the way from points to labels."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from pydantic import Field
from torch import nn

from motorforge.poses import transform_points
from motorseg.networks.losses import segmentation_losses
from motorseg.networks.network import Batch, Network, NetworkConfig, Prediction, Sampler, Task
from motorseg.networks.unet import UNet, bilinear, conv_weights
from motorseg.networks.upright.floor import level_pose
from motorseg.networks.upright.plan import HEIGHT_CHANNELS, POINT_CHANNELS, SLICES, VOXELS_FROM_LEVEL, describe, plan_of
from motorseg.networks.upright.samples import UprightSampler

_CHUNK = 4096
"""Points per pass through the head, so that its activations stay in the cache."""
_ROUND = 512
_TILE, _HALO = 256, 32
"""A hall is read in tiles of this many voxels, each with a margin of context."""


class UprightConfig(NetworkConfig):
    window: int = Field(default=80, ge=32, le=512, multiple_of=16)
    """Side of a training sample, in voxels of 4 cm."""
    widths: tuple[int, ...] = Field(default=(48, 80, 112, 128), min_length=1, max_length=4)
    head_width: int = Field(default=64, ge=8, le=1024)

    def build(self, task: Task) -> Network:
        return UprightNetwork(self, task)


class HeightHead(nn.Module):
    """A column's features cover all its heights, such as a table and the arm above. A point's height picks its own."""

    def __init__(self, inputs: int, width: int, classes: int) -> None:
        super().__init__()
        self.gate = nn.Linear(HEIGHT_CHANNELS, inputs)
        self.column, self.local = nn.Linear(inputs, width), nn.Linear(POINT_CHANNELS, width, bias=False)
        self.second, self.classes = nn.Linear(width, width), nn.Linear(width, classes)
        nn.init.ones_(self.gate.bias)

    def forward(self, maps: torch.Tensor, spots: torch.Tensor, features: torch.Tensor) -> torch.Tensor:
        gate = self.gate(features[..., :HEIGHT_CHANNELS])
        hidden = self.column(bilinear(maps, spots[..., :2]).to(gate.dtype) * gate).add_(self.local(features)).relu_()
        return self.classes(self.second(hidden).relu_())


class UprightNetwork(Network):
    def __init__(self, config: UprightConfig, task: Task) -> None:
        super().__init__()
        self.task, self.window = task, config.window
        self.unet = UNet(SLICES, config.widths)
        self.points = HeightHead(config.widths[0], config.head_width, len(task.classes.names))

    def sampler(self, pretrained: bool = False) -> Sampler:
        return UprightSampler(self.window)

    def head(self) -> Sequence[nn.Module]:
        return (self.points,)

    def named_outputs(self) -> dict[str, Sequence[str]]:
        return {"points.classes": self.task.classes.names}

    def hidden_matrices(self) -> list[nn.Parameter]:
        layers = self.points.column, self.points.local, self.points.second
        return [*conv_weights(self), *(layer.weight for layer in layers)]  # type: ignore[list-item]

    def forward(self, batch: Batch) -> dict[str, torch.Tensor]:
        logits = self.points(self.unet(batch["image"]), batch["spots"], batch["features"]).flatten(0, 1)
        with torch.autocast(logits.device.type, enabled=False):
            return segmentation_losses(logits, batch["labels"].flatten(), batch["weights"].flatten())

    def predict(self, points: np.ndarray) -> Prediction:
        return Prediction(self.reader(points)(np.arange(len(points))))

    def reader(self, points: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """A function that labels some of the rows, always in the light of the whole scan."""
        spots = transform_points((VOXELS_FROM_LEVEL @ level_pose(points)).astype(np.float32), points)
        low, high = _bounds(spots)
        if (high - low).max() <= _TILE + 2 * _HALO:
            label = self._look(spots)
            return lambda rows: label(spots.take(rows, axis=0))
        return lambda rows: self._read_tiles(spots, spots.take(rows, axis=0))

    def _read_tiles(self, spots: np.ndarray, asked: np.ndarray) -> np.ndarray:
        labels, tiles = np.zeros(len(asked), np.int16), np.rint(asked[:, :2] / _TILE)
        for column in np.unique(tiles[:, 0]):
            strip = spots[abs(spots[:, 0] - column * _TILE) <= _TILE / 2 + _HALO]
            in_column = np.flatnonzero(tiles[:, 0] == column)
            for row in np.unique(tiles[in_column, 1]):
                own = in_column[tiles[in_column, 1] == row]
                labels[own] = self._look(strip[abs(strip[:, 1] - row * _TILE) <= _TILE / 2 + _HALO])(asked[own])
        return labels

    def _look(self, seen: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """Run the U-Net over the plan of `seen`. The result labels spots among them."""
        low, high = _bounds(seen)
        columns, rows = np.ceil((high - low + 4) / self.unet.stride).astype(int) * self.unet.stride
        shift = np.array([*((columns, rows) - high - low) / 2, 0], np.float32)
        image = plan_of(seen + shift, rows, columns)
        maps = self.unet(self.tensor(image[None])).float().contiguous()

        def label(asked: np.ndarray) -> np.ndarray:
            # Every new shape makes torch compile kernels, so the last chunk is filled up to a round size.
            padded = np.resize(asked + shift, (-(-len(asked) // _ROUND) * _ROUND, 3))
            labels = np.empty(len(padded), np.int16)
            for start in range(0, len(padded), _CHUNK):
                chunk = padded[start : start + _CHUNK]
                logits = self.points(maps, self.tensor(chunk[None]), self.tensor(describe(chunk, image)[None]))
                labels[start : start + _CHUNK] = logits[0].float().cpu().numpy().argmax(axis=1)
            return labels[: len(asked)]

        return label


def _bounds(spots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, y = spots[:, 0], spots[:, 1]
    return np.array([x.min(), y.min()]), np.array([x.max(), y.max()])
