"""A folder of runs and their scores. Whatever is finished is never done again, so a study resumes."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from motorforge.batch.generating import generate
from motorforge.config import Config, load_config
from motorforge.errors import UserError
from motorforge.scans.atomic import whole_file
from motorforge.scans.dataset import Dataset
from motorseg.detector import Detector
from motorseg.evaluation import as_labelled
from motorseg.metrics import Scores
from motorseg.networks.papers.network import PaperNetwork
from motorseg.recipes import Recipe, checked
from motorseg.sources import StoredScans, fixed_rows, relabelled
from motorseg.trainer import Hardware
from motorseg.training import finetune, train

Summary = dict[str, Any]
"""As `Scores.summary` gives it."""
_STEPS_PER_VALIDATION = 500


def changed(recipe: Recipe, settings: dict[str, Any] | None = None, **fields: Any) -> Recipe:
    fields["settings"] = recipe.settings | (settings or {})
    return checked(Recipe, recipe.model_dump() | fields, "The options")


def budgeted(recipe: Recipe, steps: int | None) -> Recipe:
    """Short runs keep their last weights: choosing by a few noisy validations would cost more than it gives."""
    if steps is None:
        return recipe
    validations = min(recipe.validations, max(steps, 0) // _STEPS_PER_VALIDATION)
    return changed(recipe, steps=steps, epochs=None, minutes=None, validations=validations)


@dataclass(frozen=True)
class Study:
    folder: Path
    hardware: Hardware = field(default_factory=Hardware)
    note: Callable[[str], None] = lambda text: None
    """Is told what is being worked on."""

    def generated(self, name: str, config: Config) -> Path:
        self.note(f"scans: {name}")
        return generate(self.folder / "scans" / name, config, workers=max(self.hardware.workers, 1)).folder

    def reality(self, path: Path) -> Path:
        """A dataset to fine-tune and test on, or the generator's config of a cell that stands in for one."""
        folder = self.generated("stand-in", load_config(path)) if path.suffix.lower() == ".toml" else path
        for split in ("train", "test"):
            if not Dataset(folder).indices(split):
                raise UserError(f"{path} has no {split} split. `motorforge import --split {split}` adds scans to it.")
        return folder

    def trained(self, name: str, data: Path, recipe: Recipe, seed: int = 0, start: Path | None = None) -> Path:
        """With `start`, that model is fine-tuned."""
        self.note(f"model: {name}")
        out = self.folder / "models" / name
        if start:
            finetune(start, data, out, recipe, seed=seed, hardware=self.hardware)
        else:
            train(data, out, recipe, seed=seed, hardware=self.hardware)
        return out

    def scored(self, model: Path, data: Path, split: str = "test", points: int | None = None) -> Summary:
        """Labels alone, on a fixed choice of `points` of each scan, or on all."""
        scans = StoredScans(data, split)
        return self.kept(model, [data.name, scans.identity, split, points], lambda: self._score(model, scans, points))

    def kept(self, model: Path, key: list[Any], work_out: Callable[[], Summary]) -> Summary:
        """What `work_out` gives, stored beside the model under `key`."""
        path, name = model / "scores.json", json.dumps(key)
        try:
            stored = json.loads(path.read_bytes()) if path.exists() else {}
        except ValueError as error:
            raise UserError(f"{path} is damaged ({error}). Delete it to score the model again.") from error
        if name not in stored:
            stored[name] = work_out()
            with whole_file(path) as stream:
                stream.write(json.dumps(stored).encode())
        return stored[name]

    def detector(self, model: Path) -> Detector:
        return Detector(model, unit="m", device=self.hardware.device)

    def _score(self, model: Path, scans: StoredScans, points: int | None) -> Summary:
        detector, seconds = self.detector(model), []
        scores = Scores(detector.classes)
        for position in range(scans.size):
            scan = relabelled(scans[position], detector.classes)
            rows, started = fixed_rows(scan, points), time.process_time()
            # A random choice of points splits into sub-clouds like any others. Other networks need the whole scan.
            if isinstance(detector.model.network, PaperNetwork):
                prediction = detector(scan.points[rows])
            else:
                prediction = detector(scan.points)
                prediction = replace(prediction, labels=prediction.labels[rows])
            seconds.append(time.process_time() - started)
            labelled = replace(scan, labels=scan.labels[rows], screws=(), sensors=())
            scores.add(labelled, as_labelled(prediction, detector.classes, scans.classes))
        if not scores.averaged():
            raise UserError(f"{scans.name(0)} and the others of its split have no labels to score against.")
        return scores.summary() | {"cpu_seconds": float(np.median(seconds))}
