"""LAS and LAZ, through laspy."""

from pathlib import Path

import numpy as np

from motorforge.errors import UserError
from motorforge.scans.formats.names import AXES, CHANNELS
from motorforge.scans.formats.table import Table, check_count, check_size, split_columns


def read_las(path: Path) -> Table:
    try:
        import laspy
    except ImportError as error:
        raise UserError('LAS and LAZ files need an extra: pip install "motorforge[las]"') from error

    try:
        with laspy.open(path, read_evlrs=False) as reader:
            header = reader.header
            if not header.are_points_compressed:
                stored = (path.stat().st_size - header.offset_to_point_data) // header.point_format.size
                check_count(header.point_count, max(0, min(stored, header.point_count)))
            check_size(header.point_count)
            points = reader.read_points(-1)
    except (laspy.LaspyException, RuntimeError) as error:
        raise UserError(f"the file is truncated or damaged ({error}).") from error

    columns: dict[str, np.ndarray] = {}
    stored_names = set(header.point_format.dimension_names)
    wanted = [name for name in (*CHANNELS, "classification", "intensity") if name in stored_names]
    for name in (*AXES, *wanted, *header.point_format.extra_dimension_names):
        columns |= split_columns(name, np.asarray(points[name]))
    return Table(columns)
