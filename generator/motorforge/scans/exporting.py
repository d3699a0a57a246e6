"""Write a dataset in the layouts that other training code and viewers read."""

import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np

from motorforge.errors import UserError, suggest
from motorforge.scans.atomic import PARTIAL_SUFFIX
from motorforge.scans.cloud import cloud_of
from motorforge.scans.dataset import Dataset
from motorforge.scans.drafts import new_hdf5
from motorforge.scans.manifest import write_manifest
from motorforge.scans.paper import paper_array
from motorforge.scans.read_options import ExportFormat
from motorforge.scans.scan import Scan, Split
from motorforge.scans.writing import write_cloud

BLOCK_POINTS = 2048
_BLOCKS_PER_FILE = 4096

Numbered = Iterable[tuple[int, Scan]]


def export_dataset(
    dataset: Path | str,
    out: Path | str,
    format: ExportFormat,
    *,
    split: Split | None = None,
    blocks: int | None = None,
    progress: Callable[[Sequence[int], str], Iterable[int]] = lambda indices, _: indices,
) -> int:
    """Export to a new or empty folder, in metres, and return the number of scans. `import_scans` reads it back.

    `hdf5` deals each scan's points at random into blocks of 2,048. `blocks` keeps only so many of each scan.
    """
    if format not in get_args(ExportFormat):
        raise UserError(f"Unknown format '{format}'. {suggest(format, get_args(ExportFormat))}")
    if blocks is not None and (blocks < 1 or format != "hdf5"):
        raise UserError("--blocks must be 1 or more, and goes with --format hdf5 only.")
    source, out = Dataset(dataset), Path(out)
    if out.exists() and (out.is_file() or any(path.suffix != PARTIAL_SUFFIX for path in out.iterdir())):
        raise UserError(f"{out} exists and is not an empty folder. Export to a new one, so that nothing gets mixed.")
    if not (indices := source.indices(split)):
        raise UserError(f"{dataset} has no {split} scans.")

    # Built aside, so that an export which failed cannot pass for a smaller dataset.
    draft = out / f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}"
    draft.mkdir(parents=True)
    try:
        files: list[Path] = []
        for name in dict.fromkeys(source.entries[index].split for index in indices):
            scans = ((index, source[index]) for index in progress(source.indices(name), f"Exporting {name}"))
            files += _write_hdf5(draft, name, scans, blocks) if format == "hdf5" else _write_each(draft, scans, format)
        write_manifest(draft, files, source.classes)
        for path in list(draft.iterdir()):
            path.rename(out / path.name)
    finally:
        shutil.rmtree(draft)
    return len(indices)


def _write_each(folder: Path, scans: Numbered, format: str) -> Iterator[Path]:
    for index, scan in scans:
        split = "val" if format == "pointcept" and scan.split == "validation" else scan.split
        path = folder / split / f"scan_{index:06d}"
        path.parent.mkdir(exist_ok=True)
        if format == "pointcept":
            _write_pointcept(path, scan)
        elif format == "paper":
            np.save(path := path.with_suffix(".npy"), paper_array(scan))
        else:
            cloud = replace(cloud_of(scan), colors=None) if format in ("ply", "pcd") else cloud_of(scan)
            write_cloud(path := path.with_suffix(f".{format}"), cloud)
        yield path


def _write_pointcept(folder: Path, scan: Scan) -> None:
    folder.mkdir()
    np.save(folder / "coord.npy", cloud_of(scan).points)
    np.save(folder / "segment.npy", scan.labels.astype(np.int32))
    np.save(folder / "instance.npy", scan.instances.astype(np.int32))
    # Never class colours: a network would read the answer from its input.
    np.save(folder / "color.npy", np.zeros(scan.points.shape, np.uint8) if scan.colors is None else scan.colors)


def _write_hdf5(folder: Path, split: str, scans: Numbered, blocks: int | None) -> list[Path]:
    files = []
    for number, batch in enumerate(_batches(_blocks(index, scan, blocks) for index, scan in scans)):
        files.append(folder / f"{split}_{number:03d}.h5")
        with new_hdf5(files[-1]) as draft:
            for name in batch[0]:
                draft.add_raw(draft.file, name, np.concatenate([arrays[name] for arrays in batch]))
    (folder / f"{split}_files.txt").write_text("".join(f"{file.name}\n" for file in files), "utf-8")
    return files


def _blocks(index: int, scan: Scan, most: int | None) -> dict[str, np.ndarray]:
    """The last block is filled up with repeated points; `count` says how many of a block's rows are no repeats."""
    order = np.random.default_rng(index).permutation(len(scan.points))[: most and most * BLOCK_POINTS]
    starts = np.arange(0, len(order), BLOCK_POINTS)
    rows = np.resize(order, (len(starts), BLOCK_POINTS))
    return {
        "data": cloud_of(scan).points.take(rows, axis=0),
        "label": scan.labels[rows].astype(np.int16),
        "scan": np.full(len(starts), index),
        "count": np.minimum(len(order) - starts, BLOCK_POINTS),
    }


def _batches(scans: Iterable[dict[str, np.ndarray]]) -> Iterator[list[dict[str, np.ndarray]]]:
    batch, size = [], 0
    for arrays in scans:
        batch.append(arrays)
        if (size := size + len(arrays["data"])) >= _BLOCKS_PER_FILE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
