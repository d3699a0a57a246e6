"""Commands that reproduce the papers."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter
from cyclopts.validators import Number

from motorforge.cli.console import Flag, UnitName

if TYPE_CHECKING:
    from motorseg.ablation.study import Study

tables = App(name="tables", help="Train what the papers compare, at a chosen budget, and print their tables.")
_POSITIVE = Parameter(validator=Number(gte=1))


@dataclass(frozen=True, kw_only=True)
class Options:
    steps: Annotated[int, _POSITIVE] = 1000
    """Of each pre-training."""
    finetune_steps: Annotated[int, _POSITIVE] = 250
    """Of each fine-tuning."""
    full_size: Flag = False
    """Take the recipes' own budgets instead. That is weeks on a CPU."""
    scenes: Annotated[int, Parameter(validator=Number(gte=10))] = 300
    """Of a synthetic dataset."""
    seeds: Annotated[int, _POSITIVE] = 3
    """Runs of the reference row, which measure the noise."""
    workers: Annotated[int, Parameter(validator=Number(gte=0))] = 0
    """Processes that generate scans and prepare samples."""
    device: Literal["cpu", "cuda"] | None = None
    """By default CUDA where there is one."""

    @property
    def budget(self) -> tuple[int, int] | None:
        return None if self.full_size else (self.steps, self.finetune_steps)

    def study(self, folder: Path) -> "Study":
        from motorseg.ablation.study import Study
        from motorseg.trainer import Hardware

        return Study(folder, Hardware(self.device, self.workers), lambda text: print(text, file=sys.stderr))


Budget = Annotated[Options, Parameter(name="*")]
_USUAL = Options()


@tables.command
def motor(
    reality: Path,
    out: Path,
    /,
    *,
    recipe: str = "dgcnn-stn",
    test_points: Annotated[int, Parameter(validator=Number(gte=0))] = 16_384,
    screw_scans: Annotated[int, Parameter(validator=Number(gte=0))] = 10,
    options: Budget = _USUAL,
) -> None:
    """The motor paper's Tables 1 to 3, with the default network as a further row. Run it again to resume.

    Args:
        reality: Your labelled scans as a dataset with train and test splits, or a generator's .toml to stand in.
        out: A folder for the scans and models.
        recipe: That every DGCNN row starts from: a name, or a .toml of recipe fields.
        test_points: Score a fixed choice of this many points of each test scan; 0 scores all.
        screw_scans: Whole test scans to measure screw errors on.
    """
    from motorseg.ablation.motor import MotorTables
    from motorseg.recipes import load_recipe

    study, chosen = options.study(out), load_recipe(recipe)
    made = MotorTables(study, reality, chosen, options.budget, options.scenes, test_points or None)
    print(made.text(options.seeds, screw_scans))


@tables.command
def workcell(
    reality: Path,
    out: Path,
    /,
    *,
    recipe: str = "fusion",
    k: Annotated[tuple[int, ...], Parameter(consume_multiple=True)] = (5, 10, 20),
    options: Budget = _USUAL,
) -> None:
    """The workcell paper's Tables 1 and 2, with the default network as a further row. Run it again to resume.

    Args:
        reality: Labelled frames as a dataset with train and test splits, or a generator's .toml to stand in.
        out: A folder for the scans and models.
        recipe: That each of the paper's networks is trained by: a name, or a .toml of recipe fields.
        k: The neighbour counts that FUSION is tried with.
    """
    from motorseg.ablation.workcell import WorkcellTables
    from motorseg.recipes import load_recipe

    made = WorkcellTables(options.study(out), reality, load_recipe(recipe), options.budget, options.scenes)
    print(made.text(options.seeds, k))


def patches(scan: Path, out: Path, /, *, model: str, index: int | None = None, unit: UnitName | None = None) -> None:
    """Draw the patches that a model with patch attention picks in a scan.

    Args:
        scan: A scan file, or a dataset with --index.
        out: The picture, a .png.
        model: A training run's folder.
        index: Of the dataset's scan.
        unit: The scan's unit. It is inferred where only one is plausible.
    """
    from motorforge.scans.writing import check_output
    from motorseg.patch_picture import draw_patches
    from motorseg.predicting import PICTURE_SUFFIXES, save_picture

    check_output(out, [scan], PICTURE_SUFFIXES)
    save_picture(out, draw_patches(model, scan, index, unit))
    print(out)
