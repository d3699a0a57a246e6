"""A dataset's folder: whose it is, what it still lacks, and the files that lie beside the scans."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import tomli_w
from filelock import FileLock

from motorforge.batch.identity import file_hash, identity
from motorforge.config import Config, load_config, parse_config, save_config
from motorforge.errors import UserError
from motorforge.scans.atomic import whole_file
from motorforge.scans.dataset import Entry, Header, list_scans, open_hdf5
from motorforge.scans.layout import load_header

CONFIG = "config.toml"
_HEADING = "# Written by MotorForge. `motorforge generate FOLDER --config` with this file makes these scans again.\n"


class DatasetFolder:
    def __init__(self, path: Path, config: Config) -> None:
        if path.exists() and not path.is_dir():
            raise UserError(f"{path} is a file. A dataset needs a folder.")
        self.path, self.config = path, config
        self._copies = {
            file: f"meshes/{file_hash(file)}/{file.name}" for file in dict.fromkeys(part.file for part in config.parts)
        }
        self.tables = config.tables(self._copies.__getitem__)
        """The config with its mesh files where this folder keeps them."""
        self.tables.pop("count", None)
        self.header = Header(identity(config), config.seed, tomli_w.dumps(self.tables))
        self._claimed_here = False

    def survey(self, wanted: Iterable[int]) -> tuple[list[int], list[int]]:
        """The wanted scans that are still to make, and those of them that exist but are damaged. Changes nothing."""
        entries = list_scans(self.path)
        next((entry for entry in entries.values() if self._opens(entry)), None)
        missing = [index for index in wanted if index not in entries or not self._opens(entries[index])]
        return missing, [index for index in missing if index in entries]

    def claim(self) -> None:
        """Write the config and copy the meshes, so that a run with another config stays out even before any scan."""
        self.path.mkdir(parents=True, exist_ok=True)
        file, count = self.path / CONFIG, self.config.count
        with FileLock(self.path / ".lock"):
            self._claimed_here = not file.exists()
            there = None if self._claimed_here else load_config(file)
            if there is not None and not self._is_ours(there):
                raise UserError(
                    f"{file} is another config than this run's, so nothing was changed. Choose a new folder, "
                    f"or carry on with that one: --config {file}"
                )
            self._copy_meshes()
            if there is None or (there.count < count and file.read_text("utf-8-sig").startswith(_HEADING)):
                save_config(parse_config(self.tables | {"count": count}, self.path), file, _HEADING)

    def release(self) -> None:
        """After a run that made nothing, leave the folder free for a corrected config."""
        if self._claimed_here and not list_scans(self.path):
            (self.path / CONFIG).unlink(missing_ok=True)

    def _is_ours(self, there: Config) -> bool:
        # The first test needs no mesh file, so a lost copy is replaced.
        ours = parse_config(self.tables | {"count": there.count}, self.path)
        return there.tables() == ours.tables() or identity(there) == self.header.identity

    def _copy_meshes(self) -> None:
        for source, name in self._copies.items():
            copy = self.path / name
            if not copy.exists() or file_hash(copy) != copy.parent.name:
                with whole_file(copy) as stream, source.open("rb") as original:
                    shutil.copyfileobj(original, stream)

    def _opens(self, entry: Entry) -> bool:
        """Whether the scan's file is whole. One of another dataset is an error."""
        try:
            with open_hdf5(entry.file) as file:
                header, _ = load_header(file)
        except UserError:
            return False
        if header.identity != self.header.identity:
            raise UserError(
                f"{self.path} holds a dataset with {_difference(header, self.header)}, so nothing was changed. "
                f"Choose a new folder, or repeat the options that made {Path(entry.file).name}."
            )
        return True


def _difference(theirs: Header, ours: Header) -> str:
    if theirs.seed != ours.seed:
        return f"the seed {theirs.seed}, not {ours.seed}"
    return "another config or other meshes" if theirs.config != ours.config else "another version of the simulation"
