"""Work that must not freeze the window. It runs in a thread and never touches bpy; a timer hands its result back."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import bpy

from motorforge.errors import UserError

from .overlay import redraw

_PATIENCE_SECONDS = 0.7


@dataclass
class Lane:
    """Runs one piece of work at a time, and remembers why the last one failed."""

    problem: str = ""
    future: Future[Any] | None = None
    _excuse: str = ""
    _started: float = 0.0
    _threads: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))

    @property
    def excuse(self) -> str:
        """Why it is taking so long, once it does."""
        return self._excuse if self.future and time.monotonic() - self._started > _PATIENCE_SECONDS else ""

    def run(
        self, work: Callable[[], Any], done: Callable[[Any], None], excuse: str, status: Callable[[], object] = str
    ) -> None:
        """The sidebar is redrawn when `status` changes.

        Without a window there are no timers, so scripts get the result, or the error, at once.
        """
        self.problem, self._excuse, self._started = "", excuse, time.monotonic()
        if bpy.app.background:
            done(work())
            return
        future = self.future = self._threads.submit(work)
        drawn: object = None

        def collect() -> float | None:
            nonlocal drawn
            if self.future is not future:
                return None
            if not future.done():
                if self.excuse and drawn != (drawn := status()):
                    redraw("UI")
                return 0.25 if self.excuse else 0.005
            self.future = None
            redraw()
            try:
                done(future.result())
            except (UserError, OSError) as error:
                self.problem = str(error)
            except Exception as error:
                self.problem = f"MotorForge failed with {error!r}."
                raise
            return None

        bpy.app.timers.register(collect, persistent=True)

    def abandon(self) -> None:
        self.future, self.problem = None, ""
