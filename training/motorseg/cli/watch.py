"""The command that watches a workcell."""

import sys
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from motorforge.cli.console import Flag, UnitName
from motorforge.errors import UserError

if TYPE_CHECKING:
    from motorseg.live.frames import Frame, Recording
    from motorseg.live.viewer import Viewer
    from motorseg.live.watcher import Watcher

Region = tuple[float, float, float, float, float, float]


def watch(
    source: Path,
    /,
    *,
    model: str = "workcell",
    poses: Path | None = None,
    sensor: Annotated[tuple[str, ...], Parameter(negative=())] = (),
    unit: UnitName | None = None,
    follow: Flag = False,
    rate: float | None = None,
    voxel: float | None = None,
    region: Annotated[Region | None, Parameter(negative=(), allow_leading_hyphen=True)] = None,
    reuse: bool = True,
    out: Path | None = None,
    rerun: Path | None = None,
    view: Flag = False,
    device: Literal["cpu", "cuda"] | None = None,
) -> None:
    """Print labels and the least human-robot distance, a JSON line for each frame. Not a certified safety device.

    Args:
        source: A folder of scan files, one with a sub-folder for each sensor, a dataset, or a ROS 1 or ROS 2 bag.
        model: A training run's folder, or the shipped workcell model.
        poses: JSON with each sensor's 4x4 world_from_sensor. By default a bag's /tf_static. The world's z points up.
        sensor: Use only this topic or sub-folder. May be repeated.
        unit: Of the points and poses. It is inferred where only one is plausible. Results are in metres.
        follow: Wait for new files in the folder, and always take the newest frame.
        rate: Replay at this many frames a second, and always take the newest. By default every frame is used.
        voxel: Metres; the network gets one point from each voxel. By default 0.015, and 0 keeps all.
        region: X0 Y0 Z0 X1 Y1 Z1 in metres: keep only this box, which must include the floor.
        reuse: Reuse the labels of floor and walls from earlier frames.
        out: Write each frame into this folder, as N x 4 .npy of x y z label.
        rerun: Record to this .rrd file, for Rerun.
        view: Show the frames in a Rerun window.
        device: By default CUDA where there is one.
    """
    from motorseg.live.frames import Newest, paced
    from motorseg.live.sources import open_frames
    from motorseg.live.watcher import Watcher

    if rate is not None and not 0 < rate <= 1000:
        raise UserError(f"--rate must be above 0 and at most 1000 frames a second, not {rate:g}.")
    if rerun and rerun.suffix.lower() != ".rrd":
        raise UserError(f"{rerun} must end in .rrd.")
    if out and out.resolve().is_relative_to(source.resolve()):
        raise UserError(f"{out} lies in the source. Choose another folder for the output.")
    recording = open_frames(source, sensor, follow)
    if unit and recording.unit and unit != recording.unit:
        raise UserError(f"{source} is in {recording.unit}, not {unit}.")
    options: dict[str, Any] = {"region": region, "reuse": reuse} | ({} if voxel is None else {"voxel": voxel})
    watcher = Watcher(model, poses=_poses(recording, poses), unit=unit or recording.unit, device=device, **options)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        viewers = []
        for file in [rerun] * bool(rerun) + [None] * view:
            from motorseg.live.viewer import Viewer

            viewers.append(stack.enter_context(closing(Viewer(watcher.classes, file))))
        frames = paced(recording.frames, rate) if rate else recording.frames
        _report(Newest.of(frames) if rate or follow else ((frame, 0) for frame in frames), watcher, viewers, out)


def _poses(recording: "Recording", file: Path | None) -> dict[str, Any]:
    from motorseg.live.sources import read_poses

    poses = read_poses(file) if file else recording.poses
    unplaced = [sensor for sensor in recording.sensors if sensor not in poses]
    if unplaced and (file or len(recording.sensors) > 1):
        raise UserError(f"There is no pose for {', '.join(unplaced)}. Give each in --poses, or pick one --sensor.")
    return {sensor: poses[sensor] for sensor in recording.sensors if sensor in poses}


def _report(
    frames: Iterable[tuple["Frame", int]], watcher: "Watcher", viewers: list["Viewer"], out: Path | None
) -> None:
    """A bad frame gets a line without a distance and does not stop the rest, but the command ends in an error."""
    from motorforge.scans.cloud import Cloud
    from motorforge.scans.writing import write_cloud

    number, failed = -1, 0
    for frame, skipped in frames:
        number += 1 + skipped
        line = {"frame": number, "name": frame.name, "time": frame.time, "skipped": skipped}
        try:
            observation = watcher(frame.read())
            print(dumps(line | observation.as_json()), flush=True)
        except (UserError, FileNotFoundError) as error:
            observation, failed = None, failed + 1
            print(dumps(line | {"error": str(error)}), flush=True)
            print(f"error: frame {frame.name}: {error}", file=sys.stderr)
        for viewer in viewers:
            viewer.show(number, observation)
        if out and observation:
            write_cloud(out / f"{frame.name}.npy", Cloud(observation.points, observation.labels))
    if failed:
        raise UserError(f"{failed} of {number + 1} frames could not be used.")
