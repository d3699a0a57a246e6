"""Markdown tables, and how much of a difference is noise."""

import math
import statistics
from collections.abc import Iterable, Sequence

from scipy import stats


def markdown(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join([f"### {title}", "", *(f"| {' | '.join(cells)} |" for cells in lines)])


def figure(value: float | None, digits: int = 3) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def noise(values: Sequence[float]) -> float | None:
    """How far from the mean of these seeds one more run of the same thing stays, 19 times in 20."""
    count = len(values)
    if count < 2:
        return None
    return float(stats.t.ppf(0.975, count - 1)) * statistics.stdev(values) * math.sqrt(1 + 1 / count)


def compared(value: float | None, reference: Sequence[float]) -> str:
    """The figure, in bold if it differs from the reference's seeds by more than their noise."""
    spread = noise(reference)
    if value is None or spread is None or abs(value - statistics.fmean(reference)) <= max(spread, 0.0005):
        return figure(value)
    return f"**{figure(value)}**"
