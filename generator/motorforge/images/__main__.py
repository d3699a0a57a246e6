"""`python -m motorforge.images DATASET` adds the label images and COCO to the pictures that Blender has rendered."""

import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from motorforge.config import load_config
from motorforge.errors import UserError
from motorforge.images.blenderproc import write_frame
from motorforge.images.coco import Coco
from motorforge.images.folders import color_file, scan_indices
from motorforge.images.frames import frame_of
from motorforge.scans.atomic import whole_file
from motorforge.sensors.camera import Camera
from motorforge.simulation import set_up


def label_images(dataset: Path) -> None:
    config, indices = load_config(dataset / "config.toml"), scan_indices(dataset)
    annotations: dict[Path, Coco] = defaultdict(lambda: Coco(config.class_set))
    for done, index in enumerate(indices, start=1):
        setup = set_up(config, config.seed, index)
        for number, camera in enumerate(setup.sensors):
            if isinstance(camera, Camera) and (picture := color_file(dataset, number, index)).exists():
                frame, file = frame_of(setup.scene, camera), picture.with_suffix(".hdf5")
                if not file.exists():
                    with Image.open(picture) as colors:
                        write_frame(file, frame, np.asarray(colors.convert("RGB")), setup.scene)
                annotations[picture.parent].add(index, picture.name, frame.labels, frame.instances)
        print(json.dumps({"done": done, "total": len(indices)}), flush=True)
    for folder, coco in annotations.items():
        with whole_file(folder / "coco_annotations.json") as stream:
            stream.write(json.dumps(coco.tables).encode())


if __name__ == "__main__":
    try:
        label_images(Path(sys.argv[1]))
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
