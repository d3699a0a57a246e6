"""The ways in which a real sensor errs. Each has a switch and a random stream of its own."""

from motorforge.parameters import Parameters, choice, declarations, number


class Defects(Parameters):
    shadows: bool = choice(True, None, "No points where the projector or second camera cannot see")
    noise: bool = choice(True, None, "Correlated depth noise that grows with range and angle")
    edge_rounding: bool = choice(True, None, "Rounded edges, and mixed pixels between near and far")
    warp: bool = choice(True, None, "Bumps and spikes on shiny, curved surfaces such as screw heads")
    dropout: bool = choice(True, None, "Holes on steep, dark or shiny faces, at edges and in patches")
    outliers: bool = choice(True, None, "Stray points and streaks along the line of sight")
    quantisation: bool = choice(True, None, "Depth in steps of disparity, on cameras that have them")
    noise_scale: float = number(1, "", (0, 100), (0.85, 1.6), "Noise against the preset's")
    rounding_scale: float = number(1, "", (0, 4), (0.8, 1.4), "Width of the edge rounding against the preset's")
    mixing_scale: float = number(1, "", (0.2, 5), (0.8, 1.8), "Largest step that is rounded, against the preset's")
    fringe: float = number(3, "px", (0, 30), (1, 5), "How far silhouette points trail off along the line of sight")
    warp_height: float = number(2, "mm", (0, 10), (1, 3), "Typical height of bumps on a mirror-like surface")
    extra_gloss: float = number(0, "", (0, 1), (0, 0.15), "Added to every material's gloss, as by oil or wear")
    steepest_angle: float = number(
        76, "deg", (30, 90), (68, 82), "Angle of incidence at which a matt surface drops out"
    )
    hole_share: float = number(0.01, "", (0, 0.8), (0, 0.03), "Share of the points lost in patches")
    outlier_share: float = number(0.0045, "", (0, 0.2), (0.004, 0.006), "Share of the points that are strays")
    warp_ripple: float = number(
        0, "", (0, 1), None, "Draws bumps out into ridges with a trough beside them, as glare does"
    )


ALL_OFF = {path: False for path, declaration in declarations(Defects).items() if declaration.kind == "choice"}
"""The rules of `--clean`."""
CLEAN = Defects.model_validate(ALL_OFF)
