"""Observations in Rerun: the labelled points, the nearest pair, and the distance over time."""

from pathlib import Path

import numpy as np

from motorforge.errors import UserError
from motorforge.scans.classes import ClassSet, label_colors
from motorseg.live.watcher import Observation

try:
    import rerun
except ModuleNotFoundError as error:
    raise UserError('Rerun is an extra. In the project\'s folder, run: pip install ".[live]"') from error


class Viewer:
    """Records to an .rrd file, or without one opens Rerun's window."""

    def __init__(self, classes: ClassSet, file: Path | None = None) -> None:
        self.stream = rerun.RecordingStream("motorseg")
        try:
            self.stream.save(file) if file else self.stream.spawn(memory_limit="25%")
        except RuntimeError as error:
            raise UserError(f"Rerun cannot start: {error}") from error
        colors = label_colors(np.arange(len(classes.names))).tolist()
        legend = [rerun.AnnotationInfo(n, name, colors[n]) for n, name in enumerate(classes.names)]
        self.stream.log("cell", rerun.AnnotationContext(legend), rerun.ViewCoordinates.RIGHT_HAND_Z_UP, static=True)

    def show(self, number: int, observation: Observation | None) -> None:
        """Without an observation the picture is cleared, so that an old frame does not pass for the present."""
        stream, nearest = self.stream, observation and observation.nearest
        stream.set_time("frame", sequence=number)
        stream.log("distance", rerun.Scalars(nearest.distance if nearest else np.nan))
        points = line = None
        if observation:
            points = rerun.Points3D(
                observation.points, class_ids=observation.labels.astype(np.uint16), show_labels=False
            )
        if nearest:
            ends = np.array([[nearest.human_point, nearest.robot_point]])
            line = rerun.LineStrips3D(ends, radii=0.01, labels=f"{nearest.distance:.2f} m")
        stream.log("cell/points", points or rerun.Clear(recursive=False))
        stream.log("cell/nearest", line or rerun.Clear(recursive=False))

    def close(self) -> None:
        self.stream.disconnect()
