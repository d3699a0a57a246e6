"""Make one scan of a job and put it on disk. Runs in a worker."""

import functools
import tomllib
from pathlib import Path

from motorforge.batch.identity import identity
from motorforge.batch.job import Job, Outcome
from motorforge.config import Config, parse_config
from motorforge.errors import UserError
from motorforge.scans.dataset import write_scan
from motorforge.simulation import set_up, simulate, why_empty


def make_scan(job: Job, index: int) -> Outcome:
    try:
        config = _config_of(job)
    except (UserError, OSError) as error:
        return Outcome(index, str(error), fatal=True)
    try:
        scan = simulate(config, config.seed, index)
        if not len(scan.points):
            raise UserError(why_empty(set_up(config, config.seed, index)))
        try:
            write_scan(job.folder, index, scan, job.header)
        except FileNotFoundError:
            # Another run took the unfinished file for a killed run's and cleared it away.
            write_scan(job.folder, index, scan, job.header)
    except UserError as error:
        return Outcome(index, str(error))
    except OSError as error:
        return Outcome(index, str(error), fatal=True)
    except Exception as error:  # A fault in one scene must not end a night's batch.
        return Outcome(index, f"MotorForge failed with {error!r}.")
    return Outcome(index)


@functools.lru_cache(maxsize=4)
def _config_of(job: Job) -> Config:
    if not Path(job.folder).is_dir():
        raise UserError(f"A worker cannot see {job.folder}. Every worker needs the folder at that same path.")
    config = parse_config(tomllib.loads(job.header.config), job.folder)
    if identity(config) != job.header.identity:
        raise UserError("A worker has another version of MotorForge, or other mesh files, than this command.")
    return config
