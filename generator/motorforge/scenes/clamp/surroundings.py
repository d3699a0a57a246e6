"""Table, machinery and clutter. All of it stays under `ceiling` or well away from the motor."""

import numpy as np

from motorforge.mesh import Mesh, join
from motorforge.poses import rotation, translation
from motorforge.scenes.clamp.bolts import bolt_head
from motorforge.scenes.clamp.parameters import Surroundings
from motorforge.shapes import box, hose, rod, turned

_CLEAR_OF_MOTOR = 12


def bed_height(parameters: Surroundings) -> float:
    """The top of the base plate, which stays inside the crop box."""
    return max(15 - parameters.table_depth, -95)


def surroundings(
    parameters: Surroundings, motor_bounds: np.ndarray, jaw_y: float, rng: np.random.Generator
) -> list[tuple[str, str, list[Mesh]]]:
    """(name, material, meshes) of each part."""
    table, bed = -parameters.table_depth, bed_height(parameters)
    ceiling = motor_bounds[0, 2] - 8
    parts = [("table", "paint", [box(-900, -900, table - 30, 900, 900, table)])]
    tops = [(-250.0, -250.0, 250.0, 250.0, table)]
    if parameters.machinery:
        x0, y0, x1, y1 = (
            -rng.uniform(120, 260),
            jaw_y - rng.uniform(60, 150),
            rng.uniform(120, 260),
            rng.uniform(30, 190),
        )
        tops.append((x0, y0, x1, y1, bed))
        parts.append(("base_plate", "aluminium", [box(x0, y0, table, x1, y1, bed, 1)]))
        parts += _machinery(jaw_y, bed, table, ceiling, rng)
    else:
        parts.append(("base_plate", "aluminium", [box(-130, jaw_y - 30, table, 130, jaw_y + 30, bed, 1)]))
    for number in range(1, parameters.clutter + 1):
        x, y = rng.normal(0, (85, 120))
        half = rng.uniform(5, 32, 2)
        reach = np.hypot(*half) + _CLEAR_OF_MOTOR
        beside = (np.array([x, y]) + reach < motor_bounds[0, :2]).any() or (
            np.array([x, y]) - reach > motor_bounds[1, :2]
        ).any()
        top = rng.uniform(bed + 3, max(motor_bounds[1, 2] if beside and rng.random() < 0.4 else ceiling, bed + 4))
        item, flat = _clutter_item(half, top - table, rng)
        pose = translation(x, y, top) @ rotation(z=rng.choice([0, 0, 90, rng.uniform(0, 360)]))
        parts.append((f"clutter_{number}", str(rng.choice(_CLUTTER_MATERIALS)), [join(item).transformed(pose)]))
        if flat:
            room = max(0.7 * half.min() - 4, 0)
            tops.append((x - room, y - room, x + room, y + room, top))
    bolts = []
    for choice in rng.integers(len(tops), size=parameters.bolt_heads):
        x0, y0, x1, y1, z = tops[choice]
        bolts.append(bolt_head((rng.uniform(x0, x1), rng.uniform(y0, y1), z), rng))
    hoses = [_hose(table, ceiling, rng) for _ in range(parameters.hoses)]
    return [*parts, ("bolt_heads", "zinc_plated", bolts), ("hoses", "rubber", hoses)]


_CLUTTER_MATERIALS = ("aluminium", "aluminium", "steel", "black_plastic", "grey_plastic", "cast_metal", "paint")


