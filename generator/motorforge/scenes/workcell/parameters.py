"""Everything that can be set on a workcell. Counts are upper limits: what finds no free floor is left out."""

from typing import Literal

from motorforge.parameters import Parameters, choice, number

Posture = Literal["stand", "walk", "reach", "bend", "crouch", "lie"]
Mount = Literal["bench", "line", "trolley", "agv"]
Load = Literal["none", "mast", "boxes", "rack"]


class Room(Parameters):
    length: float = number(5, "m", (2.5, 30), (3.8, 6), "Size of the cell along x")
    width: float = number(4, "m", (2.5, 30), (3, 4.6), "Size of the cell along y")
    height: float = number(3, "m", (2.7, 12), (2.7, 3.2), "Height of the walls")
    walls: int = number(2, "", (0, 4), (0, 3), "Sides that have a wall, whole or in part")
    ceiling: bool = choice(False, [False, True], "Close the room at the top; a ceiling is class other")
    crop_height: float = number(2.2, "m", (0.5, 15), (1.85, 3.1), "Scans are cut to the cell, and off at this height")
    floor_band: float = number(
        0.07, "m", (0, 0.3), None, "Every point below this height is labelled floor, as in COVERED; 0 labels by body"
    )


class Furniture(Parameters):
    assembly_lines: int = number(1, "", (0, 8), (0, 2), "Assembly lines with their stations")
    tables: int = number(1, "", (0, 30), (0, 2), "Tables and desks, apart from robots' benches")
    terminals: int = number(1, "", (0, 20), (0, 1), "Control panels and slanted desks on columns")
    clutter: int = number(4, "", (0, 100), (2, 7), "Shelves, cabinets, chairs, stands, bins and crates")


class Robots(Parameters):
    count: int = number(2, "", (0, 12), (1, 3), "Cobots")
    axes: Literal["any", "six", "seven"] = choice("any", None, "Joints of each arm")
    mount: Literal["any", Mount] = choice("any", None, "What each arm stands on")
    reach: float = number(0.8, "m", (0.5, 1.6), (0.6, 0.95), "Reach of a typical arm; each differs by up to 15%")
    joint_speed: float = number(30, "deg/s", (0, 180), (10, 50), "Top speed of the joints in a sequence")


class Agvs(Parameters):
    count: int = number(1, "", (0, 12), (0, 2), "Automated guided vehicles, apart from those that carry an arm")
    load: Literal["any", Load] = choice("any", None, "What each carries; it is labelled agv too")
    speed: float = number(0.5, "m/s", (0, 2), (0.1, 0.8), "Speed in a sequence, where the floor is free")


class People(Parameters):
    count: int = number(1, "", (0, 20), (0, 3), "People")
    posture: Literal["any", Posture] = choice("any", None, "What each is doing")
    height: float = number(1.75, "m", (1.2, 2), (1.62, 1.86), "Typical height; each differs by up to 6%")
    girth: float = number(1, "", (0.7, 1.6), (0.95, 1.3), "Typical build with clothes; each differs by up to 12%")
    speed: float = number(1, "m/s", (0, 2.5), (0.6, 1.5), "Walking speed in a sequence, where the floor is free")
    encounter: Literal["none", "near_miss", "contact"] = choice(
        "none", ["none"] * 3 + ["near_miss", "contact"], "Have the first person reach for a robot, or touch it"
    )
    gap: float = number(0.1, "m", (0.01, 0.5), (0.02, 0.25), "The most that a near miss leaves between them")


class WorkcellParameters(Parameters):
    room: Room = Room()
    furniture: Furniture = Furniture()
    robots: Robots = Robots()
    agvs: Agvs = Agvs()
    people: People = People()
