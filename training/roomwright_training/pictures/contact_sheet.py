"""Many rooms' plans on one picture, to judge layouts by eye."""

import math
from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline
from matplotlib.transforms import Affine2D

from roomwright.files import replacing
from roomwright.report.drawing import Mark, draw_rooms, symbol_marks, type_caption
from roomwright.rooms.room import Room

CELL = 3.2  # inches


def contact_sheet(
    rooms: Sequence[Room], path: str | Path, captions: Sequence[str] | None = None, columns: int | None = None
) -> None:
    """Write a grid of plans, each to its own scale, under its type, its area and its entry in `captions`."""
    columns = columns or max(1, min(6, math.ceil(math.sqrt(1.3 * len(rooms)))))
    rows = max(1, math.ceil(len(rooms) / columns))
    figure = Figure((CELL * columns, CELL * rows), dpi=100)
    for i, room in enumerate(rooms):
        row, column = divmod(i, columns)
        axes = figure.add_axes(((column + 0.02) / columns, 1 - (row + 0.98) / rows, 0.96 / columns, 0.86 / rows))
        _paint(axes, room)
        title = f"{i}: {type_caption(room)}, {room.area:.1f} m²" + (f"\n{captions[i]}" if captions else "")
        axes.set_title(title, size=9, pad=2, parse_math=False)
    with replacing(Path(path)) as scratch:
        figure.savefig(scratch, format="png")


def _paint(axes: Axes, room: Room) -> None:
    drawing = draw_rooms([room], labels=False)
    for mark in drawing.marks:
        axes.add_artist(_patch(mark, Affine2D()))
    for stamp in drawing.stamps:
        for mark in symbol_marks(stamp.symbol):
            axes.add_artist(_patch(mark, Affine2D().rotate(stamp.angle).translate(*stamp.at)))
    x0, y0, x1, y1 = drawing.bounds
    axes.set(xlim=(x0 - 0.05, x1 + 0.05), ylim=(y0 - 0.05, y1 + 0.05), aspect="equal")
    axes.set_axis_off()


def _patch(mark: Mark, place: Affine2D) -> PathPatch:
    return PathPatch(
        Outline.make_compound_path(*map(Outline, mark.paths)).transformed(place),
        facecolor=mark.pen.fill or "none",
        edgecolor=mark.pen.stroke or "none",
        linewidth=0.9 * mark.pen.width,
        linestyle=(0, (4, 3)) if mark.pen.dashed else "solid",
    )
