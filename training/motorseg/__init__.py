"""Networks that label scans and find screws.

`motorseg.detector.Detector` is the entry for a robot's process, `motorseg.training.train` for a training script.
"""
