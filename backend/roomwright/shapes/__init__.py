"""The 3D body and the plan symbol of every piece in the catalogue, at any size."""

from .library import piece_name, shape_of
from .materials import Material, materials
from .sketch import Shape, Stroke
from .solids import Solid

__all__ = ["Material", "Shape", "Solid", "Stroke", "materials", "piece_name", "shape_of"]
