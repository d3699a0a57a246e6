"""What a network offers to the trainer and to the detector."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict
from torch import nn
from torch.utils.data import default_collate

from motorforge.scans.classes import ClassSet
from motorforge.scans.scan import Scan

Sample = dict[str, np.ndarray]
Batch = dict[str, torch.Tensor]
Sampler = Callable[[Scan, np.random.Generator], Sample]
_CHUNK, _ROUND = 8192, 1024


@dataclass(frozen=True)
class Task:
    classes: ClassSet
    screw_kinds: tuple[str, ...] = ()


@dataclass(frozen=True)
class Detection:
    kind: str
    position: np.ndarray
    """The centre of the top of the head."""
    axis: np.ndarray
    """Unit vector, pointing out of the product."""
    confidence: float


@dataclass(frozen=True)
class Prediction:
    labels: np.ndarray
    screws: tuple[Detection, ...] = ()


class NetworkConfig(BaseModel):
    """A network's settings. They are stored with the model, and a recipe can set them."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def build(self, task: Task) -> "Network":
        raise NotImplementedError

    def fitted(self, scans: Sequence[Scan]) -> Self:
        """Fill in what depends on the data, such as a scale, from a few training scans."""
        return self

    def refitted(self, scans: Sequence[Scan]) -> Self:
        """For fine-tuning on these scans. The shapes of the weights must stay."""
        return self

    def samples_in(self, scan: Scan) -> int:
        """How many samples of a scan make an epoch."""
        return 1


class Network(nn.Module):
    task: Task

    def sampler(self, pretrained: bool = False) -> Sampler:
        """Turns a scan into one augmented sample. It runs in worker processes, so it must pickle."""
        raise NotImplementedError

    @staticmethod
    def collate(samples: list[Sample]) -> Batch:
        return default_collate(samples)

    def forward(self, batch: Batch) -> dict[str, torch.Tensor]:
        """The named losses of a batch, already weighted. The trainer minimises their sum."""
        raise NotImplementedError

    def predict(self, points: np.ndarray) -> Prediction:
        """Label (N, 3) finite float32 points in metres. Doubtful screws are returned too."""
        raise NotImplementedError

    def head(self) -> Sequence[nn.Module]:
        """What `finetune --head-only` trains."""
        raise NotImplementedError

    def named_outputs(self) -> dict[str, Sequence[str]]:
        """The layers with one output per class or screw kind, by their path, and those outputs' names."""
        raise NotImplementedError

    def hidden_matrices(self) -> list[nn.Parameter]:
        """The two-dimensional weights that a recipe may give to Muon."""
        return []

    @property
    def gives_screws(self) -> bool:
        return bool(self.task.screw_kinds)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def tensor(self, array: Any) -> torch.Tensor:
        return torch.as_tensor(array, device=self.device)


def round_chunks(rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Each chunk's place in `rows`, and its rows: few enough that a head's activations stay in the cache.

    The last is filled up with repeats to a round size. Torch compiles and keeps kernels for every new shape, which
    would cost time and memory on every frame.
    """
    for start in range(0, len(rows), _CHUNK):
        own = rows[start : start + _CHUNK]
        yield slice(start, start + len(own)), np.resize(own, (-(-len(own) // _ROUND) * _ROUND, *own.shape[1:]))


def fast_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16. Emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and any(features.get(name) for name in ("avx512_bf16", "amx_bf16"))
