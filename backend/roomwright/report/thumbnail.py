"""A room's plan as a small square picture."""

import math

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from ..rooms.room import Room
from .drawing import PAPER, Mark, draw_rooms, symbol_marks

FINER = 3  # drawn this much larger and then reduced, as Pillow does not smooth its lines


def thumbnail(room: Room, pixels: int) -> Image.Image:
    drawing, side = draw_rooms([room], labels=False), FINER * pixels
    low, high = np.reshape(drawing.bounds, (2, 2))
    scale, picture = 0.94 * side / (high - low).max(), Image.new("RGBA", (side, side), PAPER)

    def paint(mark: Mark, at: complex = 0, angle: float = 0.0) -> None:
        spin = complex(math.cos(angle), math.sin(angle))
        spots = ((path @ (1, 1j) * spin + at - (low + high) / 2 @ (1, 1j)) * scale for path in mark.paths)
        _paint(picture, mark, [list(zip(side / 2 + z.real, side / 2 - z.imag, strict=True)) for z in spots])

    for mark in drawing.marks:
        paint(mark)
    for stamp in drawing.stamps:
        for mark in symbol_marks(stamp.symbol):
            paint(mark, complex(*stamp.at), stamp.angle)
    return picture.reduce(FINER)


def _paint(picture: Image.Image, mark: Mark, paths: list[list[tuple[float, float]]]) -> None:
    pen, canvas = mark.pen, ImageDraw.Draw(picture)
    if pen.fill and len(paths) == 1:
        canvas.polygon(paths[0], pen.fill)
    elif pen.fill:  # a ring within another is a hole
        mask = Image.new("1", picture.size)
        for path in paths:
            ring = Image.new("1", picture.size)
            ImageDraw.Draw(ring).polygon(path, 1)
            mask = ImageChops.logical_xor(mask, ring)
        picture.paste(pen.fill, mask=mask)
    for path in paths if pen.stroke else ():
        canvas.line(path, pen.stroke, 1 if pen.dashed else 2)
