"""Training a new model, and fine-tuning one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from motorforge.errors import UserError
from motorforge.scans.classes import ClassSet
from motorforge.scans.scan import Scan
from motorseg.checkpoint import CHECKPOINT, check_same_run
from motorseg.data import Samples
from motorseg.model import DESCRIPTION, Model, load_model, model_folder
from motorseg.networks.catalogue import config_type
from motorseg.networks.network import Task
from motorseg.recipes import RECIPES, Recipe, checked
from motorseg.sources import Source, open_source, survey
from motorseg.trainer import Hardware, Report, Trainer

Data = Path | str | Sequence[Path | str]
"""Dataset folders, or generator configs for endless fresh scenes. Several take turns; the first one validates."""


def train(
    data: Data,
    out: Path | str,
    recipe: Recipe | None = None,
    *,
    ignore: Sequence[str] = (),
    seed: int = 0,
    hardware: Hardware | None = None,
    report: Report | None = None,
) -> Model:
    """Train on the train split and write the model to `out`. Calling it again resumes a run that was cut short."""
    sources, recipe = _open(data, seed), recipe or RECIPES[usual_recipe(data)]
    scans = survey(sources)
    task = Task(_merged([source.classes for source in sources]), _screw_kinds(scans))
    config = checked(config_type(recipe.network), recipe.settings, "The recipe's settings").fitted(scans)
    torch.manual_seed(seed)
    size = float(np.median([np.linalg.norm(np.ptp(scan.points[::50], axis=0)) for scan in scans]))
    model = Model(recipe.network, config, task, config.build(task), size)
    return _run(model, None, data, sources, Path(out), recipe, ignore, seed, hardware, report)


def finetune(
    model: Path | str,
    data: Data,
    out: Path | str,
    recipe: Recipe | None = None,
    *,
    ignore: Sequence[str] = (),
    seed: int = 0,
    hardware: Hardware | None = None,
    report: Report | None = None,
) -> Model:
    """Go on from `model`. Classes match by name: absent ones stay, new ones are added, ignored ones are skipped."""
    if model_folder(model).resolve() == Path(out).resolve():
        raise UserError(f"{out} is the model to start from. Choose another folder for the result.")
    start, sources = load_model(model), _open(data, seed)
    theirs = _merged([source.classes for source in sources])
    same_subject = set(theirs.names[1:]) & set(start.task.classes.names) - {"screw"} or theirs.names[1:] == ("screw",)
    classes = _merged([start.task.classes, theirs]) if same_subject else theirs
    scans = survey(sources)
    kinds = tuple(dict.fromkeys(start.task.screw_kinds + _screw_kinds(scans)))
    start = replace(start, config=start.config.refitted(scans))
    torch.manual_seed(seed)
    recipe = recipe or RECIPES[usual_finetuning(model)]
    recipe = recipe.model_copy(update={"network": start.network_name, "settings": {}})
    return _run(
        start.for_task(Task(classes, kinds)), model, data, sources, Path(out), recipe, ignore, seed, hardware, report
    )


def usual_recipe(data: Data) -> str:
    """Rooms and products need different networks."""
    return "workcell" if "floor" in open_source(_paths(data)[0], "train").classes.names else "default"


def usual_finetuning(model: Path | str) -> str:
    return "workcell-finetune" if load_model(model).network_name == "upright" else "finetune"


def _paths(data: Data) -> list[Path]:
    return [Path(data)] if isinstance(data, Path | str) else [Path(path) for path in data]


def _open(data: Data, seed: int) -> list[Source]:
    sources = [open_source(path, "train", seed) for path in _paths(data)]
    for path, source in zip(_paths(data), sources, strict=True):
        if not source.size:
            raise UserError(f"{path} has no scan in its train split.")
    return sources


def _screw_kinds(scans: Sequence[Scan]) -> tuple[str, ...]:
    return tuple(sorted({screw.kind for scan in scans for screw in scan.screws}))


def _merged(sets: Sequence[ClassSet]) -> ClassSet:
    return ClassSet(tuple(dict.fromkeys(sets[0].names + tuple(name for each in sets for name in each.names[1:]))))


def _run(
    model: Model,
    start: Path | str | None,
    data: Data,
    sources: Sequence[Source],
    out: Path,
    recipe: Recipe,
    ignore: Sequence[str],
    seed: int,
    hardware: Hardware | None,
    report: Report | None,
) -> Model:
    if not recipe.minutes and not recipe.steps and not recipe.epochs:
        raise UserError("The recipe needs `minutes`, `steps` or `epochs`.")
    for name in ignore:
        model.task.classes.id_of(name)
    run: dict[str, Any] = {
        "recipe": recipe.model_dump(mode="json"),
        "data": [[path.name, source.identity] for path, source in zip(_paths(data), sources, strict=True)],
        "start": start and Path(start).name,
        "ignore": list(ignore),
        "seed": seed,
    }
    if (out / DESCRIPTION).exists() and not (out / CHECKPOINT).exists():
        check_same_run(out, load_model(out).training, run)
        return load_model(out)
    samples = Samples(sources, model.network.sampler(pretrained=start is not None), model.task.classes, ignore, seed)
    validation = open_source(_paths(data)[0], "validation", seed)
    Trainer(replace(model, training=run), recipe, samples, validation, out, hardware or Hardware()).run(report)
    return load_model(out)
