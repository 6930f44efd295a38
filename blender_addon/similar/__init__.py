"""The "Similar Rooms" panel."""

import bpy

from . import operators, panel, search

_CLASSES = (*search.CLASSES, *operators.CLASSES, *panel.CLASSES)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    search.register()


def unregister() -> None:
    search.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
