"""COCO instance annotations. Class 0 is not annotated."""

from typing import Any

import numpy as np

from motorforge.scans.classes import ClassSet


class Coco:
    def __init__(self, classes: ClassSet) -> None:
        categories = [{"id": n, "name": name, "supercategory": "part"} for n, name in enumerate(classes.names) if n]
        self.tables: dict[str, Any] = {"info": {"description": "Made by MotorForge"}, "licenses": []}
        self.tables |= {"categories": categories, "images": [], "annotations": []}

    def add(self, image_id: int, file_name: str, labels: np.ndarray, instances: np.ndarray) -> None:
        height, width = labels.shape
        self.tables["images"].append({"id": image_id, "file_name": file_name, "width": width, "height": height})
        annotations = self.tables["annotations"]
        for instance in np.unique(instances[labels > 0]):
            mask = instances == instance
            rows, columns = (np.flatnonzero(mask.any(axis=axis)).tolist() for axis in (1, 0))
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": image_id,
                    "category_id": int(labels[mask][0]),
                    "iscrowd": 0,
                    "area": int(mask.sum()),
                    "bbox": [columns[0], rows[0], columns[-1] - columns[0] + 1, rows[-1] - rows[0] + 1],
                    "segmentation": {"size": [height, width], "counts": _run_lengths(mask)},
                }
            )


def _run_lengths(mask: np.ndarray) -> list[int]:
    """Down the columns, starting with a run of zeros, which may be empty."""
    changes = np.flatnonzero(np.diff(mask.ravel(order="F"), prepend=False))
    return np.diff(changes, prepend=0, append=mask.size).tolist()
