"""The state of an unfinished run, in one safetensors file, so that resuming unpickles nothing."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open

from motorforge.errors import UserError
from motorforge.scans.atomic import whole_file

CHECKPOINT = "checkpoint.safetensors"


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    share: float = 0.0
    """Of the run's budget."""
    validations: int = 0
    best: float = -1.0


def save_checkpoint(
    folder: Path, network: torch.nn.Module, optimizers: Sequence[Any], progress: Progress, run: dict[str, Any]
) -> None:
    """`run` describes what is being trained, so that no other run continues from here."""
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for number, optimizer in enumerate(optimizers):
        for parameter, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{number}/{parameter}/{name}": value for name, value in state.items()}
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with whole_file(folder / CHECKPOINT) as stream:
        stream.write(
            safetensors.torch.save(tensors, {"progress": json.dumps(asdict(progress)), "run": json.dumps(run)})
        )


def load_checkpoint(folder: Path, network: torch.nn.Module, optimizers: Sequence[Any], run: dict[str, Any]) -> Progress:
    path = folder / CHECKPOINT
    try:
        with safe_open(path, "pt") as file:
            notes, names = file.metadata(), file.keys()
            tensors = {tuple(name.split("/")): file.get_tensor(name).clone() for name in names}
        check_same_run(folder, json.loads(notes["run"]), run)
    except (SafetensorError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged ({error}). Delete it to start the run again.") from error
    network.load_state_dict({key[1]: tensor for key, tensor in tensors.items() if key[0] == "network"})
    for number, optimizer in enumerate(optimizers):
        states: dict[int, dict[str, torch.Tensor]] = {}
        for key, tensor in tensors.items():
            if key[0] == str(number):
                states.setdefault(int(key[1]), {})[key[2]] = tensor
        optimizer.load_state_dict(optimizer.state_dict() | {"state": states})
    return Progress(**json.loads(notes["progress"]))


def check_same_run(folder: Path, stored: dict[str, Any], run: dict[str, Any]) -> None:
    def given(fields: dict[str, Any]) -> dict[str, Any]:
        """Unset fields do not count, so that a run outlives an upgrade that adds one."""
        return {key: value for key, value in fields.items() if value is not None}

    old, new = (json.loads(json.dumps(each), object_hook=given) for each in (stored, run))
    changed = [key for key in run if old.get(key) != new.get(key)]
    if changed:
        raise UserError(f"{folder} holds a run with another {' and '.join(changed)}. Choose another folder.")
