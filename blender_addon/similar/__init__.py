"""The "Similar Rooms" panel."""

from . import operators, panel, search

CLASSES = (*search.CLASSES, *operators.CLASSES, *panel.CLASSES)
SERVICES = (search,)
