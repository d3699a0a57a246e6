"""Read a dataset with h5py alone: python examples/read_with_h5py.py DATASET"""

import sys
from collections import Counter
from pathlib import Path

import h5py

points_by_class: Counter[str] = Counter()
for path in sorted(Path(sys.argv[1]).glob("*.h5")):
    with h5py.File(path) as file:
        names = file.attrs["class_names"]
        for index, scan in file["scans"].items():
            points, labels, screws = scan["points"][:], scan["labels"][:], scan["screws"][:]
            points_by_class.update({name: int((labels == label).sum()) for label, name in enumerate(names)})
            visible = screws[screws["visible"] > 0.5]
            print(f"scan {index} ({scan.attrs['split']}): {len(points)} points, {len(visible)} screws in plain view")

for name, count in points_by_class.most_common():
    print(f"{name}: {count}")
