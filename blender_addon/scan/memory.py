"""The points that are shown. They are too many for undo or the .blend file, so they live here until Blender ends."""

from typing import TYPE_CHECKING

from . import state

if TYPE_CHECKING:
    from .cloud import Cloud

_clouds: dict[str, "Cloud"] = {}  # by what the scene says is loaded


def keep(cloud: "Cloud") -> None:
    """The one before stays too, so that undoing a load brings it back."""
    key = state.current().loaded
    _clouds.pop(key, None)
    _clouds[key] = cloud
    for old in list(_clouds)[:-2]:
        del _clouds[old]


def shown() -> "Cloud | None":
    return _clouds.get(state.current().loaded)


def forget() -> None:
    _clouds.clear()
