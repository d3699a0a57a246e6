"""Our DGCNN against the plain form: CPU time and peak memory of a training step and of a prediction.

python benchmarks/dgcnn.py [--batch B] [--repeats R]

Both have the same weights and run on one thread. Memory is the most that torch's tensors hold beyond the weights.
"""

import argparse
import itertools
import time
from functools import partial

import torch
from plain_dgcnn import PlainDGCNN
from torch.nn import functional
from torch.profiler import profile

from motorforge.config import Config
from motorforge.scans.classes import MOTOR
from motorforge.simulation import simulate
from motorseg.networks.network import Task, fast_bfloat16
from motorseg.networks.papers.clouds import normalised
from motorseg.networks.papers.configs import DGCNNConfig


def twins(k=20):
    """Ours and the plain one, with the same weights. Both list them in the same order."""
    ours, plain = DGCNNConfig(k=k).build(Task(MOTOR)), PlainDGCNN(len(MOTOR.names), k)
    for own, theirs in zip(ours.state_dict().values(), plain.state_dict().values(), strict=True):
        theirs.copy_(own.view_as(theirs))
    return ours, plain


def run(network, points, labels, training, bfloat16):
    network.train(training).zero_grad()
    with torch.set_grad_enabled(training), torch.autocast("cpu", torch.bfloat16, bfloat16):
        logits = network(points.mT) if isinstance(network, PlainDGCNN) else network.logits(points).mT
    if training:
        functional.cross_entropy(logits.float(), labels).backward()
        network.zero_grad()
    return logits.detach()


def peak_megabytes(job):
    with profile(profile_memory=True) as record:
        job()
    events = [event for event in record.profiler.kineto_results.events() if event.name() == "[memory]"]
    return max(itertools.accumulate(event.nbytes() for event in sorted(events, key=lambda e: e.start_ns()))) / 1e6


def seconds(job):
    started = time.process_time()
    job()
    return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    ours, plain = twins()
    scan = simulate(Config(), 0, 0)
    rows = ours.sub_clouds(scan.points)[: options.batch]
    batch = torch.from_numpy(normalised(scan.points[rows])), torch.from_numpy(scan.labels[rows]).long()
    mine, theirs = (run(network, *batch, False, False) for network in (ours, plain))
    same = (mine.argmax(1) == theirs.argmax(1)).float().mean()
    print(f"Largest difference of a logit: {(mine - theirs).abs().max():.1e}. Same label: {same:.2%}.\n")
    print("| a sub-cloud | precision | plain, ms | ours, ms | faster | plain, MB | ours, MB | share |")
    print("|---" * 8 + "|")
    for training, bfloat16 in itertools.product((True, False), sorted({False, fast_bfloat16(torch.device("cpu"))})):
        jobs = [partial(run, network, *batch, training, bfloat16) for network in (plain, ours)]
        large, small = (peak_megabytes(job) / options.batch for job in jobs)
        slow, fast = (1000 * min(seconds(job) for _ in range(options.repeats)) / options.batch for job in jobs)
        print(
            f"| {'training' if training else 'prediction'} | {'bfloat16' if bfloat16 else 'float32'} | {slow:.0f} | "
            f"{fast:.0f} | {slow / fast:.1f}x | {large:.0f} | {small:.0f} | {small / large:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
