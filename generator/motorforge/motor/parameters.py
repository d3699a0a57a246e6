"""Everything that can be set on a motor.

Seen from the cover side with the pot pointing down, heights count from the pot's mouth, offsets from the shaft, and
angles anticlockwise from the direction in which the gears are offset.
"""

from dataclasses import replace
from typing import Literal

from motorforge.materials import MATERIALS, Material
from motorforge.parameters import Parameters, choice, number

Family = Literal["A0", "A1", "A2", "B0", "B1"]
Stage = Literal["closed", "screws_missing", "cover_off", "gears_out"]
Drive = Literal["torx", "slot", "cross", "hex_socket"]
Head = Literal["socket_cap", "cheese", "pan", "button", "flanged"]
Size = Literal["M3", "M4", "M5"]

_CORROSION_COLORS = {"red_rust": (0.45, 0.22, 0.1), "white_rust": (0.85, 0.85, 0.8), "tarnish": (0.2, 0.18, 0.14)}


class Surface(Parameters):
    finish: Literal["zinc_plated", "steel", "black_oxide", "brass", "paint"] = choice(
        "zinc_plated",
        ["zinc_plated", "zinc_plated", "steel", "steel", "black_oxide", "brass"],
        "Material of the surface",
    )
    tint: float = number(0, "", (0, 1), (0, 0.15), "How far red, green and blue replace the finish's own colour")
    red: float = number(0.5, "", (0, 1), (0, 1), "Red of the tint")
    green: float = number(0.5, "", (0, 1), (0, 1), "Green of the tint")
    blue: float = number(0.5, "", (0, 1), (0, 1), "Blue of the tint")
    corrosion: Literal["none", "red_rust", "white_rust", "tarnish"] = choice(
        "none", ["none", "none", "none", "red_rust", "white_rust", "tarnish"], "Kind of corrosion"
    )
    corroded_share: float = number(0.3, "", (0, 1), (0.05, 0.6), "Share of the surface that is corroded")

    def material(self) -> Material:
        plain = MATERIALS[self.finish]
        tints = zip(plain.color, (self.red, self.green, self.blue), strict=True)
        red, green, blue = (own + self.tint * (tint - own) for own, tint in tints)
        tinted = replace(plain, color=(red, green, blue))
        if self.corrosion == "none":
            return tinted
        return replace(
            tinted,
            gloss=plain.gloss * (1 - self.corroded_share),
            corrosion=self.corroded_share,
            corrosion_color=_CORROSION_COLORS[self.corrosion],
        )


class PolePot(Parameters):
    length: float = number(62, "mm", (30, 140), (40, 80), "Length without the bearing boss")
    diameter: float = number(40, "mm", (26, 64), (35, 45), "Diameter over the round sides")
    across_flats: float = number(30, "mm", (22, 64), (26, 35), "Width over the flats; the diameter makes it round")
    wall: float = number(1.5, "mm", (0.8, 2.5), (1.2, 2), "Thickness of the sheet and of its flange")
    end_radius: float = number(2.5, "mm", (0.5, 6), (1, 5), "Fillet at the closed end")
    boss_length: float = number(11, "mm", (3, 30), (6, 20), "Length of the bearing boss")
    boss_diameter: float = number(10, "mm", (7, 20), (8, 14), "Diameter of the bearing boss")
    surface: Surface = Surface()


class Connector(Parameters):
    side: Literal["round", "flat"] = choice("round", ["round"] * 4 + ["flat"], "The side of the pot that it lies on")
    length: float = number(30, "mm", (18, 45), (24, 36), "Length along the shaft")
    width: float = number(15, "mm", (9, 22), (12, 19), "Width")
    height: float = number(9, "mm", (4, 22), (4, 15), "Height of the plug above the pot")
    shift: float = number(0.5, "mm", (0, 5), (0, 2), "Extra gap to the side screw's boss")
    style: Literal["open", "shrouded"] = choice("open", ["open", "open", "shrouded"], "Bare contacts, or a hollow plug")
    pins: int = number(2, "", (1, 5), (2, 4), "Number of contacts")
    end_wall: float = number(5, "mm", (0, 15), (0, 11), "How far the wall at the gear end stands above the plug")


