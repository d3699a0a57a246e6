"""Parametric motors, scenes and simulated sensors that make labelled 3D scans."""

__version__ = "0.1.0"
