"""From what a file calls its labels to class ids."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from motorforge.errors import UserError
from motorforge.scans.classes import IGNORE, ClassSet
from motorforge.scans.formats.arrays import load_npy

_SIDE_FILE_SUFFIXES = (".labels", ".seg")
_UNSIGNED_IGNORE = 2**32 - 1
"""PCL's labels are unsigned, so -1 is stored as this."""


def smallest_signed(values: np.ndarray) -> np.ndarray:
    lowest = min(int(values.min(initial=0)), -int(values.max(initial=0)) - 1)
    return values.astype(np.min_scalar_type(lowest), copy=False)


def whole_ids(values: np.ndarray, what: str = "label") -> np.ndarray:
    """Signed ids from a numeric column. NaN, which is CloudCompare's "no value", means ignore."""
    if values.dtype.kind == "f":
        wrong = (values != np.round(values)) & ~np.isnan(values) | (np.abs(values) > 2**53)
        if wrong.any():
            row = int(np.argmax(wrong))
            raise UserError(f"row {row + 1} has the {what} {values[row]:g}, which is not a whole number.")
        values = np.nan_to_num(values, nan=IGNORE)
    elif values.dtype == np.uint32 and values.max(initial=0) == _UNSIGNED_IGNORE:
        values = np.where(values == _UNSIGNED_IGNORE, IGNORE, values.astype(np.int64))
    return smallest_signed(values)


def named_ids(words: np.ndarray) -> tuple[np.ndarray, ClassSet]:
    """Ids for a column of class names, in alphabetical order. An empty cell means ignore."""
    names = sorted(set(words.tolist()) - {""})
    ids = {name: place for place, name in enumerate(names)} | {"": IGNORE}
    return smallest_signed(np.array([ids[word] for word in words.tolist()], np.int64)), ClassSet(tuple(names))


def count_labels(labels: np.ndarray) -> dict[int, int]:
    if labels.itemsize <= 2 and len(labels):
        lowest = int(labels.min())
        counts = np.bincount(labels.astype(np.intp) - lowest)
        return {int(place) + lowest: int(counts[place]) for place in np.flatnonzero(counts)}
    return dict(zip(*(array.tolist() for array in np.unique(labels, return_counts=True)), strict=True))


def relabel(labels: np.ndarray, mapping: Mapping[int, int]) -> np.ndarray:
    """Ids that `mapping` lacks stay as they are."""
    old = np.array(list(count_labels(labels)), np.int64)
    new = np.array([mapping.get(label, label) for label in old.tolist()], np.int64)
    return smallest_signed(new)[np.searchsorted(old, labels)]


def find_side_file(scan: Path, pattern: str | None) -> Path | None:
    """The label file that `pattern` names, from here or from the scan's folder, or one that lies beside the scan."""
    if pattern is None:
        return next((path for suffix in _SIDE_FILE_SUFFIXES if (path := scan.with_suffix(suffix)).is_file()), None)
    path = Path(pattern.replace("{stem}", scan.stem))
    candidates = (scan.parent / path, path) if "{stem}" in pattern else (path, scan.parent / path)
    return next((candidate for candidate in candidates if candidate.is_file()), None)


def read_side_file(path: Path, count: int) -> np.ndarray:
    from motorforge.scans.formats.text import read_column  # Other files need not wait for numba.

    try:
        values = load_npy(path).reshape(-1) if path.suffix.lower() == ".npy" else read_column(path)
    except UserError as error:
        raise UserError(f"in its label file {path}, {error}") from error
    if len(values) != count:
        raise UserError(f"it has {count:,} rows, but {path} has {len(values):,} labels.")
    return values


def parse_pairs(spec: str, option: str) -> dict[str, str]:
    """`a=b,c=d`, or the name of a file with one such pair a line."""
    from_file = "=" not in spec
    if from_file and not Path(spec).is_file():
        raise UserError(f"{option} takes pairs such as a=b,c=d or a file of them, and {spec!r} is neither.")
    entries = Path(spec).read_text("utf-8-sig", "replace").splitlines() if from_file else spec.split(",")
    pairs: dict[str, str] = {}
    for entry in filter(None, (entry.strip(" \t,;") for entry in entries)):
        match = re.fullmatch(r'"?(.+?)"?\s*[=,;\t]\s*"?(.+?)"?', entry) or re.fullmatch(r"(\S+)\s+(.+)", entry)
        if not match:
            raise UserError(f"{option}: {entry[:60]!r} is not a pair such as a=b.")
        if pairs.setdefault(match[1], match[2]) != match[2]:
            raise UserError(f"{option} gives {match[1]} twice, as {pairs[match[1]]} and as {match[2]}.")
    return pairs


def class_id(word: str, classes: ClassSet) -> int:
    if word in classes.names:
        return classes.id_of(word)
    if word == "ignore":
        return IGNORE
    return int(word) if re.fullmatch(r"-1|\d{1,9}", word) else classes.id_of(word)


def labels_from_colors(colors: np.ndarray, measured: np.ndarray, spec: str, classes: ClassSet) -> np.ndarray:
    table: dict[int | str, int] = {}
    for color, name in parse_pairs(spec, "--label-colors").items():
        if not re.fullmatch(r"#?[0-9a-fA-F]{6}|\*", color):
            raise UserError(f"--label-colors: {color!r} is not a colour such as ff0000.")
        table[color if color == "*" else int(color.lstrip("#"), 16)] = class_id(name, classes)
    packed = colors.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    unknown = {color: count for color, count in count_labels(packed[measured]).items() if color not in table}
    if unknown and "*" not in table:
        commonest = sorted(unknown, key=lambda color: -unknown[color])[:8]
        listed = ", ".join(f"{color:06x} ({unknown[color]:,} points)" for color in commonest)
        raise UserError(f"--label-colors lacks {len(unknown):,} of its colours: {listed}. Add them, or *=ignore.")
    return relabel(packed, {color: table.get(color, table.get("*", IGNORE)) for color in count_labels(packed)})


def map_labels(labels: np.ndarray, own: ClassSet | None, classes: ClassSet, spec: str | None) -> np.ndarray:
    """Apply the user's map. Labels that it leaves out go by name if the file has names, else they stay."""
    pairs = parse_pairs(spec, "--label-map") if spec else {}
    for key in pairs:
        if not re.fullmatch(r"-?\d+|\*", key) and not (own and key in own.names):
            raise UserError(f"--label-map: {key!r} is not one of the file's labels. Write the id first: 10=cover.")
    targets = {key: class_id(word, classes) for key, word in pairs.items()}
    mapping = {}
    for label in count_labels(labels):
        name = own.names[label] if own and 0 <= label < len(own.names) else None
        if (key := name if name in targets else str(label)) in targets:
            mapping[label] = targets[key]
        elif name is not None and (name in classes.names or "*" not in targets):
            try:
                mapping[label] = class_id(name, classes)
            except UserError as error:
                raise UserError(f"{error} Pass --classes, or map '{name}' with --label-map.") from error
        elif "*" in targets and label != IGNORE:
            mapping[label] = targets["*"]
    return relabel(labels, mapping) if mapping else labels
