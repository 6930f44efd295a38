"""Without Bonsai, what shows the model is kept in a collection for each level, so that those overhead hide at once.

Hiding objects one by one takes a time that grows with the square of their number.
"""

from collections.abc import Callable

import bpy

from .. import state

HOME = "roomwright_model"  # on our top collection
ABOVE = "roomwright_above"  # on a level, and on each part of the building: the floor that they lie wholly above
STEP = 1.0  # a room less than this much higher is on the same floor


def room_heights() -> dict[str | None, float]:
    """By the room's id: the highest floor from which it is overhead."""
    return {room.name: room.record["elevation"] - STEP for room in state.current().rooms}


def home() -> bpy.types.Collection:
    top = bpy.context.scene.collection
    if not (collection := next((child for child in top.children_recursive if HOME in child), None)):
        collection = bpy.data.collections.new("Roomwright")
        collection[HOME] = True
        top.children.link(collection)
    return collection


def put(objects: list[tuple[bpy.types.Object, float]]) -> None:
    """Each comes with the height of the highest floor from which it is to be hidden."""
    top, levels = home(), {level[ABOVE]: level for level in _levels()}
    for obj, height in objects:
        if (above := round(height, 2)) not in levels:
            storeys = (room.storey for room in state.current().rooms if room.record["elevation"] - STEP == height)
            levels[above] = bpy.data.collections.new(next(storeys, obj.name))
            levels[above][ABOVE] = above
            top.children.link(levels[above])
        levels[above].objects.link(obj)


def remove_empty() -> None:
    bpy.data.batch_remove([level for level in _levels() if not level.all_objects])


def reveal(elevation: float, height_of: Callable[[bpy.types.Object], float | None]) -> None:
    """Hide what is above a floor. `height_of` gives an object's height for `put`, or None to leave it where it is."""
    if home().objects or any(layer.hide_viewport != _is_overhead(layer, elevation) for layer in _layers()):
        _sort(height_of)
        for layer in _layers():
            layer.hide_viewport = _is_overhead(layer, elevation)


def _sort(height_of: Callable[[bpy.types.Object], float | None]) -> None:
    """The user may have moved a piece to another storey. An earlier version kept all in one collection."""
    heights = ((level, obj, height_of(obj)) for level in (home(), *_levels()) for obj in level.objects)
    strays = [(level, obj, z) for level, obj, z in heights if z is not None and round(z, 2) != level.get(ABOVE)]
    for level, obj, _ in strays:
        level.objects.unlink(obj)
    if strays:
        bpy.context.view_layer.update()  # which forgets that they were hidden one by one
        put([(obj, height) for _, obj, height in strays])


def _is_overhead(layer: bpy.types.LayerCollection, elevation: float) -> bool:
    return layer.collection[ABOVE] > elevation - 0.1


def _levels() -> list[bpy.types.Collection]:
    return [level for level in home().children if ABOVE in level]


def _layers() -> list[bpy.types.LayerCollection]:
    layers = [bpy.context.view_layer.layer_collection]
    for layer in layers:
        layers += layer.children
    return [layer for layer in layers if ABOVE in layer.collection]
