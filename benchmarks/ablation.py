"""Which parts of the simulation matter, and whether a model carries over to a motor family that it has never seen.

    MOTORFORGE_REAL_DATA=... python benchmarks/ablation.py WORK_FOLDER [--rows NAME ...]

Each row generates its own training scans and trains a model of its own. Running it again goes on where it stopped.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import real_scans

from motorforge.batch.generating import generate
from motorforge.config import load_config, merged, parse_config
from motorforge.simulation import simulate
from motorseg.detector import Detector
from motorseg.metrics import Scores
from motorseg.recipes import Recipe, load_recipe
from motorseg.training import train

ROOT = Path(__file__).parents[1]
CONFIGS = ROOT / "training" / "configs"
BARE_COVER = {"ribs": {"count": 0, "rings": 0}, "windows": {"count": 0}, "arm": {"cross_ribs": 0}}
ABLATIONS = {
    "everything": {},
    "everything, another seed": {"seed": 32},
    "no edge rounding": {"defects": {"edge_rounding": False}},
    "no warp on shiny heads": {"defects": {"warp": False}},
    "no shadows, dropout or outliers": {"defects": {"shadows": False, "dropout": False, "outliers": False}},
    "bare covers, screws on top": {
        "motor": {"cover": BARE_COVER | {"marks": 0, "groove_width": 0}, "screws": {"sink": 0, "collar_height": 0}}
    },
    "bare jaws, no clutter": {
        "clamp": {
            "jaws": {"style": "plain", "bolts": 0, "pad": False},
            "surroundings": {"machinery": False, "clutter": 0, "hoses": 0, "bolt_heads": 0},
            "tiles": {"count": 0},
        }
    },
}
WITHOUT_B = "without family B"


def trained(folder, rules, counts, steps, workers):
    datasets = []
    for number, (name, count) in enumerate(counts.items()):
        tables = merged(
            load_config(CONFIGS / f"{name}.toml").tables() | {"seed": 31 + 10 * number, "count": count}, rules
        )
        generate(folder / name, parse_config(tables), workers=workers)
        datasets += [folder / name] * (2 if number == 0 else 1)
    settings = load_recipe(CONFIGS / "motor_recipe.toml").settings
    recipe = Recipe(settings=settings, minutes=None, steps=steps, validations=0)
    return Detector(train(datasets, folder / "model", recipe, seed=rules.get("seed", 0)))


def ablation_row(folder, rules, steps, workers):
    detector = trained(folder, rules, {"motor_cell": 160}, steps, workers)
    closed = real_scans.load("cover_on")
    scores = real_scans.agreement(closed, detector(closed.points))
    row = {"mIoU": scores.headline()["miou"], "screw IoU": scores.iou()["screw"]}
    for name, change in (("", "in millimetres"), (", noisy", "with 1 mm of noise")):
        trials = [real_scans.changed_screws(detector, closed.points, change, seed) for seed in range(6)]
        row[f"found of 4{name}"], row[f"wrong{name}"] = np.mean([real_scans.tally(s) for s in trials], axis=0)
        if not name:
            row["confidence"] = np.mean([s.confidence for screws in trials for s in screws if s.kind == "cover"] or 0)
    return row


def unseen_family_row(folder, steps, workers):
    rules = {"motor": {"family": ["A0", "A1", "A2"]}}
    detector = trained(folder, rules, {"motor_cell": 600, "motor_wide": 300}, steps, workers)
    tables = load_config(ROOT / "benchmarks" / "configs" / "motor_test.toml").tables()
    config, scores = parse_config(merged(tables, {"motor": {"family": ["B0", "B1"]}})), Scores(detector.classes)
    for index in range(200):
        scan = simulate(config, 9001, index)
        scores.add(scan, detector(scan.points, unit="m"))
    cover = scores.summary()["screws"]["cover"]
    return {"B's visible cover screws": cover["visible"], "recall": cover["recall"], "precision": cover["precision"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", nargs="+", choices=[*ABLATIONS, WITHOUT_B], default=[*ABLATIONS, WITHOUT_B])
    parser.add_argument("--steps", type=int, default=500, help="for each ablation")
    parser.add_argument("--family-steps", type=int, default=2200, help="for the model without family B")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    for name in arguments.rows:
        steps = arguments.family_steps if name == WITHOUT_B else arguments.steps
        folder = arguments.folder / f"{name.replace(',', '').replace(' ', '_')}_{steps}"
        if not (result := folder / "figures.json").exists():
            if name == WITHOUT_B:
                row = unseen_family_row(folder, steps, arguments.workers)
            else:
                row = ablation_row(folder, ABLATIONS[name], steps, arguments.workers)
            result.write_text(json.dumps(row))
        print(f"{name:34}", "  ".join(f"{k} {v:.3g}" for k, v in json.loads(result.read_text()).items()), flush=True)


if __name__ == "__main__":
    main()
