"""Commands that apply a model to scans."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from motorforge.cli.console import Flag, UnitName, note
from motorforge.errors import UserError

if TYPE_CHECKING:
    from motorseg.predicting import Answer, ScanFile


@dataclass(frozen=True, kw_only=True)
class Options:
    model: str = "motor"
    """A training run's folder, or a shipped model: motor or workcell."""
    unit: UnitName | None = None
    """The scan's unit. It is inferred where only one is plausible."""
    hand_eye: Path | None = None
    """A file with the 4x4 matrix robot_from_scan, translation in the scan's unit, to answer in the robot's frame."""
    picture: Path | None = None
    """Draw the result to this .png, or into this folder for several scans."""
    min_confidence: float = 0.5
    """Leave out screws below it."""
    dbscan: Flag = False
    """Take the screws from the model's labels by the motor paper's post-processing."""
    index: int | None = None
    """Take only this scan of a dataset."""
    columns: str | None = None
    """Names for a table's columns, such as _,x,y,z. An underscore skips one."""
    device: Literal["cpu", "cuda"] | None = None
    """By default CUDA where there is one."""


Using = Annotated[Options, Parameter(name="*")]
_USUAL = Options()


def screws(scan: Path, /, *, json: Flag = False, options: Using = _USUAL) -> None:
    """Find the screws: kind, centre of the head's top, axis and confidence, in the scan's unit and frame.

    Args:
        scan: A scan file, a folder of them, or a dataset.
        json: Print JSON, one line for each scan.
    """
    from motorseg.predicting import scan_files

    files = scan_files(scan, options.index)
    several = _several(scan, files, options)
    for file, answer in _answers(files, several, options, needs_screws=True):
        if json:
            print(dumps(answer.screws_as_json() | ({"scan": str(file)} if several else {})), flush=True)
            continue
        found, digits = answer.prediction.screws, 5 if answer.cloud.unit == "m" else 2
        print(f"{file}: {len(found) or 'no'} screw{'s' * (len(found) != 1)}")
        for screw in found:
            position = " ".join(f"{value:9.{digits}f}" for value in screw.position)
            axis = " ".join(f"{value:6.3f}" for value in screw.axis)
            print(
                f"  {screw.kind:6} at {position} {answer.cloud.unit}   axis {axis}   confidence {screw.confidence:.2f}"
            )


def predict(
    scan: Path,
    out: Path,
    /,
    *,
    format: Literal["ply", "pcd", "npy", "npz", "csv"] = "ply",
    options: Using = _USUAL,
) -> None:
    """Label every point. The output has the input's rows in order; rows with no measurement get -1.

    Args:
        scan: A scan file, a folder of them, or a dataset.
        out: Ends in .ply, .pcd, .npy, .npz or .csv; or a folder, for several scans.
        format: Of the files in that folder.
    """
    from dataclasses import replace

    from motorforge.scans.writing import check_output, write_cloud
    from motorseg.predicting import outputs_for, scan_files

    files = scan_files(scan, options.index)
    several = _several(scan, files, options)
    if several and out.resolve() == scan.resolve():
        raise UserError(f"{out} holds the scans. Choose another folder for the output.")
    targets = dict(zip(files, outputs_for(files, out, f".{format}") if several else [out], strict=True))
    for file, target in targets.items():
        check_output(target, [file.path])
    for file, answer in _answers(files, several, options):
        # Elsewhere the label stands alone: x y z label.
        colored = targets[file].suffix.lower() in (".ply", ".pcd")
        note(write_cloud(targets[file], answer.cloud if colored else replace(answer.cloud, colors=None)))
        print(targets[file])


def calibrate(scan: Path, out: Path, /, *, unit: UnitName | None = None) -> None:
    """Measure spacing, noise, dropout and outliers of one unlabelled scan, and write a config that simulates them.

    Args:
        scan: A real scan from your camera, as it will be mounted, with some flat faces in view.
        out: A new .toml for `motorforge generate --config`.
        unit: The scan's unit. It is inferred where only one is plausible.
    """
    from motorseg import calibration

    figures, notes = calibration.calibrate(scan, out, unit)
    note(notes)
    print(f"{figures}\n{out}")


def _several(scan: Path, files: list["ScanFile"], options: Options) -> bool:
    return len(files) > 1 or (scan.is_dir() and options.index is None)


def _answers(
    files: list["ScanFile"], several: bool, options: Options, needs_screws: bool = False
) -> Iterator[tuple["ScanFile", "Answer"]]:
    """One bad file does not hold up the rest of a folder, but it does end in an error."""
    from motorforge.scans.writing import check_output
    from motorseg.detector import Detector
    from motorseg.hand_eye import read_hand_eye
    from motorseg.predicting import PICTURE_SUFFIXES, outputs_for, predict_file, write_picture

    pictures = []
    if options.picture:
        pictures = outputs_for(files, options.picture, ".png") if several else [options.picture]
        check_output(pictures[0], [], PICTURE_SUFFIXES)
    pose = read_hand_eye(options.hand_eye) if options.hand_eye else None
    detector = Detector(
        options.model,
        unit=options.unit,
        hand_eye=pose,
        min_confidence=options.min_confidence,
        device=options.device,
        dbscan=options.dbscan,
    )
    if needs_screws and not (detector.dbscan or detector.model.network.gives_screws):
        raise UserError(f"The model {options.model} was trained on scans without screw poses, so it cannot give any.")
    failed = 0
    for number, file in enumerate(files):
        try:
            answer = predict_file(detector, file, options.columns)
        except UserError as error:
            if not several:
                raise
            print(f"error: {error}", file=sys.stderr)
            failed += 1
            continue
        note(answer.notes)
        if pictures:
            write_picture(pictures[number], answer)
        yield file, answer
    if failed:
        raise UserError(f"{failed} of {len(files)} scans could not be used.")
