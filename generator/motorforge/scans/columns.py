"""Which of a table's columns are coordinates, colours and labels."""

from collections.abc import Sequence

import numpy as np

from motorforge.errors import UserError, suggest
from motorforge.scans.formats.names import AXES, CHANNELS, LABEL_NAMES, canonical, unique_names
from motorforge.scans.formats.table import Table

Columns = dict[str, np.ndarray]

_BLENSOR = (
    "time", "yaw", "pitch", "range", "noisy_range", "clean_x", "clean_y", "clean_z", *AXES, "label", *CHANNELS, "index"
)  # fmt: skip
_MOST_CLASSES = 64
_NOT_LABELS = ("intensity", "reflectance", "reflectivity", "ring", "instance", "return", "time", "index", "alpha")


def name_columns(table: Table, suffix: str, given: str | None) -> tuple[Columns, list[str]]:
    """The table's columns under names that say what they are, and a note if those were inferred."""
    values, notes = list(table.columns.values()), []
    if given is not None:
        names = [name.strip() for name in given.split(",")]
        if len(names) != len(values):
            raise UserError(f"--columns gives {len(names)} names, but the file has {len(values)} columns.")
    elif table.named:
        return dict(table.columns), []
    else:
        known = _usual_names(values, suffix)
        names = [name or own for name, own in zip([*known, *[""] * len(values)], table.columns, strict=False)]
        if len(values) > 3:
            notes = [f"Its columns have no names and were read as {','.join(names)}; --columns changes that."]
    return {name: column for name, column in zip(unique_names(names), values, strict=True) if name.strip("_")}, notes


def _usual_names(values: Sequence[np.ndarray], suffix: str) -> Sequence[str]:
    if suffix == ".numpy" and len(values) != len(_BLENSOR):
        raise UserError(f"BlenSor's files have {len(_BLENSOR)} columns, but this has {len(values)}. Pass --columns.")
    if len(values) == len(_BLENSOR):
        if suffix != ".numpy" and not _ranges_match(values):
            raise UserError("it has 16 nameless columns. Rename it to .numpy if it is BlenSor's, or pass --columns.")
        return _BLENSOR
    counts_rows = len(values[0]) > 8 and values[0].dtype != object and (np.diff(values[0][:1000]) == 1).all()
    if len(values) > 3 and counts_rows and not looks_like_labels(values[3]):
        raise UserError("its first column counts the rows, so it may not be x. Say which is which: --columns _,x,y,z")
    if suffix == ".pts" and len(values) in (4, 7):
        return (*AXES, "intensity", *CHANNELS)
    if len(values) == 4:
        return (*AXES, "label" if looks_like_labels(values[3]) else "")
    if len(values) == 7 and looks_like_labels(values[6]) and not (values[6] == 255).all():
        return (*AXES, *(CHANNELS if _look_like_colors(values[3:6]) else [""] * 3), "label")
    return (*AXES, *CHANNELS) if len(values) >= 6 and _look_like_colors(values[3:6]) else AXES


def _ranges_match(values: Sequence[np.ndarray]) -> bool:
    """BlenSor's fourth column is the length of the vector in the sixth to eighth."""
    if any(column.dtype == object for column in values):
        return False
    return bool(np.allclose(np.linalg.norm(values[5:8], axis=0), values[3], rtol=1e-3, equal_nan=True))


