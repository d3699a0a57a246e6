"""From the points' votes to screws. Lengths are in pixels."""

from dataclasses import dataclass, replace

import numpy as np

from motorseg.networks.relief.directions import square_to_faces

GOOD_VOTE = 3.5
"""A vote this near to its screw is a good one, which is what a point's `quality` predicts."""
SAME_SCREW = 8.0
_HEAD_AREA = 25
"""Pixels of good votes from which a head counts as fully seen."""
_LEAST_CONFIDENCE = 0.15
_SEAT = (9, 20)
"""The ring around a head that shows what it sits in."""
_FACE_REACH = 42
"""Faces further from every screw count a quarter at first: a long, sloping arm must not outvote the seats."""
_MOST_SCREWS = 200
"""Of one product. It bounds the time that a badly trained network can take."""


@dataclass(frozen=True)
class Votes:
    spots: np.ndarray
    centres: np.ndarray
    axes: np.ndarray
    kinds: np.ndarray
    """(N, kinds) chances."""
    quality: np.ndarray


@dataclass(frozen=True)
class Candidate:
    centre: np.ndarray
    axis: np.ndarray
    kind: int
    confidence: float


def gather(votes: Votes) -> list[Candidate]:
    """Mean shift from the best vote that is left, until none is."""
    left = votes.quality.copy()
    candidates: list[Candidate] = []
    for _ in range(_MOST_SCREWS):
        if left.max(initial=0) <= 0.1:
            break
        seed = int(np.argmax(left))
        centre = votes.centres[seed]
        for _shift in range(4):
            distances = np.linalg.norm(votes.centres - centre, axis=1)
            members = np.flatnonzero((distances < GOOD_VOTE) & (left > 0))
            weights = left[members] ** 2 / (left[members] ** 2).sum()
            centre = weights @ votes.centres[members]
        axis = weights @ votes.axes[members]
        confidence = _confidence(votes.spots[members], left[members])
        kind = int(np.argmax(weights @ votes.kinds[members]))
        if confidence >= _LEAST_CONFIDENCE and all(
            np.linalg.norm(centre - other.centre) > SAME_SCREW for other in candidates
        ):
            candidates.append(Candidate(centre, axis / np.linalg.norm(axis), kind, confidence))
        left[distances < SAME_SCREW], left[seed] = 0, 0
    return candidates


def _confidence(spots: np.ndarray, quality: np.ndarray) -> float:
    """The quality of the better half of the votes, lowered if they come from only a sliver of a head."""
    cells = len(np.unique((spots[:, :2] // 2) @ np.array([1, 1 << 16])))
    return float(np.sort(quality)[len(quality) // 2 :].mean() * min(4 * cells / _HEAD_AREA, 1))


def squared(candidates: list[Candidate], product: np.ndarray, labels: np.ndarray) -> list[Candidate]:
    """Screws sit square on flat faces, which fix an axis far better than a warped head does.

    Screws of one kind whose axes agree share their faces. One that is seen from the side shows none and stays as it is.
    """
    result = list(candidates)
    waiting = sorted((i for i, c in enumerate(candidates) if c.axis[2] > 0.7), key=lambda i: -candidates[i].confidence)
    while waiting:
        first = candidates[waiting[0]]
        group = [i for i in waiting if candidates[i].kind == first.kind and candidates[i].axis @ first.axis > 0.985]
        waiting = [i for i in waiting if i not in group]
        sure = [candidates[i] for i in group if candidates[i].confidence >= 0.5 * first.confidence]
        distances = np.min([np.linalg.norm(product - screw.centre, axis=1) for screw in sure], axis=0, initial=np.inf)
        # Only the part that the screws sit in: a round neighbour has a level line at any tilt.
        seat = labels == np.bincount(labels[(distances > _SEAT[0]) & (distances < _SEAT[1])], minlength=1).argmax()
        faces = seat & ((distances < _FACE_REACH) | (np.arange(len(product)) % 4 == 0))
        if faces.sum() >= 100:
            axis = square_to_faces(product[faces], product[seat], np.sum([screw.axis for screw in sure], axis=0))
            for i in group:
                result[i] = replace(candidates[i], axis=axis)
    return result
