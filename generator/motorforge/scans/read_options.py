"""What a user can say about files. Imports nothing heavy, because the commands' help is built from it."""

from dataclasses import dataclass
from typing import Literal

ExportFormat = Literal["hdf5", "pointcept", "paper", "ply", "pcd", "npy", "npz", "csv"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    classes: str | None = None
    """What the labels mean: motor, workcell, or your own names in the order of their ids, as NAME,NAME,..."""
    columns: str | None = None
    """Names for the file's columns, such as x,y,z,_,label. An underscore skips one."""
    label_field: str | None = None
    """The field, or the column number from 1, that holds the labels. With none, labels are not read."""
    label_file: str | None = None
    """A text or NPY file with one label per row. {stem} stands for the scan's name: labels/{stem}.txt"""
    label_colors: str | None = None
    """Take labels from colours: 000080=background,ff0000=screw, or a file of such pairs."""
    label_map: str | None = None
    """Turn the file's labels into classes: 10=cover,20=screw,255=ignore,*=background, or a file of such pairs."""
