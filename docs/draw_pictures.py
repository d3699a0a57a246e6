"""Draws the pictures of motors and scans in the README and the manual: python docs/draw_pictures.py"""

from pathlib import Path

import numpy as np
from PIL import Image

from motorforge.config import Config
from motorforge.motor.assembly import build_motor
from motorforge.motor.sampling import sample_motor
from motorforge.poses import look_at
from motorforge.previews.render import BACKGROUND, render_points
from motorforge.previews.sheet import contact_sheet
from motorforge.scans.classes import MOTOR, label_colors
from motorforge.sensors.visibility import Geometry, Pinhole, render
from motorforge.simulation import simulate
from motorseg.detector import Detector
from motorseg.predicting import draw

IMAGES = Path(__file__).parent / "images"


def motor_picture(bodies, eye, roll, size, span):
    """`span` metres fill the picture's height."""
    geometry = Geometry.of(bodies)
    centre, (width, height) = geometry.mesh.bounds().mean(axis=0), np.multiply(size, 3)
    pose = look_at(centre + 3 * np.divide(eye, np.linalg.norm(eye)), centre, roll)
    focal = 3 * height / span
    depth, triangles = render(geometry, Pinhole(pose, focal, focal, width / 2, height / 2, width, height))
    light = 0.35 + 0.7 * np.clip(geometry.normals @ pose[:3, :3] @ (-0.45, -0.5, -0.74), 0, 1)
    colors = label_colors(np.array([body.label for body in bodies]))[geometry.instances] * light[:, None]
    steps = np.abs(np.diff(depth, axis=0, prepend=0)) + np.abs(np.diff(depth, axis=1, prepend=0))
    image = np.where(depth[..., None] > 0, colors[triangles] * np.where(steps > 5e-4, 0.45, 1)[..., None], BACKGROUND)
    return Image.fromarray(image.clip(0, 255).astype(np.uint8)).resize(size, Image.Resampling.LANCZOS)


def motors():
    families = ["A0", "A1", "A2", "B0", "B1"]
    rules = {"stage": "closed", "head_turn": 0, "mirrored": False, "connector": {"side": "round"}}
    built = [build_motor(sample_motor(rules | {"family": f}, np.random.default_rng(n))) for n, f in enumerate(families)]
    row = [motor_picture(motor.bodies(), (0.25, -0.2, 1), 180, (260, 440), 0.21) for motor in built]
    apart = motor_picture(built[1].bodies(explode=1), (1, 0.12, 0.6), 90, (1300, 440), 0.2)
    top, bottom = (
        contact_sheet(row, families, columns=5),
        contact_sheet([apart], legend=dict(list(enumerate(MOTOR.names))[1:])),
    )
    sheet = Image.new("RGB", (top.width, top.height + bottom.height))
    sheet.paste(top)
    sheet.paste(bottom, (0, top.height))
    return sheet


def scans():
    rules = {"family": "A1", "stage": "closed", "head_turn": 0}
    scan = simulate(Config(motor=rules, clamp={"jaws": {"style": "comb"}, "tiles": {"count": 0}}), 2027, 1)
    near = (np.abs(scan.points - (0, 0.01, 0)) < (0.08, 0.12, 0.045)).all(axis=1)
    size, view = (440, 330), np.array([0.1, 0, 1])
    pictures = [render_points(scan.points[near], labels, view=view, size=size) for labels in (None, scan.labels[near])]
    pictures.append(draw(scan.points[near], Detector(unit="m")(scan.points[near]), size))
    return contact_sheet(
        pictures, ["a simulated scan", "its labels", "the shipped model's labels and screws"], columns=3
    )


if __name__ == "__main__":
    for picture in (motors, scans):
        picture().quantize(256, dither=Image.Dither.NONE).save(IMAGES / f"{picture.__name__}.png", optimize=True)
