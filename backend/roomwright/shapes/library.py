"""From a catalogue entry to its shape, by the function of the same name."""

import re
from functools import lru_cache
from inspect import getmembers, getmodule, isfunction

import numpy as np

from ..errors import InputError
from ..rooms.catalogue import catalogue
from ..rooms.room import Size
from . import appliances, bathroom, beds, decor, kitchen, seating, storage, tables
from .sketch import Shape, Sketch

_DRAWN_BY = {
    name: function
    for module in (appliances, bathroom, beds, decor, kitchen, seating, storage, tables)
    for name, function in getmembers(module, isfunction)
    if getmodule(function) is module  # and not a part that it imports, such as `drawers`
}
# Handles and plinths have real sizes, so a much smaller piece than the catalogue's is drawn larger and then shrunk.
_SMALLEST = 0.85


@lru_cache(maxsize=2048)
def shape_of(category: str, size: Size, cutouts: tuple[tuple[float, float, float, float], ...] = ()) -> Shape:
    """The shape in the piece's own frame: within `size`, centred over the origin, its front towards -Y."""
    draw = _DRAWN_BY.get(re.sub(r"\W", "_", category))
    if category not in catalogue() or draw is None:
        raise InputError(f"there is no shape for a piece called {category!r}")
    if not all(0 < side < np.inf for side in size):
        raise InputError(f"a {category} cannot measure {' x '.join(f'{side:g}' for side in size)} m")
    drawn = np.maximum(size, _SMALLEST * np.min(catalogue()[category].sizes, axis=0))
    scale, middle = size / drawn, drawn * (0.5, 0.5, 0)
    holes = np.reshape(cutouts, (-1, 2, 2)) / scale[:2]
    sketch = Sketch(drawn[2], [(*(middle[:2] + at - span / 2), *(middle[:2] + at + span / 2)) for at, span in holes])
    draw(sketch, *drawn.tolist())
    return sketch.finish(middle, scale)


def piece_name(category: str) -> str:
    """A category as it is shown to people.

    >>> piece_name("double bed"), piece_name("tv stand")
    ('Double bed', 'TV stand')
    """
    words = " ".join(word.upper() if word in ("tv", "wc") else word for word in category.split())
    return words[:1].upper() + words[1:]
