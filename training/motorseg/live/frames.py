"""Frames from several sensors, and the ways in which they reach a consumer."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np

Item = TypeVar("Item")


class Sweep(NamedTuple):
    """One sensor's share of a frame. It is read only if the frame is not skipped."""

    sensor: str
    name: str
    time: float | None
    read: Callable[[], np.ndarray]


@dataclass(frozen=True)
class Frame:
    sweeps: Mapping[str, Sweep]

    @property
    def name(self) -> str:
        return next(iter(self.sweeps.values())).name

    @property
    def time(self) -> float | None:
        """Of its oldest sweep, in seconds."""
        return next(iter(self.sweeps.values())).time

    def read(self) -> dict[str, np.ndarray]:
        return {sensor: sweep.read() for sensor, sweep in self.sweeps.items()}


@dataclass(frozen=True)
class Recording:
    """An open source of frames."""

    frames: Iterable[Frame]
    sensors: tuple[str, ...]
    poses: Mapping[str, np.ndarray] = field(default_factory=dict)
    """`world_from_sensor` of every sensor, if the source knows them."""
    unit: str | None = None


def grouped(sweeps: Iterable[Sweep], sensors: Collection[str], by_name: bool = False) -> Iterator[Frame]:
    """A frame ends once every sensor is in it. A silent sensor holds it up only until another one speaks twice."""
    waiting: dict[str, Sweep] = {}
    for sweep in sweeps:
        if sweep.sensor in waiting or (by_name and waiting and sweep.name != Frame(waiting).name):
            yield Frame(waiting)
            waiting = {}
        waiting[sweep.sensor] = sweep
        if len(waiting) == len(sensors):
            yield Frame(waiting)
            waiting = {}
    if waiting:
        yield Frame(waiting)


def paced(frames: Iterable[Item], rate: float) -> Iterator[Item]:
    """Hand out `rate` frames a second, as a sensor would."""
    start = time.monotonic()
    for number, frame in enumerate(frames):
        time.sleep(max(start + number / rate - time.monotonic(), 0))
        yield frame


class Newest(Generic[Item]):
    """A queue of one: `put` from any thread, and iterate to get the newest item with the number skipped before it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._items: list[Item] = []
        self._skipped, self._closed = 0, False
        self._error: Exception | None = None

    @classmethod
    def of(cls, items: Iterable[Item]) -> "Newest[Item]":
        """Drain `items` in a thread. Whatever they raise is raised again for the consumer."""
        newest = cls()
        threading.Thread(target=newest._drain, args=(items,), daemon=True).start()
        return newest

    def put(self, item: Item) -> None:
        with self._changed:
            self._skipped += len(self._items)
            self._items = [item]
            self._changed.notify_all()

    def close(self) -> None:
        """Iteration ends after the item that is waiting."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def __iter__(self) -> Iterator[tuple[Item, int]]:
        try:
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._items or self._closed)
                    if not self._items:
                        break
                    item, skipped, self._skipped = self._items.pop(), self._skipped, 0
                yield item, skipped
        finally:
            self.close()
        if self._error:
            raise self._error

    def _drain(self, items: Iterable[Item]) -> None:
        try:
            for item in items:
                if self._closed:
                    break
                self.put(item)
        except Exception as error:
            self._error = error
        finally:
            self.close()
