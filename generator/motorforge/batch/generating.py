"""Write a dataset, or what is missing of it."""

import contextlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from motorforge.batch.cluster import run_on_cluster
from motorforge.batch.companions import SCANS_SHOWN, write_contact_sheet, write_readme
from motorforge.batch.cores import usable_cores
from motorforge.batch.folder import DatasetFolder
from motorforge.batch.job import Job, Outcome
from motorforge.batch.pool import run_locally
from motorforge.config import Config, load_config, with_options
from motorforge.errors import UserError
from motorforge.scans.atomic import PARTIAL_SUFFIX
from motorforge.scenes.own.groups import check_meshes

MAX_WORKERS = 1024
_PATIENCE = 5
"""A run stops once this many scans have failed, if they outnumber those that were written."""


@dataclass(frozen=True)
class Generated:
    folder: Path
    written: int
    kept: int
    """Scans of this run's share that were there already."""
    repaired: int
    """How many of the written scans replace a damaged file."""
    preview: Path | None


def generate(
    out: Path | str,
    config: Config | Path | str | None = None,
    *,
    count: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    shard: tuple[int, int] = (0, 1),
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Generated:
    """Make scans 0 to `count` - 1 in the folder `out`, apart from those that it holds already.

    `count` and `seed` replace the config's. Shard (i, n) makes every n-th scan from i on. `scheduler` is the address
    of a Dask scheduler. `progress` is called with the scans done and the total; an exception from it stops the run.
    """
    if not isinstance(config, Config):
        config = Config() if config is None else load_config(config)
    config = with_options(config, count=count, seed=seed)
    _check_options(workers, shard, scheduler)
    check_meshes(config.groups)
    folder, wanted = DatasetFolder(Path(out), config), range(shard[0], config.count, shard[1])
    missing, damaged = folder.survey(wanted)
    kept, leftovers = len(wanted) - len(missing), _unfinished_files(folder.path)
    folder.claim()
    progress(kept, len(wanted))
    job = Job(str(folder.path.absolute()), folder.header)
    if scheduler and missing:
        outcomes = run_on_cluster(job, missing, scheduler)
    else:
        outcomes = run_locally(job, missing, workers or usable_cores())

    def on_written(written: int) -> None:
        progress(kept + written, len(wanted))
        # While the workers carry on, and so that a long batch can be looked at early. The end tries again.
        if written == SCANS_SHOWN:
            with contextlib.suppress(OSError):
                write_contact_sheet(folder.path)

    try:
        with contextlib.closing(outcomes):
            _follow(outcomes, on_written)
    except BaseException:
        leftovers = _unfinished_files(folder.path)
        folder.release()
        raise
    finally:
        for file in leftovers:
            with contextlib.suppress(OSError):
                file.unlink()
    write_readme(folder.path, config.class_set)
    return Generated(folder.path, len(missing), kept, len(damaged), write_contact_sheet(folder.path))


def _check_options(workers: int | None, shard: tuple[int, int], scheduler: str | None) -> None:
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise UserError(f"--workers must be 1 to {MAX_WORKERS}, not {workers}.")
    if workers is not None and scheduler:
        raise UserError("--workers has no effect with --scheduler, which uses the cluster's workers.")
    if not 0 <= shard[0] < shard[1]:
        raise UserError(f"There is no --shard {shard[0]}/{shard[1]}. N shards run from 0/N to N-1/N.")


def _unfinished_files(folder: Path) -> list[Path]:
    return list(folder.glob(f".{'[0-9a-f]' * 32}{PARTIAL_SUFFIX}"))


def _follow(outcomes: Iterable[Outcome], on_written: Callable[[int], None]) -> None:
    """One scan that fails does not stop the others, but the run still ends in an error."""
    written, failed = 0, list[Outcome]()
    for outcome in outcomes:
        if outcome.fatal:
            raise UserError(f"{outcome.error}\nFinished scans are kept. Run the same command again to carry on.")
        if outcome.error:
            failed.append(outcome)
            if len(failed) >= max(_PATIENCE, written):
                break
        else:
            written += 1
            on_written(written)
    if failed:
        first, *others = sorted(failed, key=lambda outcome: outcome.index)
        listed = ", ".join(str(outcome.index) for outcome in others[:10]) + ", ..." * (len(others) > 10)
        also = f"Other scans that failed: {listed}. " if others else ""
        raise UserError(f"Scan {first.index}: {first.error}\n{also}Scans written: {written:,}.")
