"""One frame as BlenderProc's `write_hdf5` stores it."""

import json
from pathlib import Path

import numpy as np

from motorforge.images.frames import Frame
from motorforge.scans.drafts import new_hdf5
from motorforge.scenes.scene import Scene

NO_DEPTH = 1e10
"""What Cycles, and so BlenderProc, gives where nothing is hit."""


def write_frame(path: Path, frame: Frame, colors: np.ndarray, scene: Scene) -> None:
    """Instance 0 is the empty background, so every other id is the scan's plus one."""
    attributes = [
        {"idx": n + 1, "category_id": scene.bodies[n].label, "name": scene.bodies[n].name}
        if n >= 0
        else {"idx": 0, "category_id": 0, "name": "World"}
        for n in np.unique(frame.instances).tolist()
    ]
    images = {
        "colors": colors,
        "depth": np.where(frame.depth > 0, frame.depth, np.float32(NO_DEPTH)),
        # Its normals have x to the right, y up and z towards the camera, mapped to 0..1.
        "normals": (0.5 + frame.normals * np.array([0.5, -0.5, -0.5], np.float32)).clip(0, 1),
        "category_id_segmaps": frame.labels.astype(np.int64),
        "instance_segmaps": frame.instances.astype(np.int64) + 1,
    }
    with new_hdf5(path) as draft:
        for key, image in images.items():
            draft.file.create_dataset(key, data=image, compression="gzip", compression_opts=1)
        draft.file.create_dataset("instance_attribute_maps", data=np.bytes_(json.dumps(attributes)))
