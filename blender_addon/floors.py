"""The rooms' floors in Blender's coordinates, and which room a point or an object is in."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import bpy
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree
from mathutils.geometry import tessellate_polygon

from . import state
from .bundled import Pose, Record

Ring = Sequence[Sequence[float]]
Groups = dict[str | None, list[bpy.types.Object]]  # by the room's id
STEP = 0.3  # how far under its room's floor something may begin

_trees: dict[str, tuple[BVHTree, list[Record]]] = {}


def world_matrix(obj: bpy.types.Object) -> Matrix:
    """`matrix_world` is not kept up for objects that are switched off, nor between a script's statements."""
    return obj.matrix_world if obj.parent or obj.constraints else obj.matrix_basis


def pose_of(obj: bpy.types.Object) -> Pose:
    """In the model's coordinates."""
    matrix = world_matrix(obj)
    x, y, z = matrix.translation
    return state.current().origin.of(Pose(x, y, z, math.atan2(matrix[1][0], matrix[0][0])))


def matrix_of(pose: Pose) -> Matrix:
    """From the model's coordinates."""
    return matrix_at(state.current().origin.inverse().of(pose))


def matrix_at(pose: Pose) -> Matrix:
    x, y, z, angle = pose
    return Matrix.Translation((x, y, z)) @ Matrix.Rotation(angle, 4, "Z")


def in_scene(points: Ring, z: float) -> list[Vector]:
    into = state.current().origin.inverse()
    return [Vector(into.of(Pose(x, y, z))[:3]) for x, y in points]


def triangles(rings: Sequence[Ring], z: float) -> list[Vector]:
    """The corners of the triangles that fill an outline with holes, three by three."""
    loops = [in_scene(ring, z) for ring in rings]
    corners = [corner for loop in loops for corner in loop]
    return [corners[i] for triangle in tessellate_polygon(loops) for i in triangle]


def rings_of(room: Record) -> list[Ring]:
    return [room["polygon"], *room["holes"]] if room["polygon"] else []


def room_along(start: Vector, direction: Vector) -> str | None:
    """The id of the room whose floor a ray meets first."""
    tree, owners = _tree()
    index = tree.ray_cast(start, direction)[2]
    return None if index is None else owners[index]["id"]


def room_at(point: Vector) -> str | None:
    tree, owners = _tree()
    _, _, index, drop = tree.ray_cast(point + Vector((0, 0, STEP)), Vector((0, 0, -1)))
    return owners[index]["id"] if index is not None and drop < owners[index]["height"] + STEP else None


def room_of(obj: bpy.types.Object) -> str | None:
    """By the middle of its underside, since the origin of a user's type may lie in a wall."""
    low, high = Vector(obj.bound_box[0]), Vector(obj.bound_box[6])
    return room_at(world_matrix(obj) @ Vector(((low.x + high.x) / 2, (low.y + high.y) / 2, low.z)))


def by_room(objects: Iterable[bpy.types.Object]) -> Groups:
    groups = defaultdict(list)
    for obj in objects:
        groups[room_of(obj)].append(obj)
    return groups


def _tree() -> tuple[BVHTree, list[Record]]:
    stored = state.current()
    if stored.reading not in _trees:
        corners, owners = [], []
        for record in (room.record for room in stored.rooms if not room.record["problem"]):
            corners += (floor := triangles(rings_of(record), record["elevation"]))
            owners += [record] * (len(floor) // 3)
        faces = [(i, i + 1, i + 2) for i in range(0, len(corners), 3)]
        _trees.clear()
        _trees[stored.reading] = BVHTree.FromPolygons(corners, faces, all_triangles=True), owners
    return _trees[stored.reading]
