"""The relief network: its layers, its losses and the way from points to labels and screws."""

import copy
import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import torch
from pydantic import Field
from scipy.spatial import KDTree
from scipy.special import softmax
from torch import nn
from torch.nn import functional

from motorforge.scans.scan import Scan, Screw
from motorseg.networks.losses import segmentation_losses, weighted_mean
from motorseg.networks.network import Batch, Detection, Network, NetworkConfig, Prediction, Sampler, Task, round_chunks
from motorseg.networks.relief.close_up import CloseUp
from motorseg.networks.relief.looks import Look, settled
from motorseg.networks.relief.probes import Probes
from motorseg.networks.relief.raster import IMAGE_CHANNELS, POINT_CHANNELS, Relief
from motorseg.networks.relief.samples import NO_SCREW, ReliefSampler
from motorseg.networks.relief.scout import Scout
from motorseg.networks.relief.view import View
from motorseg.networks.relief.votes import GOOD_VOTE, Votes, gather, squared
from motorseg.networks.unet import UNet, bilinear, conv_weights

_OFFSET_SCALE = 4.0
_PLAIN, _CERTAIN = 0.9, 10.0
"""The chance of background from which a cell is not looked at further, and the logit that its points then get."""


class ReliefConfig(NetworkConfig):
    pitch: float | None = Field(default=None, gt=0)
    """Metres per pixel. By default the product is about 320 pixels long."""
    window: tuple[int, int] | None = None
    """Columns and rows of a training sample, in multiples of 32. By default it fits the product."""
    widths: tuple[int, ...] = (32, 64, 96, 128, 160)
    features: int = 64
    """Channels that the U-Net hands to the point head."""
    head_width: int = 96

    def build(self, task: Task) -> Network:
        return ReliefNetwork(self, task)

    def fitted(self, scans: Sequence[Scan]) -> Self:
        sizes, spacings = [], []
        for scan in scans:
            product = scan.points[scan.labels > 0] if (scan.labels > 0).sum() > 10 else scan.points
            centred = product[:: len(product) // 5000 + 1] - product.mean(axis=0)
            spread = centred @ np.linalg.eigh(centred.T @ centred)[1]
            sizes.append(np.ptp(np.quantile(spread, [0.002, 0.998], axis=0), axis=0)[:0:-1])
            spacings.append(np.median(KDTree(product).query(product[:: len(product) // 200 + 1], 2)[0][:, 1]))
        size = np.median(sizes, axis=0)
        pitch = self.pitch or float(f"{max(size[0] / 300, 0.8 * np.median(spacings)):.2g}")
        columns, rows = np.clip(np.ceil(size / pitch / 32 + (0, 1)), 2, 9).astype(int) * 32
        return self.model_copy(update={"pitch": pitch, "window": self.window or (int(columns), int(rows))})


class PointHead(nn.Module):
    def __init__(self, inputs: int, width: int, task: Task) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(inputs + POINT_CHANNELS, width), nn.Linear(width, width)
        self.classes = nn.Linear(width, len(task.classes.names))
        self.kinds = nn.Linear(width, max(len(task.screw_kinds), 1))
        self.vote = nn.Linear(width, 7)
        """Offset to the screw's position, its axis, and the logit of the vote's quality."""
        with torch.no_grad():
            self.vote.bias[6] = -4  # Few points lie on screws.

    def forward(self, maps: torch.Tensor, spots: torch.Tensor, features: torch.Tensor) -> torch.Tensor:
        return self.second(self.first(torch.cat([bilinear(maps, spots[..., :2]), features], dim=-1)).relu_()).relu_()


class ReliefNetwork(Network):
    def __init__(self, config: ReliefConfig, task: Task) -> None:
        super().__init__()
        assert config.pitch and config.window, "fit the config to the data first"
        self.task, self.pitch, self.window = task, config.pitch, config.window
        self.scout = Scout()
        self.unet = UNet(IMAGE_CHANNELS, config.widths, config.features)
        self.points = PointHead(config.features, config.head_width, task)
        self.close_up = CloseUp()

    def sampler(self, pretrained: bool = False) -> Sampler:
        teacher = copy.deepcopy(self).cpu().eval().complete if pretrained else None
        return ReliefSampler(self.task, self.pitch, self.window, teacher)

    def head(self) -> Sequence[nn.Module]:
        return self.points, self.scout.logit

    def named_outputs(self) -> dict[str, Sequence[str]]:
        return {"points.classes": self.task.classes.names, "points.kinds": self.task.screw_kinds}

    def hidden_matrices(self) -> list[nn.Parameter]:
        return [*conv_weights(self), self.points.first.weight, self.points.second.weight, self.close_up.hidden.weight]  # type: ignore[list-item]

    def forward(self, batch: Batch) -> dict[str, torch.Tensor]:
        found = self.scout(batch["scout_image"])
        slips = functional.binary_cross_entropy_with_logits(found, batch["scout_target"], reduction="none")
        losses = {"scout": weighted_mean(slips, batch["scout_known"])}
        trained = {name.partition(".")[0] for name, weight in self.named_parameters() if weight.requires_grad}
        return losses if trained == {"scout"} else losses | self._product_losses(batch)

    def _product_losses(self, batch: Batch) -> dict[str, torch.Tensor]:
        hidden = self.points(self.unet(batch["image"]), batch["spots"], batch["features"]).flatten(0, 1)
        labels, weights, kinds = (batch[name].flatten() for name in ("labels", "weights", "kinds"))
        logits, kind_logits, vote = self.points.classes(hidden), self.points.kinds(hidden), self.points.vote(hidden)
        shifts = self.close_up(batch["close_ups"].flatten(0, 1))
        with torch.autocast(hidden.device.type, enabled=False):
            vote, posed = vote.float(), kinds >= 0
            misses = (_OFFSET_SCALE * vote[:, :3] - batch["offsets"].flatten(0, 1)).norm(dim=-1)
            turns = (functional.normalize(vote[:, 3:6], dim=-1) - batch["axes"].flatten(0, 1)).norm(dim=-1)
            good = torch.where(posed, torch.sigmoid(3 * (GOOD_VOTE - misses.detach())), (kinds != NO_SCREW).float())
            doubts = functional.binary_cross_entropy_with_logits(vote[:, 6], good, reduction="none")
            mixups = functional.cross_entropy(kind_logits.float(), kinds.clamp(min=0), reduction="none")
            return segmentation_losses(logits, labels, weights) | {
                "offset": 0.1 * weighted_mean(misses, posed),
                "axis": 0.3 * weighted_mean(turns, posed),
                "kind": 0.1 * weighted_mean(mixups, posed),
                "quality": 2 * weighted_mean(doubts, weights.sqrt() * (labels >= 0)),
                "close_up": weighted_mean(
                    (shifts - batch["shifts"].flatten(0, 1)).norm(dim=-1), batch["has_screws"].flatten()
                ),
            }

    def predict(self, points: np.ndarray) -> Prediction:
        labels = np.zeros(len(points), np.int16)
        screws: list[Detection] = []
        for view in self.scout.find(points, self.pitch, self.unet.stride):
            look = settled(functools.partial(self._look, points), points, view, self.unet.stride)
            product = np.flatnonzero(look.labels)
            labels[look.kept[product]] = look.labels[product]
            for screw in self._screws(look, product) if look.candidates else ():
                # The views of two products side by side may overlap.
                if all(np.linalg.norm(screw.position - other.position) > GOOD_VOTE * self.pitch for other in screws):
                    screws.append(screw)
        return Prediction(labels, tuple(screws))

    def _look(self, points: np.ndarray, view: View) -> Look:
        spots, kept = view.project(points)
        relief = Relief.of(spots, view.size)
        maps = self.unet(self.tensor(relief.image[None])).float().contiguous()

        def read(rows: np.ndarray) -> Iterator[tuple[np.ndarray, torch.Tensor]]:
            for own, chunk in round_chunks(spots.take(rows, axis=0)):
                features = self.tensor(relief.describe(chunk)[None])
                yield rows[own], self.points(maps, self.tensor(chunk[None]), features)[0]

        def classify(rows: np.ndarray, hidden: torch.Tensor) -> None:
            logits[rows] = found = self.points.classes(hidden)[: len(rows)].float().cpu().numpy()
            labels[rows] = found.argmax(axis=1)

        # Most of a view is plain background, which one point in each cell is enough to tell.
        logits, probes = np.zeros((len(spots), self.points.classes.out_features), np.float32), Probes(spots, view.size)
        logits[:, 0], labels = _CERTAIN, np.zeros(len(spots), np.int16)
        for rows, hidden in read(probes.rows):
            classify(rows, hidden)
        voters, outputs = [], []
        for rows, hidden in read(probes.near(softmax(logits[probes.rows], axis=1)[:, 0] < _PLAIN)):
            classify(rows, hidden)
            vote = self.points.vote(hidden)[: len(rows)].float()
            voting = (vote[:, 6] > -2.5).nonzero()[:, 0]
            voters.append(rows[voting.cpu().numpy()])
            outputs.append(torch.cat([vote[voting], self.points.kinds(hidden)[voting].float().softmax(-1)], dim=1))
        candidates = []
        if self.task.screw_kinds and outputs:
            output, where = torch.cat(outputs), spots[np.concatenate(voters)]
            parts = output[:, :3], functional.normalize(output[:, 3:6], dim=-1), output[:, 7:], output[:, 6].sigmoid()
            offsets, axes, kinds, quality = (part.cpu().numpy() for part in parts)
            candidates = gather(Votes(where, where + _OFFSET_SCALE * offsets, axes, kinds, quality))
        return Look(view, spots, kept, logits, labels, candidates)

    def _screws(self, look: Look, product: np.ndarray) -> list[Detection]:
        product = product[:: len(product) // 20_000 + 1]
        candidates = squared(list(look.candidates), look.spots[product], look.labels[product])
        centres = self.close_up.sharpen(look.spots, np.array([candidate.centre for candidate in candidates]))
        kinds, view, belief = self.task.screw_kinds, look.view, look.belief(product[::8])
        return [
            Detection(kinds[found.kind], view.to_points(centre), found.axis @ view.axes, belief * found.confidence)
            for found, centre in zip(candidates, centres, strict=True)
        ]

    @torch.inference_mode()
    def complete(self, scan: Scan) -> Scan:
        """Add what labels alone do not tell: the side that a scan was seen from, and its labelled screws' poses.

        Without poses, fine-tuning would leave the votes to drift.
        """
        scan = replace(scan, attributes={"facing": self.scout.facing(scan.points, self.pitch)})
        if scan.screws or "screw" not in self.task.classes.names:
            return scan
        labelled = np.flatnonzero(scan.labels == self.task.classes.id_of("screw"))
        instances = np.full(len(scan.points), -1)
        screws: list[Screw] = []
        for found in self.predict(scan.points).screws:
            own = labelled[np.linalg.norm(scan.points[labelled] - found.position, axis=1) < 12 * self.pitch]
            if len(own) >= 10 and found.confidence > 0.3:
                instances[own] = len(screws)
                screws.append(Screw(found.kind, found.position, found.axis, instance=len(screws)))
        return replace(scan, instances=instances, screws=tuple(screws))
