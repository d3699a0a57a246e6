"""One pass over a product is usually enough. Where it leaves doubt, further looks from other angles settle it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from motorseg.networks.relief.scout import product_view
from motorseg.networks.relief.view import View, turned
from motorseg.networks.relief.votes import SAME_SCREW, Candidate

_SURE = 0.85
_DOUBTFUL = 0.2
_FURTHER_LOOKS = ((0.12, True), (np.pi - 0.12, False), (np.pi, True))
"""Turn and mirroring of each."""
_BORDER = 6
_SURENESS = (0.5, 0.9)
"""The mean chance of the labels at which a product is not believed in, and from which it fully is."""


@dataclass(frozen=True)
class Look:
    view: View
    spots: np.ndarray
    kept: np.ndarray
    """Which points the spots are."""
    logits: np.ndarray
    labels: np.ndarray
    candidates: Sequence[Candidate]

    def belief(self, product: np.ndarray) -> float:
        """From 0 to 1, that these spots are a product at all. Where clutter passes for one, its parts are a guess."""
        sureness = softmax(self.logits[product], axis=1).max(axis=1).mean() if len(product) else 0
        return float(np.interp(sureness, _SURENESS, (0, 1)))


def settled(look: Callable[[View], Look], points: np.ndarray, view: View, stride: int) -> Look:
    """The first look, or else the consensus of four."""
    first = look(view)
    product = first.kept[first.labels > 0]
    if len(product) < 100 or not _doubtful(first):
        return first
    # The labels frame the product better than the scout could.
    product = points.take(product[:: len(product) // 20_000 + 1], axis=0)
    square = product_view(product, product, view.axes[2], view.pitch, stride)
    views = [View(turned(square.axes, *how), square.centre, square.pitch, square.size) for how in _FURTHER_LOOKS]
    return _consensus([*map(look, views), first], points)


def _doubtful(look: Look) -> bool:
    edges = look.spots[look.labels > 0, :2]
    cut_off = np.count_nonzero((edges < _BORDER) | (edges > np.subtract(look.view.size, _BORDER))) > 100
    # A side screw shows too little of itself to be sure of, and more looks do not change that.
    facing = [candidate for candidate in look.candidates if candidate.axis[2] > 0.7]
    return bool(cut_off) or any(_DOUBTFUL < candidate.confidence < _SURE for candidate in facing)


def _consensus(looks: Sequence[Look], points: np.ndarray) -> Look:
    """In the first look's view. A look that misses a screw counts as no confidence in it."""
    view, kept = looks[0].view, np.unique(np.concatenate([look.kept for look in looks]))
    chances = np.zeros((len(kept), looks[0].logits.shape[1]), np.float32)
    groups: list[list[Candidate]] = []
    for look in looks:
        chances[np.searchsorted(kept, look.kept)] += softmax(look.logits, axis=1)
        for own in look.candidates:
            centre, axis = view.to_spots(look.view.to_points(own.centre)), view.axes @ (own.axis @ look.view.axes)
            same = (g for g in groups if g[0].kind == own.kind and np.linalg.norm(g[0].centre - centre) < SAME_SCREW)
            group = next(same, None)
            if group is None:
                groups.append(group := [])
            group.append(Candidate(centre, axis, own.kind, own.confidence))
    candidates = []
    for group in groups:
        weights = np.array([member.confidence for member in group])
        centre, axis = weights @ [m.centre for m in group] / weights.sum(), weights @ [m.axis for m in group]
        confidence = min(float(weights.sum()) / len(looks), float(weights.max()))
        candidates.append(Candidate(centre, axis / np.linalg.norm(axis), group[0].kind, confidence))
    spots = view.to_spots(points.take(kept, axis=0)).astype(np.float32)
    return Look(view, spots, kept, np.log(chances + 1e-9), chances.argmax(axis=1), candidates)
