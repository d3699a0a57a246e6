"""A long batch: no scene may fail, and memory and time a scene may grow by under 10%.

python benchmarks/soak.py [--count 10000] [other options of motorforge generate]

Scans are deleted as they come, so this needs little disk.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from batch_run import watch

STRETCHES = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    options, others = parser.parse_known_args()
    moments = []
    with tempfile.TemporaryDirectory() as scratch:
        for moment in watch(Path(scratch), "--count", options.count, *others):
            moments.append(moment)
            if moment.done % 100 == 50 and moment.done < options.count - 100:
                for file in Path(scratch).glob("*.h5"):
                    file.unlink()

    length, figures = len(moments) // STRETCHES, []
    print("scans done  CPU ms a scene  worker MB")
    for start in range(0, length * STRETCHES, length):
        stretch = moments[start : start + length]
        first, last = stretch[0], stretch[-1]
        cost = 1000 * (last.cpu_seconds - first.cpu_seconds) / (last.done - first.done)
        figures.append((cost, median(moment.megabytes for moment in stretch)))
        print(f"{last.done:10,}{cost:16.1f}{figures[-1][1]:11.0f}")
    slower, larger = (late / early - 1 for early, late in zip(figures[0], figures[-1], strict=True))
    print(f"No scene failed. From the first tenth to the last: time {slower:+.1%}, memory {larger:+.1%}.")
    sys.exit(max(slower, larger) >= 0.1)


if __name__ == "__main__":
    main()
