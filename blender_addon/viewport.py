"""Finding a room under the mouse, and turning the view to one."""

import bpy
from bpy_extras import view3d_utils
from mathutils import Euler, Vector

from . import floors, state

STEEP = 0.35  # radians from straight down, at which the view clears the walls


def regions_under(context: bpy.types.Context, x: int, y: int) -> dict[str, bpy.types.Region]:
    """Those of a viewport at a place in the window, by type. Its sidebar and headers lie over its "WINDOW"."""
    regions = (region for area in context.screen.areas if area.type == "VIEW_3D" for region in area.regions)
    return {r.type: r for r in regions if 0 <= x - r.x < r.width and 0 <= y - r.y < r.height}


def ray_under(context: bpy.types.Context, x: int, y: int) -> tuple[Vector, Vector] | None:
    """Its start and direction."""
    if not (region := regions_under(context, x, y).get("WINDOW")):
        return None
    view = region, region.data, (x - region.x, y - region.y)
    return view3d_utils.region_2d_to_origin_3d(*view, clamp=1000), view3d_utils.region_2d_to_vector_3d(*view)


def room_under(context: bpy.types.Context, x: int, y: int) -> str | None:
    """What is visible decides, so that the storeys above do not get in the way."""
    ray = ray_under(context, x, y)
    return room_seen(context, *ray) if ray else None


def room_seen(context: bpy.types.Context, start: Vector, direction: Vector) -> str | None:
    hit, place, *_ = context.scene.ray_cast(context.evaluated_depsgraph_get(), start, direction)
    if not hit:
        return floors.room_along(start, direction)
    # A little short of a wall is inside its room; a little beyond a ceiling or a space's lid is too.
    return floors.room_at(place - 0.05 * direction) or floors.room_along(place, direction)


def frame(context: bpy.types.Context, rooms: list[state.RoomItem]) -> None:
    corners = [c for room in rooms for c in floors.in_scene(room.record["polygon"], room.record["elevation"])]
    frame_points(context, corners)


def frame_points(context: bpy.types.Context, corners: list[Vector], margin: float = 1.5) -> None:
    if corners and context.screen:
        low, high = (Vector([end(axis) for axis in zip(*corners, strict=True)]) for end in (min, max))
        for area in (area for area in context.screen.areas if area.type == "VIEW_3D"):
            space = area.spaces.active
            space.clip_start, view = max(space.clip_start, 0.1), space.region_3d  # or floor finishes flicker
            tilt, _, heading = view.view_rotation.to_euler()
            view.view_rotation = Euler((min(tilt, STEEP), 0, heading)).to_quaternion()
            view.view_location, view.view_distance = (low + high) / 2, margin * (high - low).length + 3
