"""A trained model on disk: `model.safetensors` and, beside it, `model.json` with config, classes and format version."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError

from motorforge.errors import UserError
from motorforge.scans.atomic import whole_file
from motorforge.scans.classes import ClassSet
from motorseg.networks.catalogue import config_type
from motorseg.networks.network import Network, NetworkConfig, Task

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "shipped"
WEIGHTS, DESCRIPTION = "model.safetensors", "model.json"


@dataclass(frozen=True)
class Model:
    network_name: str
    config: NetworkConfig
    task: Task
    network: Network
    scan_size: float
    """How many metres across its training scans were. It tells metres from millimetres for a user's own classes."""
    training: dict[str, Any] = field(default_factory=dict)
    """How it was trained."""

    def save(self, folder: Path | str, half: bool = False) -> None:
        """`half` stores the large weights as float16, which is finer than the bfloat16 that they compute in."""
        tensors = {
            name: (tensor.half() if half and tensor.ndim > 1 else tensor).detach().cpu().contiguous()
            for name, tensor in self.network.state_dict().items()
        }
        description = {
            "format_version": FORMAT_VERSION,
            "network": self.network_name,
            "config": self.config.model_dump(mode="json"),
            "classes": self.task.classes.names,
            "screw_kinds": self.task.screw_kinds,
            "scan_size": self.scan_size,
            "training": self.training,
        }
        with whole_file(Path(folder) / WEIGHTS) as stream:
            stream.write(safetensors.torch.save(tensors))
        with whole_file(Path(folder) / DESCRIPTION) as stream:
            stream.write(json.dumps(description, indent=2).encode() + b"\n")

    def for_task(self, task: Task) -> "Model":
        """A copy for other classes or screw kinds. Outputs whose name stays keep their weights."""
        network, old = self.config.build(task), self.network.state_dict()
        weights = dict(old)
        for layer, names in network.named_outputs().items():
            before: Sequence[str] = self.network.named_outputs()[layer]
            for key, fresh in network.get_submodule(layer).state_dict(prefix=layer + ".").items():
                weights[key] = fresh
                for row, name in enumerate(names):
                    if name in before:
                        fresh[row] = old[key][before.index(name)]
        network.load_state_dict(weights)
        return replace(self, task=task, network=network)


def is_model(path: Path | str) -> bool:
    return (Path(path) / DESCRIPTION).is_file() or (SHIPPED / path / DESCRIPTION).is_file()


def model_folder(name: Path | str) -> Path:
    """A run's folder, or a shipped model by its name. A folder that holds a model comes first."""
    path = Path(name)
    path = path.parent if path.name in (WEIGHTS, DESCRIPTION) else path
    shipped = sorted(folder.parent.name for folder in SHIPPED.glob(f"*/{DESCRIPTION}"))
    if (path / DESCRIPTION).is_file():
        return path
    if str(name) in shipped:
        return SHIPPED / name
    raise UserError(
        f"{name} is no model: give the folder of a training run, which holds {DESCRIPTION}, or one of "
        f"{', '.join(shipped)}. Pickled checkpoints (.pt, .pth, .ckpt) are never opened."
    )


def load_model(name: Path | str) -> Model:
    folder = model_folder(name)
    try:
        stored = json.loads((folder / DESCRIPTION).read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise UserError(f"{folder} has model format {stored['format_version']}. Upgrade motorforge to open it.")
        config = config_type(stored["network"]).model_validate(stored["config"])
        task = Task(ClassSet(tuple(stored["classes"])), tuple(stored["screw_kinds"]))
        with torch.random.fork_rng(devices=[]):
            network = config.build(task)
        network.load_state_dict(safetensors.torch.load((folder / WEIGHTS).read_bytes()))
        return Model(stored["network"], config, task, network.eval(), stored["scan_size"], stored["training"])
    except UserError:
        raise
    except (SafetensorError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise UserError(f"The model in {folder} is damaged or incomplete: {error}") from error
