"""Pictures side by side, with captions and a legend."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from motorforge.previews.render import BACKGROUND
from motorforge.scans.classes import label_colors

_LINE = 24
_INK = (40, 40, 40)


def contact_sheet(
    pictures: Sequence[Image.Image],
    captions: Sequence[str] = (),
    *,
    legend: Mapping[int, str] | None = None,
    columns: int | None = None,
) -> Image.Image:
    """A grid of pictures. `legend` names the label ids whose colours are listed below it."""
    columns = columns or math.ceil(math.sqrt(len(pictures)))
    width = max(picture.width for picture in pictures)
    height = max(picture.height for picture in pictures) + (_LINE if captions else 0)
    font = ImageFont.load_default(15)

    entries: list[tuple[int, int, int, str]] = []
    x, y = _LINE // 2, math.ceil(len(pictures) / columns) * height + _LINE // 2
    for label, name in (legend or {}).items():
        length = int(font.getlength(name)) + 2 * _LINE
        if entries and x + length > columns * width:
            x, y = _LINE // 2, y + _LINE
        entries.append((x, y, label, name))
        x += length

    sheet = Image.new("RGB", (columns * width, y + _LINE if entries else y), (BACKGROUND,) * 3)
    draw = ImageDraw.Draw(sheet)
    corners = [(place % columns * width, place // columns * height) for place in range(len(pictures))]
    for picture, corner in zip(pictures, corners, strict=True):
        sheet.paste(picture, corner)
    for caption, (x, y) in zip(captions, corners, strict=False):
        draw.text((x + width // 2, y + height - _LINE // 2), caption, _INK, font, anchor="mm")
    for x, y, label, name in entries:
        draw.rectangle((x, y, x + 15, y + 15), fill=tuple(label_colors(np.array([label]))[0].tolist()))
        draw.text((x + 21, y + 8), name, _INK, font, anchor="lm")
    return sheet
