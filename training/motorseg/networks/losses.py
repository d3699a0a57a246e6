"""Losses that several networks share."""

import torch
from torch.nn import functional


def weighted_mean(values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-6)


def segmentation_losses(logits: torch.Tensor, labels: torch.Tensor, weights: torch.Tensor) -> dict[str, torch.Tensor]:
    """Cross entropy, and one minus a soft mean IoU, which lets small classes count as much as large ones.

    `logits` is (N, classes). `weights` says how many of the scan's points each sampled one stands for.
    """
    weights = weights * (labels >= 0)
    truth = functional.one_hot(labels.clamp(min=0).long(), logits.shape[-1])
    log_chances = logits.float().log_softmax(-1)
    chances = log_chances.exp()
    present = weights @ truth.float()
    overlap = weights @ (chances * truth)
    iou = overlap / (weights @ chances + present - overlap).clamp(min=1e-6)
    # A class with a handful of points in the batch would only add noise.
    counted = (truth * (weights > 0)[:, None]).sum(0).div(100).clamp(max=1)
    return {
        "classes": weighted_mean(-(log_chances * truth).sum(-1), weights.sqrt()),
        "iou": weighted_mean(1 - iou, counted),
    }
