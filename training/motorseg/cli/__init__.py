"""The `motorseg` command. Commands import torch only when they run, so that `--help` answers at once."""

import sys

from cyclopts import App

from motorforge import __version__
from motorforge.cli import run
from motorseg.cli import learn, papers, use, watch

app = App(name="motorseg", version=__version__, help="Train networks on scans, and find parts and screws with them.")
for command in (use.screws, use.predict, learn.train, learn.finetune, learn.evaluate, use.calibrate, watch.watch):
    app.command(command)
app.command(papers.patches)
app.command(papers.tables)

_TRAIN_EXTRA = ("torch", "accelerate", "safetensors", "scipy", "sklearn", "tensorboard")


def main() -> None:
    try:
        run(app)
    except ModuleNotFoundError as error:
        if error.name not in _TRAIN_EXTRA:
            raise
        sys.exit(f'error: motorseg needs {error.name}. In the project\'s folder, run: pip install ".[train]"')
