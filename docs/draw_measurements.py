"""Draw docs/images/what-to-measure.svg from the default motor's own outlines and layout."""

from pathlib import Path

import numpy as np

from motorforge.motor.assembly import build_motor
from motorforge.motor.parameters import MotorParameters
from motorforge.scans.classes import MOTOR, label_colors
from motorforge.solids import fuse, polar

SCALE, INK = 4.2, "#1546a0"
MOTOR_SHOWN = build_motor(MotorParameters(family="A1"))


class Sheet:
    def __init__(self):
        self.elements, self.origin = [], np.zeros(2)

    def at(self, point):
        return self.origin + SCALE * np.multiply(point, (1, -1))

    def shape(self, section, fill):
        rings = (
            "M" + " ".join("{:.0f},{:.0f}".format(*10 * self.at(p)) for p in ring) + "Z"
            for ring in section.simplify(0.06).to_polygons()
        )
        self.elements.append(
            f'<path transform="scale(.1)" d="{"".join(rings)}" fill="{fill}" stroke="#444" stroke-width="7"/>'
        )

    def line(self, start, end, style=""):
        (x1, y1), (x2, y2) = self.at(start), self.at(end)
        self.elements.append(f'<path d="M{x1:.1f},{y1:.1f} {x2:.1f},{y2:.1f}" stroke="{INK}" {style}/>')

    def text(self, point, words, anchor="middle", turn=0):
        x, y = self.at(point)
        place = f"translate({x:.0f} {y:.0f}) rotate({turn})"
        self.elements.append(f'<text transform="{place}" dy="-4" text-anchor="{anchor}" fill="{INK}">{words}</text>')

    def dimension(self, start, end, level, words, upright=False):
        """Between two points, measured along x at the height `level`, or along y at that x."""
        feet = [np.array((level, point[1]) if upright else (point[0], level)) for point in (start, end)]
        for point, foot in zip((start, end), feet, strict=True):
            self.line(point, foot, 'stroke-width=".5" stroke-dasharray="3 2"')
        self.line(*feet, 'marker-start="url(#tip)" marker-end="url(#tip)"')
        self.text(np.mean(feet, axis=0), words, turn=-90 * upright)

    def pointer(self, point, label, words):
        self.line(label, point, 'stroke-width=".7" marker-end="url(#tip)"')
        left = label[0] < point[0]
        self.text(np.add(label, (-1 if left else 1, -2)), words, "end" if left else "start")


def solids(*names):
    for name in names:
        for part in MOTOR_SHOWN.parts:
            if part.class_name == name:
                tint = label_colors(np.array([MOTOR.id_of(name)]))[0] * 0.35 + 165
                yield (
                    name,
                    fuse(part.pieces).transform(part.motor_from_part[:3]),
                    "#{:02x}{:02x}{:02x}".format(*tint.astype(int)),
                )


def from_above(sheet, names):
    for name, solid, fill in solids(*names):
        sheet.shape(solid.project(), fill)
        if name == "cover":
            sheet.shape(solid.slice(MOTOR_SHOWN.layout.plate_top + 0.3), "#8fbf9c")


def gear_side(sheet):
    layout, pot = MOTOR_SHOWN.layout, MOTOR_SHOWN.parameters.pole_pot
    (lower_x, lower_y), (upper_x, upper_y), end = layout.lower.centre, layout.upper.centre, -pot.length
    from_above(sheet, ["pole_pot", "connector", "gear_container", "lower_gear", "upper_gear"])
    sheet.line((0, -80), (0, 102), 'stroke-width=".5" stroke-dasharray="12 3 2 3"')
    sheet.dimension((-15, 0), (-15, end), -36, "Pole Pot: length", upright=True)
    sheet.dimension((-5, end), (-5, end - pot.boss_length), -25, "boss length", upright=True)
    sheet.dimension((-pot.across_flats / 2, -45), (pot.across_flats / 2, -45), -45, "across flats")
    sheet.dimension((15, 0), (lower_x, lower_y), 57, "lower height", upright=True)
    sheet.dimension((-15, 0), (upper_x, upper_y), -36, "Gear Container: upper height", upright=True)
    sheet.dimension((0, lower_y), (lower_x, lower_y), 4, "lower offset")
    sheet.dimension((0, upper_y), (upper_x, upper_y), 79, "upper offset")
    reach = layout.upper.radius
    sheet.dimension((upper_x - reach, upper_y), (upper_x + reach, upper_y), 103, "upper diameter")
    sheet.pointer(layout.lower.centre + polar(layout.lower.radius, -60), (33, -8), "lower diameter")
    sheet.text((10, -88), "From the cover side, cover off")


def cover_side(sheet):
    layout, cover = MOTOR_SHOWN.layout, MOTOR_SHOWN.parameters.cover
    from_above(sheet, ["pole_pot", "connector", "gear_container", "cover", "screw"])
    hub, eye = layout.upper.centre, (cover.arm.eye_offset, -cover.arm.reach)
    sheet.line(hub, hub + polar(45, 0), 'stroke-width=".5"')
    sheet.pointer(layout.bosses[2].centre, (55, 90), "Screws: upper angle 1")
    sheet.text(hub + polar(46, -2), "0°", "start")
    sheet.pointer(layout.bosses[1].centre, (55, 44), "lower angle 2")
    sheet.pointer(hub + polar(cover.hub_diameter / 2, 120), (-12, 104), "hub diameter, bore")
    sheet.pointer(hub + polar(0.8 * layout.upper.radius, cover.ribs.angle + 45), (42, 103), "Ribs: count, angle, rings")
    sheet.pointer(layout.lower.centre + polar(14, cover.windows.angle - 120), (55, 22), "Windows")
    sheet.dimension((15, 0), eye, 50, "Arm: reach", upright=True)
    sheet.dimension((0, -20), eye, -36, "eye offset")
    sheet.pointer(np.add(eye, polar(cover.arm.eye_diameter / 2, -45)), (40, -42), "eye diameter, eye bore")
    sheet.text((10, -88), "From the cover side")


def edge_on(sheet):
    layout, pot = MOTOR_SHOWN.layout, MOTOR_SHOWN.parameters.pole_pot
    for _, solid, fill in solids("pole_pot", "connector", "gear_container", "screw", "cover"):
        sheet.shape(solid.rotate((0, 90, 0)).project(), fill)
    sheet.dimension((-pot.diameter / 2, -45), (pot.diameter / 2, -45), -45, "Pole Pot: diameter")
    sheet.dimension((layout.lower.bottom, 36), (layout.rim, 36), 36, "lower depth")
    sheet.dimension((layout.upper.bottom, 95), (layout.rim, 95), 103, "upper depth")
    sheet.dimension((-20, 0), (-20, MOTOR_SHOWN.parameters.gear_container.collar_length), -30, "collar length", True)
    sheet.pointer((layout.plate_top - 1, 58), (33, 62), "Cover: thickness")
    sheet.text((5, -88), "From the side")


if __name__ == "__main__":
    drawing = Sheet()
    for left, view in (190, gear_side), (640, cover_side), (1170, edge_on):
        drawing.origin = np.array([left, 475])
        view(drawing)
    tip = '<marker id="tip" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="8" markerHeight="8" '
    tip += f'orient="auto-start-reverse"><path d="M0,2 10,5 0,8Z" fill="{INK}"/></marker>'
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1440 860" font-family="sans-serif" font-size="14">'
    body = "\n".join([head, tip, '<rect width="1440" height="860" fill="#fff"/>', *drawing.elements, "</svg>\n"])
    (Path(__file__).parent / "images" / "what-to-measure.svg").write_text(body, encoding="utf-8")
