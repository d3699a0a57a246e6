"""A scene and its sensors give a labelled scan."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motorforge.errors import UserError
from motorforge.mesh import Mesh
from motorforge.scans.scan import Scan, Screw
from motorforge.scenes.scene import Body, Scene
from motorforge.sensors.defects import Defects
from motorforge.sensors.sensor import Sensor
from motorforge.sensors.visibility import Geometry
from motorforge.streams import Streams


def scan_scene(
    scene: Scene, sensors: Sequence[Sensor], defects: Defects, streams: Streams, details: bool = False
) -> Scan:
    """Merge what the sensors see. Strays get class 0. With `details`, points also carry colour, sensor and pixel."""
    if not scene.bodies:
        raise UserError("The scene has nothing to scan.")
    geometry = Geometry.of(scene.bodies)
    returns = [sensor.measure(scene, geometry, defects, streams.child(n)) for n, sensor in enumerate(sensors)]
    points, instances = np.concatenate([r.points for r in returns]), np.concatenate([r.instances for r in returns])
    labels = np.array([body.label for body in scene.bodies] + [0], np.int16).take(instances)
    screws = _screws(scene, sensors, instances)
    records = tuple(sensor.record() for sensor in sensors)
    scan = Scan(points, labels, instances, scene.classes, screws, records, crop=scene.crop, attributes=scene.attributes)
    if not details:
        return scan
    sensor = np.repeat(np.arange(len(returns), dtype=np.int8), [len(r.points) for r in returns])
    pixel = np.concatenate([r.pixels for r in returns])
    return replace(scan, colors=_colors(scene, points, instances), sensor=sensor, pixel=pixel)


def _screws(scene: Scene, sensors: Sequence[Sensor], instances: np.ndarray) -> tuple[Screw, ...]:
    screws = []
    for instance, body in enumerate(scene.bodies):
        if body.screw:
            head = _head(body, body.screw)
            possible = sum(sensor.unhindered_returns([head]) for sensor in sensors)
            seen = int(np.count_nonzero(instances == instance))
            screws.append(
                replace(body.screw, instance=instance, visible=min(seen / possible, 1.0) if possible else 0.0)
            )
    return tuple(screws)


def _head(body: Body, screw: Screw) -> Body:
    """The screw down to where it narrows into the shank."""
    offsets = body.mesh.vertices - screw.position
    heights = offsets @ screw.axis
    radii = np.linalg.norm(offsets - np.outer(heights, screw.axis), axis=1)
    underside = heights[radii > 0.85 * radii.max()].min() - 0.02 * radii.max()
    # Flattening the shank, rather than dropping its faces, leaves the outline whole on any triangulation.
    vertices = body.mesh.vertices + np.outer(np.maximum(underside - heights, 0), screw.axis)
    return replace(body, mesh=Mesh(vertices, body.mesh.faces), closed=False)


def _colors(scene: Scene, points: np.ndarray, instances: np.ndarray) -> np.ndarray:
    """Each point's material colour, with corrosion in blotches a few millimetres wide."""
    palette = np.array([body.material.color for body in scene.bodies] + [(0, 0, 0)])
    colors = np.rint(255 * palette).astype(np.uint8)[instances]
    for instance, body in enumerate(scene.bodies):
        if body.material.corrosion and len(own := np.flatnonzero(instances == instance)):
            waves = np.random.default_rng(instance).normal(0, 500, (3, 8))
            blotches = np.sin(points[own] @ waves).sum(axis=1)
            corroded = own[blotches <= np.quantile(blotches, body.material.corrosion)]
            colors[corroded] = np.rint(np.multiply(body.material.corrosion_color, 255))
    return colors
