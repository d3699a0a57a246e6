"""Scenes made of the user's own mesh files. Blender hands its scenes to workers in the same way."""
