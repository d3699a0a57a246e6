"""A second look at each screw, at a finer pitch and with heights counted from its own head."""

import numpy as np
import torch
from torch import nn

from motorseg.networks.relief.raster import IMAGE_CHANNELS, Relief
from motorseg.networks.relief.view import View, turned
from motorseg.networks.unet import encoder

SIZE = 32
_ZOOM = 0.8
"""The close-up's pitch in pixels of the main image."""
_DEPTH = 30


def close_up(spots: np.ndarray, centre: np.ndarray, angle: float, mirrored: bool) -> tuple[np.ndarray, np.ndarray]:
    """The image around `centre`, and its axes in the main image."""
    view = View(turned(np.eye(3), angle, mirrored), centre, _ZOOM, (SIZE, SIZE))
    near, _ = view.project(spots)
    return Relief.of(near[np.abs(near[:, 2]) < _DEPTH], view.size).image, view.axes


def around(spots: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The spots that any close-up near `centre` can show."""
    return spots.take(View(np.eye(3), centre, 1, (3 * SIZE // 2, 3 * SIZE // 2)).project(spots)[1], axis=0)


class CloseUp(nn.Module):
    """From the image's centre to the centre of the head's top, in pixels of the main image."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(*encoder(IMAGE_CHANNELS, (24, 40, 48)))
        self.hidden = nn.Linear(48 * (SIZE // 8) ** 2, 96)
        self.shift = nn.Linear(96, 3)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        hidden = self.hidden(self.encoder(images.permute(0, 3, 1, 2)).flatten(1)).relu()
        with torch.autocast(images.device.type, enabled=False):
            return self.shift(hidden.float())

    def sharpen(self, spots: np.ndarray, centres: np.ndarray) -> np.ndarray:
        """Move each rough centre by one look, then by the mean of several turned and mirrored ones."""
        near = [around(spots, centre) for centre in centres]
        for count in (1, 8):
            looks = [
                close_up(own, centre, turn * np.pi / 4, bool(turn % 2))
                for own, centre in zip(near, centres, strict=True)
                for turn in range(count)
            ]
            images, axes = (np.stack(each) for each in zip(*looks, strict=True))
            shifts = self(torch.as_tensor(images, device=self.shift.weight.device)).cpu().numpy()
            centres = centres + np.einsum("ni,nij->nj", shifts, axes).reshape(-1, count, 3).mean(axis=1)
        return centres
