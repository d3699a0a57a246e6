"""What makes two runs write the same dataset."""

import hashlib
import json
from pathlib import Path

from motorforge.config import RULE_TABLES, Config
from motorforge.parameters import resolve_rules

SIMULATION_VERSION = 2
"""Goes up whenever the same seed and config would give other scans."""


def file_hash(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]


def identity(config: Config) -> str:
    """A hash of seed, rules, mesh files and the simulation's version. How the config is spelt plays no part."""
    hashes = {file: file_hash(file) for file in {part.file for part in config.parts}}
    facts = config.tables(lambda file: f"{hashes[file]}/{file.name}")
    facts.pop("count", None)
    facts |= {name: resolve_rules(group, getattr(config, name)) for name, group in RULE_TABLES.items()}
    # Tables that a dataset cannot use stay out, so that a change to workcells leaves motor datasets as they are.
    for name, used in (("workcell", config.scene == "workcell"), ("lidar", config.has_lidars)):
        if not used:
            del facts[name]
    # With own meshes, a size or distance that is left out fits itself, so it differs from the default written out.
    unfitted = sorted([*config.crop, *config.viewpoint]) if config.groups or config.motors else []
    facts |= {"seed": str(config.seed), "splits": config.splits.shares(), "unfitted": unfitted}
    canonical = json.dumps([SIMULATION_VERSION, json.loads(json.dumps(facts), parse_int=float)], sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()[:32]
