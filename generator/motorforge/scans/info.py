"""What a scan file or a dataset holds, as plain values that `json.dumps` accepts."""

from collections import Counter
from pathlib import Path
from typing import Any

from motorforge.scans.cloud import Cloud, finite_rows
from motorforge.scans.labels import count_labels
from motorforge.scans.read_options import ReadOptions
from motorforge.scans.reading import is_dataset, read_cloud

SCANS_COUNTED = 1000
"""Of a larger dataset only this many scans are opened, evenly spread."""


def describe(path: Path | str, options: ReadOptions | None = None, *, index: int | None = None) -> dict[str, Any]:
    """Describe a scan file, a dataset, or scan `index` of a dataset."""
    path = Path(path)
    if index is not None or not is_dataset(path):
        return describe_cloud(read_cloud(path, options, index=index))
    summary = describe_dataset(path)
    return summary | describe_cloud(read_cloud(path, options)) if summary["scans"] == 1 else summary


def describe_cloud(cloud: Cloud) -> dict[str, Any]:
    """Bounds are those of the finite rows, in the file's own unit. Labels are counted over all rows."""
    finite = finite_rows(cloud.points)
    axes = [axis[finite] for axis in cloud.points.T] if finite.any() else []
    return {
        "points": len(cloud.points),
        "finite": int(finite.sum()),
        "measured": int(cloud.measured.sum()),
        "min": [float(axis.min()) for axis in axes] or None,
        "max": [float(axis.max()) for axis in axes] or None,
        "labels": {} if cloud.labels is None else count_labels(cloud.labels),
        "class_names": list(cloud.classes.names) if cloud.classes else None,
        "unit": cloud.unit,
        "colors": cloud.colors is not None,
        "fields": list(cloud.fields),
        "notes": list(cloud.notes),
    }


def describe_dataset(folder: Path | str) -> dict[str, Any]:
    """`points`, `labels` and `screws` are totals over `scans_counted` scans."""
    from motorforge.scans.dataset import Dataset  # Other files need not wait for h5py.

    dataset = Dataset(folder)
    counted = dataset.spread(SCANS_COUNTED)
    labels: Counter[int] = Counter()
    screws = 0
    for index in counted:
        with dataset.group(index) as group:
            labels.update(count_labels(group["labels"][()]))
            screws += len(group["screws"]["position"]) if len(group.get("screws", ())) else 0
    return {
        "scans": len(dataset),
        "splits": dict(Counter(entry.split for entry in dataset.entries.values())),
        "scans_counted": len(counted),
        "points": labels.total(),
        "labels": dict(sorted(labels.items())),
        "screws": screws,
        "class_names": list(dataset.classes.names),
        "unit": "m",
        **vars(dataset.header),
    }


def as_text(summary: dict[str, Any]) -> str:
    """A description as lines for a terminal."""
    rows = []
    if "scans" in summary:
        splits = ", ".join(f"{count:,} {split}" for split, count in summary["splits"].items())
        rows.append(("scans", f"{summary['scans']:,} ({splits})"))
        if summary["scans_counted"] < summary["scans"]:
            rows.append(("counted", f"{summary['scans_counted']:,} of them, for the figures below"))
        rows += [("seed", str(summary["seed"])), ("screws", f"{summary['screws']:,}")]
    rows += [(key, f"{summary[key]:,}") for key in ("points", "finite", "measured") if key in summary]
    rows += [(key, " ".join(f"{value:.10g}" for value in summary[key])) for key in ("min", "max") if summary.get(key)]
    rows.append(("unit", summary["unit"] or "not stated"))
    if extras := ["colours"] * summary.get("colors", False) + summary.get("fields", []):
        rows.append(("also holds", ", ".join(extras)))
    names = dict(enumerate(summary["class_names"] or ())) | {-1: "ignored"}
    longest = max(len(names.get(label, " ")) for label in summary["labels"] or [-1])
    for label, count in summary["labels"].items():
        share = count / summary["points"]
        rows.append((f"label {label}", f"{names.get(label, ''):{longest}} {count:>13,} {share:7.2%}"))
    if not summary["labels"]:
        rows.append(("labels", "none"))
    # Names come from the file, and must not reach the terminal as control codes.
    return "\n".join("".join(filter(str.isprintable, f"{key:<11} {value}")) for key, value in rows)
