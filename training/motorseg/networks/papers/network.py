"""What the papers' networks have in common: their losses, and the way from a scan to labels and screws."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import nn
from torch.nn import functional

from motorseg.clustering import can_cluster, clustered_screws
from motorseg.networks.losses import weighted_mean
from motorseg.networks.network import Batch, Network, Prediction, Sampler, Task
from motorseg.networks.papers.clouds import normalised, split
from motorseg.networks.papers.kernels import kernel_loss
from motorseg.networks.papers.sampler import SubCloudSampler
from motorseg.networks.papers.settings import Settings

ROTATION_WEIGHT, KERNEL_WEIGHT = 0.01, 0.05
"""The motor paper's alpha and beta."""
_ORTHOGONALITY_WEIGHT = 0.001
_CUDA_POINTS = 1 << 16
"""In one pass. A CPU takes one sub-cloud at a time, which stays in its cache."""


def rotation_loss(learned: torch.Tensor, true: torch.Tensor) -> torch.Tensor:
    """The mean L2 distance between (B, 3, 3) matrices."""
    return torch.linalg.matrix_norm(learned - true).mean()


def orthogonality_loss(matrices: torch.Tensor) -> torch.Tensor:
    """PointNet's penalty on its feature transform."""
    identity = torch.eye(matrices.shape[-1], device=matrices.device)
    return (matrices @ matrices.mT - identity).square().sum((1, 2)).mean()


class PaperNetwork(Network):
    def __init__(self, settings: Settings, task: Task, backbone: nn.Module, kernel_classes: int = 0) -> None:
        """`backbone` turns (B, N, 3) points into `Features`. Its layer `last` is the `Dense` that makes them."""
        super().__init__()
        self.settings, self.task, self.backbone, self.kernel_classes = settings, task, backbone, kernel_classes
        if settings.focused_sampling:
            task.classes.id_of("screw")
        self.classes = nn.Linear(len(backbone.get_parameter("last.linear.weight")), len(task.classes.names), bias=False)
        known = settings.class_weights if settings.weighted_loss else {}
        # A class that was not met while counting is as rare as the rarest.
        weights = [known.get(name, max(known.values(), default=1.0)) for name in task.classes.names]
        self.class_weights = nn.Buffer(torch.tensor(weights), persistent=False)

    def sampler(self, pretrained: bool = False) -> Sampler:
        return SubCloudSampler(self.settings, self.kernel_classes)

    def head(self) -> Sequence[nn.Module]:
        return self.backbone.get_submodule("last"), self.classes

    def named_outputs(self) -> dict[str, Sequence[str]]:
        return {"classes": self.task.classes.names}

    def hidden_matrices(self) -> list[nn.Parameter]:
        layers = [(name, layer) for name, layer in self.backbone.named_modules() if isinstance(layer, nn.Linear)]
        return [layer.weight for name, layer in layers if layer.in_features >= 64 and "stn" not in name]  # type: ignore[misc]

    @property
    def gives_screws(self) -> bool:
        return can_cluster(self.task.classes)

    def logits(self, points: torch.Tensor) -> torch.Tensor:
        """From (B, N, 3) normalised sub-clouds to (B, N, classes)."""
        return self.classes(self.backbone(points).points)

    def forward(self, batch: Batch) -> dict[str, torch.Tensor]:
        features, labels = self.backbone(batch["points"]), batch["labels"].flatten()
        logits = self.classes(features.points).flatten(0, 1)
        with torch.autocast(logits.device.type, enabled=False):
            misses = functional.cross_entropy(logits.float(), labels.clamp(min=0), reduction="none")
            losses = {"classes": weighted_mean(misses, self.class_weights[labels] * (labels >= 0))}
            if features.rotation is not None:
                losses["rotation"] = ROTATION_WEIGHT * rotation_loss(features.rotation, batch["rotation"])
            if features.kernel_scores is not None:
                losses["kernels"] = KERNEL_WEIGHT * kernel_loss(features.kernel_scores, batch["points"], batch["goals"])
            if features.feature_transform is not None:
                losses["orthogonality"] = _ORTHOGONALITY_WEIGHT * orthogonality_loss(features.feature_transform)
        return losses

    def sub_clouds(self, points: np.ndarray) -> np.ndarray:
        """The rows of a scan's sub-clouds, which hold every point of the crop. They are the same each time."""
        rows = self.settings.rows(points)
        return rows[split(len(rows), self.settings.points, np.random.default_rng(0))]

    def predict(self, points: np.ndarray) -> Prediction:
        labels, clouds = np.zeros(len(points), np.int16), self.sub_clouds(points)
        if self.settings.paper == "workcell":
            rows = np.unique(clouds)
            labels[rows] = self._labels(points[clouds[:1]])[0, KDTree(points[clouds[0]]).query(points[rows])[1]]
        else:
            step = 1 if self.device.type == "cpu" else max(_CUDA_POINTS // self.settings.points, 1)
            for start in range(0, len(clouds), step):
                labels[clouds[start : start + step]] = self._labels(points[clouds[start : start + step]])
        return Prediction(labels, clustered_screws(points, labels, self.task.classes) if self.gives_screws else ())

    def _labels(self, clouds: np.ndarray) -> np.ndarray:
        return self.logits(self.tensor(normalised(clouds))).float().cpu().numpy().argmax(axis=-1)
