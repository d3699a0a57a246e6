"""The `motorforge` command. Commands import what they need when they run, so that `--help` answers at once."""

import gc
import sys

from cyclopts import App

from motorforge import __version__
from motorforge.cli import files, generate, motor
from motorforge.errors import UserError

app = App(name="motorforge", version=__version__, help="Make, inspect and convert labelled 3D scans.")
app.command(generate.generate)
app.command(motor.motor)
files.register(app)


def run(command: App, arguments: list[str] | None = None) -> None:
    """Run a command line; a user's mistake ends in one message and no traceback."""
    # Importing torch and numba makes a million lasting objects, which the default would search again and again.
    gc.set_threshold(10_000, 10, 100)
    try:
        command(arguments)
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        sys.exit(130)


def main() -> None:
    run(app)
