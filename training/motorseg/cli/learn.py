"""Commands that train and score models."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from motorforge.cli.console import Flag, note, tracked

if TYPE_CHECKING:
    from motorseg.checkpoint import Progress
    from motorseg.recipes import Recipe
    from motorseg.trainer import Report

_LOG_SECONDS = 20


@dataclass(frozen=True, kw_only=True)
class Options:
    minutes: float | None = None
    """Time budget. The learning rate is scheduled to end with it."""
    steps: int | None = None
    """Step budget, for a run that repeats exactly. With --minutes too, the first to run out ends it."""
    epochs: float | None = None
    """Budget in passes over the training scans, or over 1,000 fresh ones."""
    add: Annotated[tuple[Path, ...], Parameter(negative=())] = ()
    """A further dataset or generator config; they take turns. May be repeated."""
    ignore: Annotated[tuple[str, ...], Parameter(negative=())] = ()
    """A class whose points are not learned from. May be repeated."""
    batch_size: int | None = None
    """Samples a step, in each process."""
    learning_rate: float | None = None
    """At its peak."""
    seed: int = 0
    """Of the weights and the samples."""
    workers: int = 0
    """Processes that prepare samples. Use several with a GPU or with fresh scenes."""
    device: Literal["cpu", "cuda"] | None = None
    """By default CUDA where there is one."""
    mixed_precision: bool = True
    """Compute in bfloat16 where the hardware has it."""

    def recipe(self, name: str, **more: Any) -> "Recipe":
        from motorseg.recipes import Recipe, checked, load_recipe

        recipe = load_recipe(name)
        given = {"batch_size": self.batch_size, "learning_rate": self.learning_rate, **more}
        changes = {key: value for key, value in given.items() if value is not None}
        if changes.get("network", recipe.network) != recipe.network:
            changes["settings"] = {}
        if (self.minutes, self.steps, self.epochs) != (None, None, None):
            changes |= {"minutes": self.minutes, "steps": self.steps, "epochs": self.epochs}
        return checked(Recipe, recipe.model_dump() | changes, "The options")

    def keywords(self) -> dict[str, Any]:
        from motorseg.trainer import Hardware

        hardware = Hardware(self.device, max(self.workers, 0), self.mixed_precision)
        return {"ignore": self.ignore, "seed": abs(self.seed), "hardware": hardware}


Training = Annotated[Options, Parameter(name="*")]
_USUAL = Options()


def train(
    dataset: Path, out: Path, /, *, recipe: str | None = None, network: str | None = None, options: Training = _USUAL
) -> None:
    """Train a new model. Run it again to resume after a kill. TensorBoard reads OUT/logs.

    Args:
        dataset: A dataset's folder, or a generator's .toml for endless fresh scenes.
        out: The model's folder.
        recipe: A named recipe, or a .toml of recipe fields. By default `workcell` for a room, else `default`.
        network: Another network than the recipe's.
    """
    from motorseg import training

    chosen = options.recipe(recipe or training.usual_recipe(dataset), network=network)
    with _report() as report:
        training.train([dataset, *options.add], out, chosen, report=report, **options.keywords())
    print(out)


def finetune(
    model: str,
    dataset: Path,
    out: Path,
    /,
    *,
    recipe: str | None = None,
    head_only: Flag = False,
    options: Training = _USUAL,
) -> None:
    """Adapt a model to a few labelled scans. Classes match by name; new ones are added.

    Args:
        model: A training run's folder, or a shipped model: motor or workcell.
        dataset: A dataset's folder, as `motorforge import` writes it.
        out: The new model's folder.
        recipe: A named recipe, or a .toml of recipe fields. By default `finetune` or `workcell-finetune`.
        head_only: Train only the last layers.
    """
    from motorseg import training

    chosen = options.recipe(recipe or training.usual_finetuning(model), head_only=head_only or None)
    with _report() as report:
        training.finetune(model, [dataset, *options.add], out, chosen, report=report, **options.keywords())
    print(out)


def evaluate(
    model: str,
    dataset: Path,
    /,
    *,
    json: Flag = False,
    split: Literal["train", "validation", "test", "all"] | None = None,
    pictures: Path | None = None,
    worst: int = 5,
    dbscan: Flag = False,
) -> None:
    """Score labels and screws on every point of a dataset's scans.

    Args:
        model: A training run's folder, a shipped model, or a folder of your own predictions such as 000012.npy.
        dataset: A dataset's folder.
        json: Print JSON.
        split: By default the test split, or all scans if there is none.
        pictures: Draw the worst scans into this folder.
        worst: How many of them.
        dbscan: Take the screws from the model's labels by the motor paper's post-processing.
    """
    from motorseg import evaluation

    scored = evaluation.Detector(model, dbscan=True) if dbscan else model
    report = evaluation.evaluate(
        scored, dataset, split, pictures=pictures, worst=worst, track=lambda indices: tracked(indices, "Scoring")
    )
    if split is None and report["split"] == "all":
        note(["The dataset has no test split, so all its scans are scored, training scans too."])
    print(dumps(report) if json else evaluation.as_text(report))


@contextmanager
def _report() -> Iterator["Report"]:
    """A bar for a terminal, or a line now and then for a log."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    console, due = Console(stderr=True, markup=False, highlight=False, soft_wrap=True), 0.0
    with Bar(console=console, transient=True, disable=not console.is_terminal, refresh_per_second=2) as bar:
        task = bar.add_task("Training", total=1)

        def report(progress: "Progress", figures: dict[str, float]) -> None:
            nonlocal due
            if "loss/total" in figures:
                text = f"step {progress.step}, loss {figures['loss/total']:.3f}"
                bar.update(task, completed=progress.share, description=text)
                if not console.is_terminal and (time.monotonic() >= due or progress.share >= 1):
                    console.print(f"{progress.share:4.0%} {text}")
                    due = time.monotonic() + _LOG_SECONDS
            elif figures:
                console.print(f"step {progress.step}: " + ", ".join(f"{k} {v:.4f}" for k, v in figures.items()))

        yield report
