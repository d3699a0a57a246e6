"""The upright network: its layers, its losses and the way from points to labels."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import nn

from motorforge.jit import kernel
from motorforge.poses import rotation, scaling, transform_points
from motorseg.networks.losses import segmentation_losses
from motorseg.networks.network import Batch, Network, NetworkConfig, Prediction, Sample, Sampler, Task, round_chunks
from motorseg.networks.upright.floor import own_pose
from motorseg.networks.upright.pyramid import (
    LEVELS,
    POINT_CHANNELS,
    VOXEL_CHANNELS,
    VOXELS_FROM_LEVEL,
    point_features,
    pyramid,
)
from motorseg.networks.upright.samples import UprightSampler
from motorseg.networks.upright.sparse import Layer, SparseUNet

_APART = 512
_LOOKS = (rotation(z=22), rotation(z=157) @ scaling(-1, 1, 1))
"""Where the voxels fall is chance, and so are many mistakes. Two looks, on grids askew, even that out."""
_SURE_LEAD = 6.0


class UprightConfig(NetworkConfig):
    window: float = Field(default=4, ge=1, le=20)
    """Side of a training sample in metres."""
    levels: tuple[tuple[PositiveInt, PositiveInt], ...] = Field(
        default=((32, 1), (64, 2), (96, 2), (96, 2)), min_length=1, max_length=LEVELS
    )
    """The width and the number of blocks for voxels of 10 cm, 20 cm and so on."""
    head_width: int = Field(default=48, ge=8, le=1024)

    def build(self, task: Task) -> Network:
        return UprightNetwork(self, task)


class PointHead(nn.Module):
    """A voxel may hold a border, such as between a table and a hand. A point's place in it picks its side."""

    def __init__(self, inputs: int, width: int, classes: int) -> None:
        super().__init__()
        self.voxel, self.place = nn.Linear(inputs, width), nn.Linear(POINT_CHANNELS, width, bias=False)
        self.second, self.classes = nn.Linear(width, width), nn.Linear(width, classes)

    def forward(self, of_voxels: torch.Tensor, owners: torch.Tensor, features: torch.Tensor) -> torch.Tensor:
        """`of_voxels` has been through `self.voxel`."""
        hidden = self.place(features).add_(of_voxels.index_select(0, owners)).relu_()
        return self.classes(self.second(hidden).relu_())


class UprightNetwork(Network):
    def __init__(self, config: UprightConfig, task: Task) -> None:
        super().__init__()
        widths, depths = zip(*config.levels, strict=True)
        self.task, self.window = task, config.window
        self.unet = SparseUNet(VOXEL_CHANNELS, widths, depths)
        self.points = PointHead(widths[0], config.head_width, len(task.classes.names))

    def sampler(self, pretrained: bool = False) -> Sampler:
        return UprightSampler(self.window)

    def head(self) -> Sequence[nn.Module]:
        return (self.points,)

    def named_outputs(self) -> dict[str, Sequence[str]]:
        return {"points.classes": self.task.classes.names}

    def hidden_matrices(self) -> list[nn.Parameter]:
        layers = [module for module in self.modules() if isinstance(module, Layer)]
        return [layer.weight for layer in (*layers, self.points.voxel, self.points.second)]  # type: ignore[misc]

    @staticmethod
    def collate(samples: list[Sample]) -> Batch:
        """The samples are set down far apart, and read as one scene."""
        starts = np.cumsum([0, *(len(sample["spots"]) for sample in samples)])
        chosen = np.concatenate([sample["chosen"] + start for sample, start in zip(samples, starts, strict=False)])
        places = _APART * np.array([(*divmod(place, 64), 0) for place in range(len(samples))], np.float32)
        spots = np.concatenate([sample["spots"] + place for sample, place in zip(samples, places, strict=True)])
        batch, owners = pyramid(spots)
        batch |= {"owners": owners[chosen], "features": point_features(spots[chosen])}
        batch |= {name: np.concatenate([sample[name] for sample in samples]) for name in ("labels", "weights")}
        return {name: torch.from_numpy(array) for name, array in batch.items()}

    def forward(self, batch: Batch) -> dict[str, torch.Tensor]:
        logits = self.points(self.points.voxel(self.unet(batch)), batch["owners"], batch["features"])
        with torch.autocast(logits.device.type, enabled=False):
            return segmentation_losses(logits, batch["labels"], batch["weights"])

    def predict(self, points: np.ndarray) -> Prediction:
        return Prediction(self.reader(points)(np.arange(len(points))))

    def reader(self, points: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """A function that labels some of the rows, always in the light of the whole scan."""
        level = own_pose(points)
        first, second = (self._look(points, VOXELS_FROM_LEVEL @ pose @ level) for pose in _LOOKS)

        def label(rows: np.ndarray) -> np.ndarray:
            logits = first(rows)
            labels, leads = _best(logits)
            unsure = np.flatnonzero(leads < _SURE_LEAD)
            labels[unsure] = _best(logits[unsure] + second(rows[unsure]))[0]
            return labels

        return label

    def _look(self, points: np.ndarray, pose: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """Run the U-Net. The result gives the logits of some of the rows."""
        spots = transform_points(pose.astype(np.float32), points)
        inputs, owners = pyramid(spots)
        voxels = self.points.voxel(self.unet({name: self.tensor(array) for name, array in inputs.items()}))

        def read(rows: np.ndarray) -> np.ndarray:
            logits = np.empty((len(rows), len(self.task.classes.names)), np.float32)
            for own, chunk in round_chunks(rows):
                features = self.tensor(point_features(spots.take(chunk, axis=0)))
                found = self.points(voxels, self.tensor(owners.take(chunk)), features)
                logits[own] = found[: own.stop - own.start].float().cpu().numpy()
            return logits

        return read


@kernel
def _best(logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's label, and its lead over the next."""
    labels, leads = np.zeros(len(logits), np.int16), np.full(len(logits), np.inf, np.float32)
    for i in range(len(logits)):
        for label in range(1, logits.shape[1]):
            gap = logits[i, labels[i]] - logits[i, label]
            labels[i], leads[i] = (label, -gap) if gap < 0 else (labels[i], min(leads[i], gap))
    return labels, leads
