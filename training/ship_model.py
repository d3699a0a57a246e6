"""Store a trained model in the package: python training/ship_model.py RUN NAME"""

import sys

from motorseg.model import SHIPPED, load_model

if __name__ == "__main__":
    run, name = sys.argv[1:]
    load_model(run).save(SHIPPED / name, half=True)
