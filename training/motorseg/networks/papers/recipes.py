"""The papers' recipes, as fields of `Recipe`."""

from typing import Any

Fields = dict[str, Any]

_BOTH: Fields = {"schedule": "cosine", "final_learning_rate": 1e-5, "warm_up": 0, "minutes": None, "epochs": 100}
_MOTOR = _BOTH | {
    "network": "dgcnn",
    "optimizer": "sgd",
    "learning_rate": 0.01,
    "weight_decay": 1e-4,
    "batch_size": 16,
    "keep": "screw_iou",
    "validations": 100,
    "validation_points": 16_384,
}
# The workcell paper gives neither epochs nor a batch size.
_WORKCELL = _BOTH | {
    "optimizer": "adam",
    "learning_rate": 0.001,
    "weight_decay": 0,
    "batch_size": 4,
    "keep": "miou",
    "validations": 20,
}


def _motor(**switches: bool) -> Fields:
    return _MOTOR | {"settings": {"paper": "motor", "stn": True} | switches}


def _workcell(network: str, **settings: int) -> Fields:
    return _WORKCELL | {"network": network, "settings": {"paper": "workcell"} | settings}


PAPER_RECIPES: dict[str, Fields] = {
    "dgcnn": _motor(stn=False),
    "dgcnn-stn": _motor(),
    "dgcnn-focused": _motor(focused_sampling=True),
    "dgcnn-weighted": _motor(weighted_loss=True),
    "dgcnn-patches": _motor(patch_attention=True),
    "dgcnn-patches-weighted": _motor(patch_attention=True, weighted_loss=True),
    "dgcnn-finetune": _motor() | {"learning_rate": 0.001, "epochs": 300},
    "fusion": _workcell("fusion"),
    "fusion-finetune": _workcell("fusion") | {"head_only": True},
    "workcell-dgcnn": _workcell("dgcnn"),
    "cnn-residual": _workcell("cnn-residual"),
    "pointnet": _workcell("pointnet"),
    "randla-net": _workcell("randla-net", k=16),
}
