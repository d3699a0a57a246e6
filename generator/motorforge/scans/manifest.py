"""The file in an export's folder that keeps the unit and class names, which NPY and CSV have no place for."""

import json
from collections.abc import Iterable
from pathlib import Path

from motorforge.errors import UserError
from motorforge.scans.classes import ClassSet

MANIFEST = "motorforge.json"


def write_manifest(folder: Path, files: Iterable[Path], classes: ClassSet) -> None:
    names = [file.relative_to(folder).as_posix() for file in files]
    facts = {"unit": "m", "class_names": classes.names, "files": names}
    (folder / MANIFEST).write_text(json.dumps(facts, indent=1), "utf-8")


def read_manifest(path: Path) -> tuple[str | None, tuple[str, ...]]:
    """The unit and class names of an exported file. A file that was put beside it later has none."""
    for folder in path.absolute().parents[:2]:
        if (manifest := folder / MANIFEST).is_file():
            try:
                facts = json.loads(manifest.read_text("utf-8-sig"))
                if path.absolute().relative_to(folder).as_posix() in facts["files"]:
                    return str(facts["unit"]), tuple(map(str, facts["class_names"]))
            except (ValueError, KeyError, TypeError) as error:
                raise UserError(f"{manifest} is damaged ({error}). Delete it, and pass --unit.") from error
    return None, ()
