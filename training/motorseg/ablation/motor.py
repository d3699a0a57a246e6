"""Tables 1 to 3 of the motor paper, and the screw errors of its post-processing and of ours."""

import functools
import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from motorforge.config import Config, merged, parse_config
from motorforge.errors import UserError
from motorforge.scans.dataset import Dataset
from motorforge.scenes.clamp.parameters import Placement
from motorseg.ablation.screws import screw_table
from motorseg.ablation.study import Study, budgeted, changed
from motorseg.ablation.tables import compared, figure, markdown, noise
from motorseg.recipes import RECIPES, Recipe

_SEED = 7000
Figures = list[float | None]
"""mIoU and screw IoU, in simulation and then in reality."""


@dataclass(frozen=True)
class Variant:
    """By default the row that all three tables share."""

    stn: bool = True
    pretrained: bool = True
    random_cuboid: bool = True
    motor_pose: bool = True
    tiles: bool = True
    focused_sampling: bool = False
    weighted_loss: bool = False
    patch_attention: bool = False

    @property
    def name(self) -> str:
        switched = [each for each in fields(self) if getattr(self, each.name) != each.default]
        return "-".join(["dgcnn", *(("no_" if each.default else "") + each.name for each in switched)])


_TABLES: dict[str, tuple[dict[str, str], list[Variant]]] = {
    "Table 1: STN and pre-training": (
        {"stn": "STN", "pretrained": "pre-trained"},
        [Variant(stn, pretrained) for pretrained in (False, True) for stn in (False, True)],
    ),
    "Table 2: augmentations, on top of rotation and jitter": (
        {"random_cuboid": "cuboid size", "motor_pose": "motor pose", "tiles": "tiles"},
        [Variant(random_cuboid=count > 0, motor_pose=count > 1, tiles=count > 2) for count in range(4)],
    ),
    "Table 3: imbalanced learning": (
        {"focused_sampling": "focused sampling", "weighted_loss": "weighted loss", "patch_attention": "patches"},
        [
            Variant(focused_sampling="f" in row, weighted_loss="w" in row, patch_attention="p" in row)
            for row in ("", "f", "w", "p", "fp", "wp", "fwp")
        ],
    ),
}


def paper_scenes(count: int, motor_pose: bool = True, tiles: bool = True) -> Config:
    """The generator's config for the paper's datasets: its last two augmentations are made while generating."""
    tables = {"count": count, "seed": _SEED, "splits": {"validation": 0.1, "test": 0.2}, "motor": {"stage": "closed"}}
    still = {"clamp": {"placement": dict.fromkeys(Placement.model_fields, 0)}}
    tables = merged(tables, {"clamp": {"tiles": {"count": [1, 2] if tiles else 0}}})
    return parse_config(tables if motor_pose else merged(tables, still))


class MotorTables:
    """`recipe` pre-trains every DGCNN row; fine-tuning takes a tenth of its learning rate, as in the paper.

    Without `steps` the recipes keep their own budgets. Scores are on `test_points` of each test scan, or on all.
    """

    def __init__(
        self,
        study: Study,
        reality: Path,
        recipe: Recipe,
        steps: tuple[int, int] | None,
        scenes: int,
        test_points: int | None,
    ) -> None:
        if recipe.network != "dgcnn":
            raise UserError(f"These tables are about DGCNN, and the recipe is for {recipe.network}.")
        self.study, self.steps, self.test_points = study, steps, test_points
        first, second = steps or (None, None)
        long = changed(recipe, epochs=RECIPES["dgcnn-finetune"].epochs, steps=None, minutes=None)
        self.pretraining, self.direct = budgeted(recipe, first), budgeted(long, sum(steps) if steps else None)
        self.finetuning = budgeted(changed(long, learning_rate=recipe.learning_rate / 10), second)
        self.reality = study.reality(reality)
        self.dataset = functools.cache(
            lambda pose, tiles: study.generated(
                "simulation" + "-still" * (not pose) + "-no_tiles" * (not tiles), paper_scenes(scenes, pose, tiles)
            )
        )

    def text(self, seeds: int, screw_scans: int) -> str:
        """`seeds` is how often the shared row is run, to measure the noise."""
        run = functools.cache(self._run)
        repeats = [run(Variant(), seed) for seed in range(seeds)]
        reference = [[value for value in column if value is not None] for column in zip(*repeats, strict=True)]
        default = self._default()
        scans = Dataset(self.reality)
        second = "Other simulated cell" if scans[scans.indices()[0]].sensors else "Reality"
        columns = [f"{where} {what}" for where in ("Simulation", second) for what in ("mIoU", "screw IoU")]

        def cells(figures: Figures) -> list[str]:
            return [compared(value, seen) for value, seen in zip(figures, reference, strict=True)]

        tables = []
        for title, (switches, variants) in _TABLES.items():
            rows = [
                ["yes" if getattr(variant, name) else "-" for name in switches]
                + (_mean_and_noise(reference) if variant == Variant() else cells(run(variant, 0)))
                for variant in variants
            ]
            rows.append(["default network", *[""] * (len(switches) - 1), *cells(default)])
            tables.append(markdown(title, [*switches.values(), *columns], rows))
        if screw_scans:
            models = self.study.folder / "models"
            # A model that labels no screw has no errors to measure.
            named = {"DGCNN with STN": models / "dgcnn"} if repeats[0][1] else {}
            named |= {"default network": models / "default"} if default[1] else {}
            tables.append(screw_table(self.study, named, self.dataset(True, True), screw_scans))
        legend = (
            f"The shared row is the mean of {seeds} seeds, ± where 19 of 20 further ones would fall; bold is beyond."
        )
        return "\n\n".join([*tables, legend if seeds > 1 else "With one seed the noise is unknown."])

    def _run(self, variant: Variant, seed: int) -> Figures:
        switches = asdict(variant)
        pretrained, pose, tiles = (switches.pop(name) for name in ("pretrained", "motor_pose", "tiles"))
        name = variant.name + (f"-seed_{seed}" if seed else "")
        if not pretrained:
            model = self.study.trained(name, self.reality, changed(self.direct, switches), seed)
            return [None, None, *self._figures(model, self.reality)]
        return self._both(name, self.dataset(pose, tiles), changed(self.pretraining, switches), self.finetuning, seed)

    def _default(self) -> Figures:
        recipes = [RECIPES["default"], RECIPES["finetune"]]
        if self.steps:
            size = self.pretraining.batch_size
            recipes = [budgeted(changed(r, batch_size=size), n) for r, n in zip(recipes, self.steps, strict=True)]
        return self._both("default", self.dataset(True, True), recipes[0], recipes[1], 0)

    def _both(self, name: str, data: Path, pretraining: Recipe, finetuning: Recipe, seed: int) -> Figures:
        model = self.study.trained(name, data, pretraining, seed)
        tuned = self.study.trained(f"{name}-finetuned", self.reality, finetuning, seed, start=model)
        return [*self._figures(model, data), *self._figures(tuned, self.reality)]

    def _figures(self, model: Path, data: Path) -> Figures:
        summary = self.study.scored(model, data, points=self.test_points)
        return [summary["miou"], summary.get("screw_iou")]


def _mean_and_noise(columns: Sequence[Sequence[float]]) -> list[str]:
    return [
        figure(statistics.fmean(seen) if seen else None) + (f" ± {figure(noise(seen))}" if len(seen) > 1 else "")
        for seen in columns
    ]
