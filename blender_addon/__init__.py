"""Roomwright in Blender. Registering starts no process, and imports neither NumPy nor Bonsai."""

import bpy

from . import command, operators, overlay, panels, preferences, scan, similar, state, watch, worker

_CLASSES = (*preferences.CLASSES, *state.CLASSES, *operators.CLASSES, *panels.CLASSES, *similar.CLASSES, *scan.CLASSES)
_SERVICES = (state, watch, overlay, command, *similar.SERVICES, *scan.SERVICES)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for service in _SERVICES:
        service.register()


def unregister() -> None:
    worker.stop()
    for service in reversed(_SERVICES):
        service.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
