"""Tables 1 and 2 of the workcell paper, and its sweep over k."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from motorforge.config import parse_config
from motorforge.errors import UserError
from motorseg.ablation.study import Study, Summary, budgeted, changed
from motorseg.ablation.tables import compared, figure, markdown, noise
from motorseg.model import load_model
from motorseg.networks.papers.configs import PAPER_NETWORKS
from motorseg.recipes import RECIPES, Recipe

_SEED = 7100
_NETWORKS = {
    "RandLA-Net": "randla-net",
    "PointNet": "pointnet",
    "DGCNN": "dgcnn",
    "CNN-residual": "cnn-residual",
    "FUSION": "fusion",
}
_METRICS = {"accuracy": "accuracy", "mean_class_accuracy": "per-class accuracy", "miou": "mIoU"}


class WorkcellTables:
    """`recipe` pre-trains each of the paper's networks, and fine-tunes its last two layers.

    Without `steps` the recipes keep their own budgets.
    """

    def __init__(self, study: Study, reality: Path, recipe: Recipe, steps: tuple[int, int] | None, scenes: int) -> None:
        if recipe.network not in PAPER_NETWORKS:
            raise UserError(f"These tables start from a recipe such as fusion, not from one for {recipe.network}.")
        self.study, self.recipe, self.steps = study, recipe, steps or (None, None)
        self.reality = study.reality(reality)
        tables = {"scene": "workcell", "count": scenes, "seed": _SEED, "splits": {"validation": 0.2, "test": 0}}
        self.simulation = study.generated("simulation", parse_config(tables))

    def text(self, seeds: int, sweep: Sequence[int]) -> str:
        """FUSION is run with `seeds` seeds, to measure the noise, and with each k of the `sweep`."""
        swept = {k: self._pretraining("fusion", k=k) for k in sweep}
        runs = {name: self._paper(network, 0) for name, network in _NETWORKS.items()} | {"default": self._default()}
        repeats = [self._paper("fusion", seed)[1] for seed in range(seeds)]
        classes = repeats[0]["miou_classes"]

        def figures(summary: Summary) -> list[float]:
            return [summary["classes"][name]["iou"] for name in classes] + [summary[key] for key in _METRICS]

        reference = list(zip(*map(figures, repeats), strict=True))
        first, second = [], []
        for name, (before, after) in runs.items():
            cells = [compared(value, seen) for value, seen in zip(figures(after), reference, strict=True)]
            first.append([name, *cells[: len(classes)]])
            more = [figure(after["cpu_seconds"]), figure(before["accuracy"]), figure(before["miou"])]
            second.append([name, *cells[len(classes) :], *more])
        if seeds > 1:
            spreads = [f"± {figure(noise(seen))}" for seen in reference]
            first.append([f"noise over {seeds} FUSION seeds", *spreads[: len(classes)]])
            second.append([f"noise over {seeds} FUSION seeds", *spreads[len(classes) :], "", "", ""])
        heads = ["network", *_METRICS.values(), "CPU s a frame", "accuracy before", "mIoU before"]
        tables = [
            markdown("Table 1: IoU after fine-tuning", ["network", *classes], first),
            markdown("Table 2: after fine-tuning, and before it", heads, second),
        ]
        if swept:
            tables.append(self._sweep(swept))
        legend = "Bold is further from the mean of FUSION's seeds than 19 of 20 further seeds would be."
        return "\n\n".join([*tables, legend if seeds > 1 else "With one seed the noise is unknown."])

    def _pretraining(self, network: str, **settings: int) -> Recipe:
        own = RECIPES[network].settings if network == "randla-net" else {}
        return budgeted(changed(self.recipe, own | settings, network=network), self.steps[0])

    def _paper(self, network: str, seed: int) -> tuple[Summary, Summary]:
        finetuning = budgeted(changed(self.recipe, head_only=True), self.steps[1])
        return self._both(network + (f"-seed_{seed}" if seed else ""), self._pretraining(network), finetuning, seed)

    def _default(self) -> tuple[Summary, Summary]:
        size: dict[str, Any] = {"batch_size": self.recipe.batch_size} if self.steps[0] else {}
        pretraining = budgeted(changed(RECIPES["workcell"], **size), self.steps[0])
        finetuning = budgeted(changed(RECIPES["workcell-finetune"], **size), self.steps[1])
        return self._both("default", pretraining, finetuning, 0)

    def _both(self, name: str, pretraining: Recipe, finetuning: Recipe, seed: int) -> tuple[Summary, Summary]:
        model = self.study.trained(name, self.simulation, pretraining, seed)
        tuned = self.study.trained(f"{name}-finetuned", self.reality, finetuning, seed, start=model)
        return self.study.scored(model, self.reality), self.study.scored(tuned, self.reality)

    def _sweep(self, recipes: dict[int, Recipe]) -> str:
        """It is scored on validation scans, so that choosing by it leaves the test scans unseen."""
        shared = self.study.trained("fusion", self.simulation, self._pretraining("fusion"))
        usual = load_model(shared).config.model_dump()["k"]
        rows = []
        for k, recipe in recipes.items():
            model = shared if k == usual else self.study.trained(f"fusion-k_{k}", self.simulation, recipe)
            summary = self.study.scored(model, self.simulation, "validation")
            rows.append([str(k), *(figure(summary[key]) for key in _METRICS)])
        return markdown("FUSION's k, on simulated validation scans", ["k", *_METRICS.values()], rows)
