"""Shaded pictures of point clouds, drawn without a GPU or a window."""

from motorforge.previews.render import render_points, render_scan
from motorforge.previews.sheet import contact_sheet
from motorforge.previews.view import View

__all__ = ["View", "contact_sheet", "render_points", "render_scan"]