def _machinery(
    jaw_y: float, bed: float, table: float, ceiling: float, rng: np.random.Generator
) -> list[tuple[str, str, list[Mesh]]]:
    rails, height = [], rng.uniform(6, 20)
    for y in jaw_y + np.array([-1, 1]) * rng.uniform(15, 60):
        rails += [
            box(-230, y - 8, bed, 230, y + 8, bed + 0.6 * height),
            box(-230, y - 5, bed, 230, y + 5, bed + height, 1.5),
        ]
    side, radius = rng.choice([-1, 1]), rng.uniform(14, 28)
    z = min(bed + radius + rng.uniform(0, 40), ceiling - radius)
    start, end = (side * 150, jaw_y, z), (side * rng.uniform(260, 340), jaw_y, z)
    cylinder = [rod(start, end, radius, 32), rod((side * 60, jaw_y, z), start, 0.3 * radius)]
    cylinder += [
        box(x - 8, jaw_y - radius - 2, bed, x + 8, jaw_y + radius + 2, z + radius + 2, 2) for x in (start[0], end[0])
    ]
    x, y = rng.uniform(-220, 120), min(jaw_y, -60) - rng.uniform(100, 170)
    control_box = [
        box(x, y - 110, table, x + rng.uniform(80, 200), y, table + rng.uniform(50, 150), rng.uniform(1, 12))
    ]
    return [
        ("rails", "steel", rails),
        ("cylinder", "aluminium", cylinder),
        ("control_box", "grey_plastic", control_box),
    ]


def _clutter_item(half: np.ndarray, height: float, rng: np.random.Generator) -> tuple[list[Mesh], bool]:
    """Meshes with their top at z = 0, and whether that top is flat in the middle."""
    (x, y), kind, radius = half, rng.integers(8), half.min()
    if kind <= 1:
        return [box(-x, -y, -height, x, y, 0, rng.uniform(0, 3))], True
    if kind == 2:  # A stepped, round flange.
        step = min(rng.uniform(1, 10) / height, 0.9)
        profile = [(0, half.max()), (1 - step, half.max()), (1 - step, 0.9 * radius), (1, 0.85 * radius)]
        return [turned((0, 0, -height), (0, 0, 0), profile, 48)], True
    if kind == 3:  # A roller on a post.
        roller = rod((-x, 0, -0.7 * y), (x, 0, -0.7 * y), 0.7 * y, 32)
        return [roller, box(-0.6 * x, -0.4 * y, -height - 1, 0.6 * x, 0.4 * y, -0.7 * y)], False
    if kind == 4:  # A ribbed casting or a slotted profile.
        depth, width = min(rng.uniform(1, 8), height / 2), rng.uniform(0.7, 3)
        fins = [
            box(-x, at - width, -depth - 1, x, at + width, 0, 0.4)
            for at in np.linspace(width - y, y - width, rng.integers(2, 7))
        ]
        return [box(-x, -y, -height, x, y, -depth), *fins], False
    if kind == 5:  # A serrated gripping pad.
        pitch, depth = max(rng.uniform(3, 7), half.max() / 4), min(rng.uniform(1, 3), height / 2)
        tooth = turned((0, 0, -depth), (0, 0, 0), [(0, 0.6 * pitch), (1, 0.1 * pitch)], sides=4)
        spots = np.mgrid[pitch / 2 - x : x - pitch / 3 : pitch, pitch / 2 - y : y - pitch / 3 : pitch].reshape(2, -1).T
        return [
            box(-x, -y, -height, x, y, -depth),
            *(Mesh(tooth.vertices + np.array([u, v, 0]), tooth.faces) for u, v in spots),
        ], False
    if kind == 6:  # A stud with its nut.
        nut, rise = min(rng.uniform(4, 10), radius), min(rng.uniform(5, 14), height / 2)
        stud = rod((0, 0, -rise), (0, 0, 0), 0.55 * nut)
        return [box(-x, -y, -height, x, y, -rise, 1), stud, rod((0, 0, -rise), (0, 0, -0.3 * rise), nut, 6)], False
    lip = rng.uniform(2, 0.8 * x)  # An angle bracket.
    return [
        box(-x, -y, -height, lip - x, y, 0, 0.5),
        box(-x, -y, -height, x, y, -height * rng.uniform(0.1, 0.6), 0.5),
    ], False


def _hose(table: float, ceiling: float, rng: np.random.Generator) -> Mesh:
    radius = rng.uniform(1.5, 6)
    heights = [table, *rng.uniform(table, max(ceiling - radius, table), 2), table]
    controls = np.c_[np.linspace(-260, 260, 4), rng.normal(0, 110, 4), heights]
    return hose(controls, radius).transformed(translation(*rng.normal(0, 50, 2)) @ rotation(z=rng.uniform(0, 360)))
