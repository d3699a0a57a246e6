"""Recipes: a network with the way to train it, by name or from a TOML file."""

import math
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from motorforge.errors import UserError, suggest
from motorforge.settings_files import complaint, read_toml
from motorseg.networks.papers.recipes import PAPER_RECIPES

Checked = TypeVar("Checked", bound=BaseModel)


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    network: str = "relief"
    settings: dict[str, Any] = {}
    """Of the network. Fine-tuning keeps the model's own."""
    batch_size: int = Field(default=4, ge=1, le=4096)
    optimizer: Literal["muon", "adam", "sgd"] = "muon"
    """Muon takes the hidden weights and leaves the rest to AdamW."""
    learning_rate: float = Field(default=9e-3, gt=0)
    final_learning_rate: float = Field(default=2e-5, ge=0)
    schedule: Literal["linear", "cosine"] = "linear"
    warm_up: float = Field(default=0.02, ge=0, lt=1)
    """Share of the run."""
    weight_decay: float = Field(default=0.03, ge=0)
    minutes: float | None = Field(default=30, gt=0)
    steps: int | None = Field(default=None, ge=1)
    epochs: float | None = Field(default=None, gt=0)
    """The run ends at whichever of `minutes`, `steps` and `epochs` comes first."""
    head_only: bool = False
    only: tuple[str, ...] = ()
    """Train just these parts of the network, such as `scout`."""
    frozen_norms: bool = False
    """Keep the batch norms' statistics, which a few scans would skew."""
    keep: Literal["last", "miou", "screw_iou"] = "last"
    """The weights to keep: the last, or the best on the validation scans."""
    validations: int = Field(default=5, ge=0)
    validation_scans: int = Field(default=20, ge=1)
    validation_points: int | None = Field(default=None, ge=100)
    """Validate on a fixed random choice of this many points of each scan."""

    def rate(self, progress: float) -> float:
        """The learning rate when `progress`, from 0 to 1, of the run is done."""
        left = 1 - progress if self.schedule == "linear" else (1 + math.cos(math.pi * progress)) / 2
        rate = self.final_learning_rate + left * (self.learning_rate - self.final_learning_rate)
        return rate * min(0.05 + progress / self.warm_up, 1) if self.warm_up else rate


RECIPES = {
    "default": Recipe(),
    "finetune": Recipe(learning_rate=6e-4, minutes=5, warm_up=0.05, frozen_norms=True, validations=2),
    "workcell": Recipe(network="upright", batch_size=4, learning_rate=6e-3, minutes=15),
    "workcell-finetune": Recipe(learning_rate=5e-4, minutes=5, warm_up=0.05, frozen_norms=True, validations=2),
    **{name: Recipe(**fields) for name, fields in PAPER_RECIPES.items()},
}


def load_recipe(name: Path | str) -> Recipe:
    """A named recipe, or a TOML file of recipe fields; its `base = "NAME"` names the recipe that it changes."""
    if str(name) in RECIPES:
        return RECIPES[str(name)]
    if Path(name).suffix.lower() != ".toml":
        raise UserError(f"Unknown recipe '{name}'. {suggest(str(name), RECIPES)}")
    fields = read_toml(Path(name))
    base = str(fields.pop("base", "default"))
    if base not in RECIPES:
        raise UserError(f"{name}: unknown base recipe '{base}'. {suggest(base, RECIPES)}")
    fields["settings"] = RECIPES[base].settings | checked(Recipe, fields, str(name)).settings
    return checked(Recipe, RECIPES[base].model_dump() | fields, str(name))


def checked(kind: type[Checked], fields: dict[str, Any], where: str) -> Checked:
    """Validate, and turn the first complaint into a message for the user."""
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise UserError(f"{where}: {complaint(error, kind)}") from error