class GearContainer(Parameters):
    material: Literal["black_plastic", "grey_plastic", "cast_metal"] = choice(
        "black_plastic",
        ["black_plastic", "black_plastic", "grey_plastic", "cast_metal"],
        "Material, shared by the cover",
    )
    lower_diameter: float = number(42, "mm", (28, 75), (35, 48), "Outer diameter of the lower gear case")
    lower_height: float = number(36, "mm", (22, 65), (30, 42), "Height of the lower gear's axis above the pot")
    lower_offset: float = number(20, "mm", (13, 40), (17, 24), "Distance from the shaft to the lower gear's axis")
    lower_depth: float = number(27, "mm", (20, 40), (23, 30), "Depth of the lower gear case (A)")
    single_depth: float = number(15, "mm", (14, 30), (14.5, 21), "Depth of the only gear case (B)")
    upper_diameter: float = number(56, "mm", (40, 85), (50, 65), "Outer diameter of the upper gear case (A)")
    upper_height: float = number(67, "mm", (45, 110), (61, 76), "Height of the upper gear's axis above the pot (A)")
    upper_offset: float = number(13, "mm", (0, 35), (8, 22), "Distance from the shaft to the upper gear's axis (A)")
    upper_depth: float = number(13, "mm", (8, 22), (11, 15), "Depth of the upper gear case (A)")
    wall: float = number(1.8, "mm", (1, 3), (1.3, 2.6), "Wall thickness")
    collar_length: float = number(12, "mm", (7, 22), (9, 15), "Length of the collar that the pot is screwed to")
    lattice_ribs: int = number(3, "", (0, 6), (1, 4), "Cross ribs of the lattice over the worm")
    lattice_width: float = number(15, "mm", (7, 24), (9, 18), "How far the lattice reaches beyond the shaft")
    lattice_drop: float = number(1.5, "mm", (0, 8), (0, 4), "How far the lattice lies below the rim")
    empty_bosses: int = number(0, "", (0, 3), (0, 1), "Spare bosses that never hold a screw")
    eye_1_height: float = number(30, "mm", (15, 60), (17, 40), "Height of the mounting eye beyond the shaft (B)")
    eye_2_height: float = number(62, "mm", (45, 100), (50, 70), "Height of the mounting eye above the gear (B)")
    eye_diameter: float = number(11, "mm", (8, 18), (9, 14), "Outer diameter of the mounting eyes (B)")


class Ribs(Parameters):
    count: int = number(8, "", (0, 18), (0, 12), "Radial ribs on each disc")
    angle: float = number(10, "deg", (-180, 180), (-180, 180), "Direction of the first radial rib")
    width: float = number(1.5, "mm", (0.8, 3.5), (1.1, 2.2), "Width of ribs and rings")
    height: float = number(1, "mm", (0.2, 6), (0.2, 3), "Height of the radial ribs")
    rings: int = number(1, "", (0, 4), (0, 3), "Concentric rings on each disc")
    ring_height: float = number(1.5, "mm", (0.2, 6), (0.3, 3), "Height of the rings")
    irregularity: float = number(0, "", (0, 1), (0, 1), "How unevenly ribs, rings and windows are spaced and sized")


class Windows(Parameters):
    count: int = number(3, "", (0, 8), (0, 6), "Openings over the lower gear")
    angle: float = number(30, "deg", (-180, 180), (-180, 180), "Direction of the first opening")
    width: float = number(5, "mm", (2, 12), (3, 9), "Radial width")
    share: float = number(0.5, "", (0.1, 0.85), (0.25, 0.8), "Share of the circle that is open")
    through: bool = choice(True, [True, True, False], "Cut right through, or only pockets")


class Arm(Parameters):
    reach: float = number(18, "mm", (0, 50), (8, 28), "How far the eyes lie below the pot's mouth (A1, A2)")
    eye_offset: float = number(26, "mm", (10, 55), (20, 36), "Distance from the shaft to the eye (A1)")
    elbow: float = number(10, "mm", (2, 25), (5, 15), "How far the arm or bracket passes the lower case (A1, B1)")
    eye_spacing: float = number(26, "mm", (18, 55), (22, 34), "Distance between the two sleeves (A2)")
    eye_diameter: float = number(15, "mm", (8, 22), (10, 17), "Outer diameter of eyes and sleeves")
    eye_bore: float = number(6, "mm", (3, 12), (4, 7.5), "Bore of eyes and sleeves")
    eye_height: float = number(4, "mm", (1, 25), (1.5, 12), "How far eyes and sleeves stand above the arm")
    rise: float = number(8, "mm", (2, 22), (3, 12), "Step up from the cover; more where the pot is in the way")
    slope: float = number(6, "deg", (0, 18), (0, 11), "Slope of the raised part")
    cross_ribs: int = number(2, "", (0, 5), (0, 4), "Ribs across the arm or bracket")


class Cover(Parameters):
    thickness: float = number(2.5, "mm", (1.5, 6), (1.8, 4.5), "Thickness of the plate")
    dome_height: float = number(0, "mm", (0, 10), (0, 4), "Raised middle of the main disc; under 1.5 it is left out")
    dome_share: float = number(0.7, "", (0.5, 0.95), (0.5, 0.92), "Diameter of the raised middle against the disc's")
    hub_diameter: float = number(20, "mm", (10, 30), (13, 23), "Diameter of the hub over the output gear")
    hub_height: float = number(2, "mm", (0.3, 12), (0.5, 5), "Height of the hub")
    bore: float = number(11, "mm", (4, 20), (7, 14), "Bore of the hub")
    groove_width: float = number(3.5, "mm", (0, 6), (0, 5), "Groove around the hub; under 1.5 it is left out")
    cap_diameter: float = number(10, "mm", (6, 16), (7, 13), "Diameter of the cap over the lower gear's axle (A)")
    cap_height: float = number(4, "mm", (0.5, 12), (1, 8), "Height of that cap")
    marks: int = number(0, "", (0, 8), (0, 3), "Ejector marks, studs and locating pins")
    ribs: Ribs = Ribs()
    windows: Windows = Windows()
    arm: Arm = Arm()


