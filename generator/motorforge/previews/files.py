"""Pictures of scan files and datasets."""

import math
from pathlib import Path

from PIL import Image

from motorforge.errors import UserError
from motorforge.previews.render import MAX_SIDE, render_points, render_scan
from motorforge.previews.sheet import contact_sheet
from motorforge.previews.view import View
from motorforge.scans.atomic import whole_file
from motorforge.scans.cloud import Cloud
from motorforge.scans.dataset import Dataset
from motorforge.scans.labels import count_labels
from motorforge.scans.reading import ReadOptions, is_dataset, read_cloud
from motorforge.scans.writing import check_output

MAX_SCANS = 100
_LONGEST_LEGEND = 64


def write_preview(
    path: Path | str,
    out: Path | str,
    options: ReadOptions | None = None,
    *,
    index: int | None = None,
    count: int = 9,
    view: View = "auto",
    width: int = 1500,
) -> list[str]:
    """Draw a scan file, scan `index` of a dataset, or a sheet of `count` of its scans. Returns notes for the user."""
    path, out, notes = Path(path), Path(out), []
    check_output(out, [path], (".png", ".jpg", ".jpeg"))
    if is_dataset(path):
        picture = dataset_picture(Dataset(path), index=index, count=count, view=view, width=width)
    else:
        cloud = read_cloud(path, options, index=index)
        if not cloud.measured.any():
            raise UserError(f"{path} holds no measured point: every row is NaN, zero or the same.")
        picture, notes = cloud_picture(cloud, view=view, width=width), list(cloud.notes)
    with whole_file(out) as stream:
        picture.save(stream, "PNG" if out.suffix.lower() == ".png" else "JPEG", compress_level=3, quality=90)
    return notes


def dataset_picture(
    dataset: Dataset, *, index: int | None = None, count: int = 9, view: View = "auto", width: int = 1500
) -> Image.Image:
    """A contact sheet of scans from all over the dataset, or of one, with a legend."""
    if not 1 <= count <= MAX_SCANS:
        raise UserError(f"A sheet shows 1 to {MAX_SCANS} scans, not {count}.")
    indices = dataset.spread(count) if index is None else [index]
    columns = math.ceil(math.sqrt(len(indices)))
    pictures, captions, present = [], [], set[int]()
    for shown in indices:
        scan = dataset[shown]
        pictures.append(render_scan(scan, view=view, size=_size(width, columns)))
        captions.append(f"{shown}: {scan.split}, {len(scan.points):,} points")
        present |= set(count_labels(scan.labels))
    legend = {label: name for label, name in enumerate(dataset.classes.names) if label in present}
    return contact_sheet(pictures, captions, legend=legend, columns=columns)


def cloud_picture(cloud: Cloud, *, view: View = "auto", width: int = 1500) -> Image.Image:
    """The measured rows, in class colours with a legend, or else in their own colours."""
    rows = cloud.measured
    labels = None if cloud.labels is None else cloud.labels[rows]
    colors = cloud.colors[rows] if cloud.colors is not None and cloud.colors.any() else None
    picture = render_points(cloud.points[rows], labels, colors=colors, view=view, size=_size(width, 1))
    if labels is None:
        return picture
    names = dict(enumerate(cloud.classes.names if cloud.classes else ()))
    present = [label for label in count_labels(labels) if label >= 0][:_LONGEST_LEGEND]
    return contact_sheet([picture], legend={label: names.get(label, str(label)) for label in present})


def _size(width: int, columns: int) -> tuple[int, int]:
    if not 240 <= width <= MAX_SIDE:
        raise UserError(f"A picture is 240 to {MAX_SIDE} pixels wide, not {width}.")
    return width // columns, width // columns * 2 // 3
