"""The one training loop, for every network and class set."""

import itertools
import math
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.state import AcceleratorState
from accelerate.utils import send_to_device
from torch.utils.data import DataLoader
from torch.utils.tensorboard import SummaryWriter

from motorforge.errors import UserError, suggest
from motorseg.checkpoint import CHECKPOINT, Progress, load_checkpoint, save_checkpoint
from motorseg.data import Samples
from motorseg.detector import Detector
from motorseg.metrics import Scores
from motorseg.model import Model
from motorseg.networks.network import Batch, fast_bfloat16
from motorseg.recipes import Recipe
from motorseg.sources import Source, fixed_rows, relabelled, survey

Report = Callable[[Progress, dict[str, float]], None]
"""Called after each step with its losses, and after each validation with its figures."""
_CHECKPOINT_SECONDS = 30


@dataclass(frozen=True)
class Hardware:
    device: str | None = None
    """`cpu` or `cuda`; by default CUDA where there is one."""
    workers: int = 0
    """Processes that prepare samples."""
    mixed_precision: bool = True
    """bfloat16, where the hardware has it."""


class Trainer:
    def __init__(
        self, model: Model, recipe: Recipe, samples: Samples, validation: Source | None, out: Path, hardware: Hardware
    ) -> None:
        self.model, self.recipe, self.samples, self.validation, self.out = model, recipe, samples, validation, out
        self.workers = hardware.workers
        if hardware.device == "cuda" and not torch.cuda.is_available():
            raise UserError("There is no CUDA device, or this torch was built without CUDA.")
        cpu = hardware.device == "cpu" or not torch.cuda.is_available()
        self.bfloat16 = hardware.mixed_precision and fast_bfloat16(torch.device("cpu" if cpu else "cuda"))
        AcceleratorState._reset_state()  # It is global, and would refuse a second run with other settings.
        self.accelerator = Accelerator(
            cpu=cpu, kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)]
        )

        network, parts = model.network.to(self.accelerator.device), dict(model.network.named_children())
        if unknown := [name for name in recipe.only if name not in parts]:
            raise UserError(f"The network has no part '{unknown[0]}'. {suggest(unknown[0], parts)}")
        trained = [parts[name] for name in recipe.only] or (network.head() if recipe.head_only else [network])
        network.requires_grad_(False)
        for module in trained:
            module.requires_grad_(True)
        self.optimizers = _optimizers(model, recipe)
        self.progress = Progress()
        if (out / CHECKPOINT).exists():
            self.progress = load_checkpoint(out, network, self.optimizers, model.training)
        if recipe.epochs:
            per_scan = statistics.fmean(map(model.config.samples_in, survey(samples.sources)))
            steps = recipe.epochs * samples.scans * per_scan / recipe.batch_size / self.accelerator.num_processes
            self.recipe = recipe.model_copy(update={"steps": math.ceil(min(steps, recipe.steps or steps))})
        self.parallel = self.accelerator.prepare(network)

    def run(self, report: Report | None = None) -> Model:
        progress, main = self.progress, self.accelerator.is_main_process
        self.out.mkdir(parents=True, exist_ok=True)
        log = SummaryWriter(str(self.out / "logs"), purge_step=progress.step + 1) if main else None

        def record(group: str, figures: dict[str, float]) -> None:
            for name, value in figures.items():
                if log and (group != "loss" or progress.step < 10 or progress.step % 10 == 0):
                    log.add_scalar(f"{group}/{name}", value, progress.step)
            if report and main:
                report(progress, {f"{group}/{name}": value for name, value in figures.items()})

        started, saved = time.monotonic() - progress.seconds, time.monotonic()
        batches = self._batches()
        try:
            while progress.share < 1:
                losses = self._step(next(batches))
                progress.step, progress.seconds = progress.step + 1, time.monotonic() - started
                progress.share = self._share()
                record("loss", losses)
                if int(progress.share * self.recipe.validations) > progress.validations:
                    progress.validations = int(progress.share * self.recipe.validations)
                    record("validation", self._validate())
                if main and (progress.step == 1 or time.monotonic() - saved > _CHECKPOINT_SECONDS):
                    save_checkpoint(self.out, self.model.network, self.optimizers, progress, self.model.training)
                    saved = time.monotonic()
        finally:
            if log:
                log.close()
        if main:
            if progress.best < 0:
                self._save()
            (self.out / CHECKPOINT).unlink(missing_ok=True)
        self.accelerator.wait_for_everyone()
        return self.model

    def _indices(self, step: int) -> range:
        size, accelerator = self.recipe.batch_size, self.accelerator
        first = (step * accelerator.num_processes + accelerator.process_index) * size
        return range(first, first + size)

    def _batches(self) -> Iterator[Batch]:
        order: Any = (list(self._indices(step)) for step in itertools.count(self.progress.step))
        collate = self.model.network.collate
        loader = DataLoader(self.samples, batch_sampler=order, num_workers=self.workers, collate_fn=collate)
        return (send_to_device(batch, self.accelerator.device) for batch in loader)

    def _step(self, batch: Batch) -> dict[str, float]:
        network = self.model.network
        network.train()
        if self.recipe.head_only or self.recipe.only or self.recipe.frozen_norms:
            _freeze_norms(network)
        torch.manual_seed(hash((self.samples.seed, self._indices(self.progress.step)[0])))
        with torch.autocast(self.accelerator.device.type, torch.bfloat16, self.bfloat16):
            losses = self.parallel(batch)
        total = torch.stack(list(losses.values())).sum()
        self.accelerator.backward(total)
        if not torch.isfinite(total + torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)):
            raise UserError(f"The loss is not finite at step {self.progress.step + 1}, on {self._culprits()}.")
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = self.recipe.rate(self.progress.share)
            optimizer.step()
            optimizer.zero_grad()
        means = self.accelerator.reduce(torch.stack([total, *losses.values()]).detach().float(), "mean")
        return dict(zip(["total", *losses], means.tolist(), strict=True))

    @torch.no_grad()
    def _culprits(self) -> str:
        """The samples of this step that fail on their own, or else all of them."""
        network, indices = self.model.network, self._indices(self.progress.step)
        alone = (send_to_device(network.collate([self.samples[index]] * 2), network.device) for index in indices)
        failing = [i for i, batch in zip(indices, alone, strict=True) if not sum(network(batch).values()).isfinite()]  # type: ignore[union-attr]
        return ", ".join(dict.fromkeys(self.samples.name(index) for index in failing or indices))

    def _share(self) -> float:
        """Clocks differ between processes, so they agree on the mean."""
        recipe, progress = self.recipe, self.progress
        by_time = progress.seconds / 60 / recipe.minutes if recipe.minutes else 0.0
        by_time = float(self.accelerator.reduce(torch.tensor(by_time, device=self.accelerator.device), "mean"))
        return min(max(by_time, progress.step / recipe.steps if recipe.steps else 0.0), 1.0)

    def _validate(self) -> dict[str, float]:
        if not self.validation or not self.validation.size:
            return {}
        accelerator, classes = self.accelerator, self.model.task.classes
        detector, scores = Detector(self.model, unit="m", device=str(accelerator.device)), Scores(classes)
        count = min(self.validation.size, self.recipe.validation_scans)
        for position in range(accelerator.process_index, count, accelerator.num_processes):
            scan = relabelled(self.validation[position], classes, self.samples.ignored)
            rows = fixed_rows(scan, self.recipe.validation_points)
            scores.add(replace(scan, labels=scan.labels[rows]), detector(scan.points[rows]))
        scores.counts = (
            accelerator.reduce(torch.as_tensor(scores.counts, device=accelerator.device), "sum").cpu().numpy()
        )
        figures = scores.headline()
        if self.recipe.keep != "last" and figures.get(self.recipe.keep, -2) >= self.progress.best:
            self.progress.best = figures[self.recipe.keep]
            if accelerator.is_main_process:
                self._save()
        return figures

    def _save(self) -> None:
        done = {"steps_done": self.progress.step, "minutes_spent": round(self.progress.seconds / 60, 2)}
        replace(self.model, training=self.model.training | done).save(self.out)


def _freeze_norms(network: torch.nn.Module) -> None:
    for module in network.modules():
        if isinstance(module, torch.nn.modules.batchnorm._BatchNorm):
            module.eval()


def _optimizers(model: Model, recipe: Recipe) -> Sequence[torch.optim.Optimizer]:
    trained = [parameter for parameter in model.network.parameters() if parameter.requires_grad]
    if recipe.optimizer == "sgd":
        return [torch.optim.SGD(trained, momentum=0.9, weight_decay=recipe.weight_decay)]
    if recipe.optimizer == "adam":
        return [torch.optim.Adam(trained, weight_decay=recipe.weight_decay, fused=True)]
    hidden = [matrix for matrix in model.network.hidden_matrices() if matrix.requires_grad]
    rest = [parameter for parameter in trained if not any(parameter is matrix for matrix in hidden)]
    adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0, fused=True)
    if not hidden:
        return [adam]
    return [
        adam,
        torch.optim.Muon(hidden, weight_decay=recipe.weight_decay, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
    ]