class Screws(Parameters):
    size: Size = choice("M4", ["M3", "M4", "M4", "M4", "M4", "M5"], "Thread size")
    head: Head = choice("pan", ["socket_cap", "cheese", "cheese", "pan", "pan", "button", "flanged"], "Head shape")
    drive: Drive = choice("torx", ["torx", "torx", "slot", "cross", "hex_socket"], "Drive")
    mixed_drives: bool = choice(False, [False] * 5 + [True], "Give each screw a random drive")
    drive_rotation: float = number(0, "deg", (-180, 180), (-180, 180), "Rotation of the drives")
    random_rotation: bool = choice(True, None, "Turn each screw at random")
    threads: bool = choice(False, None, "Model the threads, which then cut into their holes")
    length: float = number(10, "mm", (5, 25), (8, 14), "Longest shank; shorter where the boss is shallow")
    boss_diameter: float = number(8, "mm", (6, 15), (7, 11), "Diameter of the bosses")
    boss_flare: float = number(3, "mm", (0, 7), (0, 5), "How much wider each side of a boss is where it meets the case")
    standoff: float = number(0.5, "mm", (0, 10), (0, 2.5), "Extra distance between cover screws and the case")
    sink: float = number(1, "mm", (-4, 4), (-1, 3), "How far the cover screws' seats lie below the plate's top")
    collar_height: float = number(0, "mm", (0, 6), (0, 3), "Wall around each cover screw; under 1.5 it is left out")
    lower_count: int = number(3, "", (2, 3), (2, 3), "Cover screws at the only gear (B); A has two at the lower gear")
    lower_angle_1: float = number(190, "deg", (-180, 360), (165, 220), "First screw at the lower gear")
    lower_angle_2: float = number(-5, "deg", (-180, 360), (-45, 20), "Second screw at the lower gear")
    lower_angle_3: float = number(90, "deg", (-180, 360), (60, 125), "Third screw at the only gear (B)")
    upper_count: int = number(2, "", (1, 3), (1, 3), "Cover screws at the upper gear (A)")
    upper_angle_1: float = number(20, "deg", (-180, 360), (-10, 120), "First screw at the upper gear")
    upper_angle_2: float = number(170, "deg", (-180, 360), (100, 200), "Second screw at the upper gear")
    upper_angle_3: float = number(95, "deg", (-180, 360), (-10, 200), "Third screw at the upper gear")
    missing_share: float = number(0.5, "", (0, 1), (0.1, 1), "Share of cover screws gone in stage screws_missing")
    surface: Surface = Surface()


class Internals(Parameters):
    worm_module: float = number(0.9, "mm", (0.6, 1.5), (0.7, 1.1), "Module of the worm and the lower gear")
    gear_module: float = number(1.2, "mm", (0.7, 2), (1, 1.7), "Module of pinion and upper gear, adjusted to mesh (A)")
    helix_angle: float = number(12, "deg", (-30, 30), (-20, 20), "Helix angle of pinion and upper gear (A)")
    spokes: int = number(8, "", (0, 14), (0, 12), "Spokes of the output gear")
    recess: float = number(3, "mm", (0, 6), (0.5, 5), "Depth of the recess between the output gear's rim and hub")
    armature_slots: int = number(8, "", (5, 14), (6, 12), "Slots of the armature")


class MotorParameters(Parameters):
    family: Family = choice("A1", ["A0", "A1", "A2", "B0", "B1"], "A has two gears, B one; the digit is the cover")
    stage: Stage = choice(
        "closed",
        ["closed"] * 6 + ["screws_missing", "cover_off", "cover_off", "gears_out"],
        "How far it is taken apart",
    )
    head_turn: Literal[0, 90, 180, 270] = choice(
        0, [0, 0, 90, 180, 270], "Degrees between head and pot, about the shaft"
    )
    mirrored: bool = choice(False, [False, True], "Put the gears on the other side of the shaft")
    detail_seed: int = number(0, "", (0, 2**31 - 1), (0, 2**31 - 1), "Seed of the small irregular details")
    pole_pot: PolePot = PolePot()
    connector: Connector = Connector()
    gear_container: GearContainer = GearContainer()
    cover: Cover = Cover()
    screws: Screws = Screws()
    internals: Internals = Internals()
