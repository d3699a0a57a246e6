"""Labelled meshes with the sensors that look at them."""
