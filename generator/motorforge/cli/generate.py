"""The command that makes datasets."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from json import dumps
from pathlib import Path

from motorforge.cli.console import Flag
from motorforge.errors import UserError

_LOG_SECONDS = 10


def generate(
    out: Path,
    /,
    *,
    count: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    config: Path | None = None,
    scene: str | None = None,
    sensor: str | None = None,
    no_crop: Flag = False,
    clean: Flag = False,
    shard: str = "0/1",
    scheduler: str | None = None,
    json: Flag = False,
) -> None:
    """Make a dataset of labelled scans. Run it again to finish it, or with a larger count to extend it.

    Args:
        out: The dataset's folder.
        count: How many scans the dataset is to have. By default the config's count, or 10.
        seed: Different seeds share no scenes. By default the config's seed, or 0.
        workers: How many processes. By default one for each core.
        config: A TOML file of rules for motor, scene and sensor, or of your own meshes.
        scene: clamp, workcell, or meshes for those that the config names.
        sensor: A preset, such as zivid-one-plus-m (the default), blensor-tof or realsense-d435; for a workcell a LiDAR,
            such as ouster-os0-128 (the default) or velodyne-hdl-64e.
        no_crop: Keep the whole frame.
        clean: Switch every sensor defect off.
        shard: I/N makes only the I-th of N even shares, counting from 0. Shards share one folder.
        scheduler: The address of a Dask scheduler whose workers do the work.
        json: Print a line of JSON for each finished scan, and one for the result.
    """
    from motorforge.batch import generating
    from motorforge.config import Config, load_config, with_options

    if not (share := re.fullmatch(r"(\d{1,9})/(\d{1,9})", shard)):
        raise UserError(f"--shard is I/N, such as 0/4, not '{shard}'.")
    rules = load_config(config) if config else Config()
    rules = with_options(rules, count=count, seed=seed, scene=scene, sensor=sensor, crop=not no_crop, clean=clean)
    with _progress(json) as progress:
        result = generating.generate(
            out, rules, workers=workers, shard=(int(share[1]), int(share[2])), scheduler=scheduler, progress=progress
        )
    if json:
        print(dumps(vars(result), default=str))
        return
    repaired = f" ({result.repaired:,} in place of damaged files)" if result.repaired else ""
    kept = f"; {result.kept:,} were there already" if result.kept else ""
    print(f"{out}: wrote {result.written:,} scan{'s' * (result.written != 1)}{repaired}{kept}")
    if result.preview:
        print(f"preview: {result.preview}")


@contextmanager
def _progress(json: bool) -> Iterator[Callable[[int, int], None]]:
    """Lines for a program, a bar for a terminal, or a line now and then for a log."""
    if json:
        yield lambda done, total: print(dumps({"done": done, "total": total}), flush=True)
    elif sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
            task = bar.add_task("Scanning", total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
    else:
        due = 0.0

        def log(done: int, total: int) -> None:
            nonlocal due
            if time.monotonic() >= due or done == total:
                print(f"{done:,} of {total:,} scans", file=sys.stderr)
                due = time.monotonic() + _LOG_SECONDS

        yield log
