"""A picture of the patches that a model with patch attention has learned to pick."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image

from motorforge.errors import UserError
from motorforge.previews.render import render_points
from motorforge.previews.sheet import contact_sheet
from motorforge.scans.classes import IGNORE
from motorforge.scans.read_options import ReadOptions
from motorforge.scans.reading import read_cloud
from motorseg.detector import Detector
from motorseg.networks.papers.clouds import normalised
from motorseg.networks.papers.kernels import KERNELS_PER_CLASS
from motorseg.networks.papers.network import PaperNetwork
from motorseg.networks.papers.patches import patches_of

_SUB_CLOUDS = 2


def draw_patches(model: Path | str, scan: Path | str, index: int | None = None, unit: str | None = None) -> Image.Image:
    """For two sub-clouds, the predicted labels beside the patches, each in the colour of its kernel's class."""
    detector = Detector(model, unit=unit, device="cpu")
    network = detector.model.network
    if not isinstance(network, PaperNetwork) or not network.kernel_classes:
        raise UserError(f"The model {model} has no patch attention. The recipe dgcnn-patches trains one that has.")
    cloud = read_cloud(Path(scan), ReadOptions(label_field="none"), index=index)
    points = cloud.points[cloud.measured] * detector.unit_of(cloud.points, unit or cloud.unit).metres
    if not len(points):
        raise UserError(f"{scan} holds no measured points.")
    pictures, captions = [], []
    for number, rows in enumerate(network.sub_clouds(points)[:_SUB_CLOUDS], start=1):
        with torch.inference_mode():
            inputs = network.tensor(normalised(points[None, rows]))
            features = network.backbone(inputs)
            labels = network.classes(features.points)[0].argmax(-1).numpy()
            turned = inputs if features.rotation is None else inputs @ features.rotation
            members = patches_of(turned, features.kernel_scores)[1][0].numpy()
        patches = np.full(len(rows), IGNORE)
        patches[members] = np.arange(len(members))[:, None] // KERNELS_PER_CLASS
        pictures += [render_points(points[rows], each, size=(640, 420)) for each in (labels, patches)]
        captions += [f"sub-cloud {number}: labels", f"its {len(members)} patches"]
    legend = dict(enumerate(detector.classes.names[: network.kernel_classes]))
    return contact_sheet(pictures, captions, legend=legend, columns=2)