def _sample(column: np.ndarray) -> np.ndarray:
    sample = column[:: 1 + len(column) // 20_000]
    return sample[np.isfinite(sample)]


def looks_like_labels(column: np.ndarray) -> bool:
    """A few distinct whole numbers. A stray fraction among them is a fault to report, not a sign of intensities."""
    if column.dtype.kind in "OU":
        return len(set(column[:20_000])) <= _MOST_CLASSES
    sample = _sample(column)
    whole = sample == np.round(sample)
    mostly_whole = whole[sample != 0].sum() >= (~whole).sum() or len(np.unique(sample[~whole])) == 1 <= whole.sum()
    return bool(mostly_whole and sample.min(initial=0) >= -1 and len(np.unique(sample)) <= _MOST_CLASSES)


def _look_like_colors(channels: Sequence[np.ndarray]) -> bool:
    if any(channel.dtype == object for channel in channels):
        return False
    sample = np.nan_to_num(np.stack([channel[:: 1 + len(channel) // 20_000] for channel in channels]).astype(float))
    if sample.min(initial=0) < 0 or sample.max(initial=0) > 255:
        return False
    if sample.max(initial=0) > 1:
        return bool((sample == np.round(sample)).all())
    return not np.allclose(np.linalg.norm(sample, axis=0), 1, atol=0.01)  # Those are normals.


def take(columns: Columns, *wanted: str) -> list[np.ndarray] | None:
    """Remove and return the columns with these canonical names, if all of them are there."""
    by_name = {canonical(name): name for name in reversed(columns)} | {
        n.lower(): n for n in columns if n.lower() in AXES
    }
    if not set(wanted) <= set(by_name):
        return None
    return [columns.pop(by_name[name]) for name in wanted]


def take_points(columns: Columns) -> np.ndarray:
    axes = take(columns, *AXES)
    if axes is None:
        raise UserError(
            f"it has no x, y and z among its columns {', '.join(map(repr, columns))}. "
            "Name them with --columns, such as --columns _,x,y,z,label"
        )
    for name, axis in zip(AXES, axes, strict=True):
        if axis.dtype.kind not in "fiu":
            raise UserError(
                f"{name} holds {str(axis[0])[:40]!r}, which is not a plain number. "
                "Remove text and units from the values, or pass --columns."
            )
    points = np.empty((len(axes[0]), 3), np.float32 if np.result_type(np.float32, *axes) == np.float32 else np.float64)
    # In blocks, so that interleaved records are still in the cache when their y and z are copied.
    for start in range(0, len(points), 16384):
        for place, axis in enumerate(axes):
            points[start : start + 16384, place] = axis[start : start + 16384]
    return points


def take_colors(columns: Columns) -> np.ndarray | None:
    if channels := take(columns, *CHANNELS):
        if any(channel.dtype.kind not in "fiu" for channel in channels):
            return None
        if any(channel.itemsize > 1 for channel in channels):
            top = max(np.fmax.reduce(channel, initial=0) for channel in channels)
            scale = 255 if top <= 1 and channels[0].dtype.kind == "f" else 1 if top <= 255 else 1 / 257
            channels = [_bytes(channel, scale) for channel in channels]
    elif (found := take(columns, "rgb")) and found[0].dtype.kind in "fiu":
        packed = found[0]
        if packed.dtype.kind == "f":
            # PCL keeps the bytes in a float's bits, but text files may spell out the integer.
            spelt_out = 1 <= packed.max(initial=0) < 2**32
            packed = packed.astype(np.int64) if spelt_out else packed.astype("<f4", copy=False).view("<u4")
        channels = list(packed.astype("<u4", copy=False)[:, None].view(np.uint8).T[2::-1])
    else:
        return None
    return np.stack(channels, axis=1).astype(np.uint8, copy=False)


def _bytes(channel: np.ndarray, scale: float) -> np.ndarray:
    scaled = channel * np.float32(scale)
    return np.rint(np.fmax(scaled, 0, out=scaled), out=scaled).clip(max=255, out=scaled).astype(np.uint8)


def find_label_column(columns: Columns, given: str | None) -> str | None:
    """The name of the column that holds labels."""
    if given is not None:
        if given.isdecimal() and 1 <= int(given) <= len(columns):
            return list(columns)[int(given) - 1]
        matches = [given] if given in columns else [name for name in columns if canonical(name) == canonical(given)]
        if not matches:
            raise UserError(f"it has no field '{given}'. {suggest(given, columns)}")
        return matches[0]
    known = [name for name in columns if canonical(name) in LABEL_NAMES]
    if known:
        return min(known, key=lambda name: LABEL_NAMES.index(canonical(name)))
    scalars = [name for name in columns if name.lower().startswith("scalar_")]
    scalars = [name for name in scalars if not any(word in name.lower() for word in _NOT_LABELS)]
    likely = [name for name in scalars if looks_like_labels(columns[name])]
    return likely[0] if len(likely) == 1 else None
