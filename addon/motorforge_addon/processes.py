"""Child processes. Batches run in them, and so does all that needs h5py, which a distribution's Blender cannot load."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import bpy

from motorforge.errors import UserError


@dataclass(frozen=True)
class Step:
    title: str
    command: list[str]
    environment: dict[str, str]


def _search_path() -> str:
    return os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path if entry)


@dataclass(frozen=True)
class Python:
    """An interpreter that can import motorforge."""

    executable: str
    environment: dict[str, str]

    @classmethod
    def of_blender(cls) -> "Python":
        return cls(sys.executable, {"PYTHONPATH": _search_path()})

    def step(self, title: str, module: str, *arguments: object) -> Step:
        return Step(title, [self.executable, "-P", "-m", module, *map(str, arguments)], self.environment)


def blender_step(title: str, script: Path, profile: Path, *arguments: object) -> Step:
    """A script in a second Blender, or in plain Python where Blender is the `bpy` module.

    It gets an empty profile, so that it can never change the user's.
    """
    blender = [bpy.app.binary_path, "--background", "--python-exit-code", "1", "--python"]
    command = [*(blender if bpy.app.binary_path else [sys.executable, "-P"]), str(script), "--", *map(str, arguments)]
    return Step(title, command, {"MOTORFORGE_PATH": _search_path(), "BLENDER_USER_RESOURCES": str(profile)})


class Run:
    """Steps, one after the other. Each may print {"done": ..., "total": ...} lines."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps, self.title, self.done, self.total, self.cancelled = steps, steps[0].title, 0, 0, False
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()

    def finish(self) -> None:
        """Raises `UserError` with the last words of a step that fails."""
        for step in self.steps:
            with tempfile.TemporaryFile() as log:
                with self._starting:
                    if self.cancelled:
                        return
                    self.title, self.done, self.total = step.title, 0, 0
                    process = self._process = subprocess.Popen(
                        step.command,
                        stdin=subprocess.DEVNULL,
                        stdout=subprocess.PIPE,
                        stderr=log,
                        env=os.environ | step.environment | {"PYTHONUTF8": "1"},
                        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                    )
                with process:
                    for line in process.stdout or ():
                        if line.startswith(b'{"done"'):
                            self.progressed(**json.loads(line))
                if process.returncode and not self.cancelled:
                    log.seek(0)
                    _, marked, reason = log.read().decode(errors="replace").strip().rpartition("error: ")
                    raise UserError(
                        reason if marked else f"{step.title} failed ({process.returncode}). {reason[-400:]}"
                    )

    def progressed(self, done: int, total: int) -> None:
        self.done, self.total = done, total

    def cancel(self) -> None:
        """Files appear whole or not at all, and workers end with their parent, so there is nothing to wind down."""
        with self._starting:
            self.cancelled = True
            if self._process:
                self._process.kill()
