"""Commands that look at scan files and datasets, and move data in and out."""

import sys
from json import dumps
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter

from motorforge.cli.console import Flag, UnitName, note, tracked
from motorforge.scans.read_options import ExportFormat, ReadOptions

Reading = Annotated[ReadOptions | None, Parameter(name="*", group="Reading scan files")]
SplitName = Literal["train", "validation", "test"]


def register(app: App) -> None:
    for command in (info, preview, convert, export, check):
        app.command(command)
    app.command(import_, name="import")


def info(path: Path, /, *, json: Flag = False, index: int | None = None, reading: Reading = None) -> None:
    """Show what a scan file or a dataset holds.

    Args:
        path: A scan file, or a dataset's folder.
        json: Print JSON.
        index: Show only this scan of a dataset.
    """
    from motorforge.scans.info import as_text, describe

    summary = describe(path, reading, index=index)
    note(summary.pop("notes", []))
    print(dumps(summary) if json else as_text(summary))


def preview(
    path: Path,
    out: Path,
    /,
    *,
    index: int | None = None,
    count: int = 9,
    view: Literal["auto", "top", "bottom", "front", "side"] = "auto",
    width: int = 1500,
    reading: Reading = None,
) -> None:
    """Draw a scan file, or a contact sheet of a dataset.

    Args:
        path: A scan file, or a dataset's folder.
        out: The picture, .png or .jpg.
        index: Draw only this scan of a dataset.
        count: How many of a dataset's scans to draw.
        view: From where to look. The named views take z as up.
        width: In pixels.
    """
    from motorforge.previews.files import write_preview

    note(write_preview(path, out, reading, index=index, count=count, view=view, width=width))
    print(out)


def convert(
    source: Path, out: Path, /, *, index: int | None = None, class_colors: Flag = False, reading: Reading = None
) -> None:
    """Write a scan in another format, with its rows, unit and frame unchanged.

    Args:
        source: A scan file, or a dataset's folder.
        out: Ends in .ply, .pcd, .npy, .npz, .csv, .txt or .xyz.
        index: Which scan of a dataset.
        class_colors: Replace the scan's own colours with those of its classes.
    """
    from motorforge.scans import writing

    note(writing.convert(source, out, reading, index=index, class_colors=class_colors))
    print(out)


def import_(
    out: Path,
    /,
    *files: Annotated[Path, Parameter(name="FILE")],
    unit: UnitName | None = None,
    split: SplitName | None = None,
    validation: float = 0.0,
    unlabelled: Flag = False,
    reading: Reading = None,
) -> None:
    """Make a dataset from your own labelled scans, or add to one.

    Args:
        out: The dataset's folder.
        files: Scan files, or folders of them.
        unit: The files' unit. Needed unless they state it, or only one is plausible for the classes.
        split: Where these scans go. By default the split that their folder is named after, or else train.
        validation: The share of these training scans, from the end, to set aside for validation.
        unlabelled: Accept scans that have no labels.
    """
    from motorforge.scans.importing import import_scans

    result = import_scans(
        out, files, reading, unit=unit, split=split, validation=validation, unlabelled=unlabelled, progress=tracked
    )
    note(result.notes)
    splits = ", ".join(f"{count:,} {name}" for name, count in result.added.items())
    repeated = f"; {result.repeated:,} were there already" if result.repeated else ""
    print(f"{out}: added {splits or 'no'} scans{repeated}")


def export(
    dataset: Path, out: Path, /, *, format: ExportFormat, split: SplitName | None = None, blocks: int | None = None
) -> None:
    """Write a dataset for other training code, or as a file per scan.

    Args:
        dataset: The dataset's folder.
        out: A new or empty folder.
        format: hdf5 is 2,048-point data/label blocks, pointcept a folder per scan, paper the motor paper's NPY.
        split: Export only this split.
        blocks: For hdf5, the most blocks per scan. By default every point is kept.
    """
    from motorforge.scans.exporting import export_dataset

    count = export_dataset(dataset, out, format, split=split, blocks=blocks, progress=tracked)
    print(f"{out}: {count:,} scans as {format}")


def check(dataset: Path, /) -> None:
    """Read a whole dataset and name what is damaged. Exits with 1 if anything is.

    Args:
        dataset: The dataset's folder.
    """
    from motorforge.scans.checking import check_dataset

    report = check_dataset(dataset, lambda files: tracked(files, "Checking"))
    note(report.notes)
    print(*report.problems, f"{dataset}: {report.sound:,} sound scans, {len(report.problems):,} problems", sep="\n")
    if report.problems:
        sys.exit("Move the damaged files away, then run the command that made the dataset again to replace them.")
