"""Blender meshes from the worker's."""

from array import array
from base64 import b64decode

import bpy
from bpy_extras.node_shader_utils import PrincipledBSDFWrapper
from mathutils import Color

from ..bundled import Record
from ..progress import Job, batches

AT_ONCE = 500  # objects removed between two redraws


def mesh_from(name: str, record: Record) -> bpy.types.Mesh:
    vertices = array("f", b64decode(record["vertices"]))
    corners, slots = (array("i", b64decode(record[key])) for key in ("faces", "slots"))
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(vertices) // 3)
    mesh.loops.add(len(corners))
    mesh.polygons.add(len(slots))
    mesh.vertices.foreach_set("co", vertices)
    mesh.loops.foreach_set("vertex_index", corners)
    mesh.polygons.foreach_set("loop_start", array("i", range(0, len(corners), 3)))
    mesh.polygons.foreach_set("material_index", slots)
    for colour in record["colours"]:
        mesh.materials.append(material(colour))
    mesh.update(calc_edges=True)
    mesh.validate()  # exporters write degenerate triangles
    mesh.shade_flat()
    return mesh


def material(colour: str) -> bpy.types.Material:
    """`colour` is RRGGBBAA."""
    name = f"Roomwright #{colour}"
    if name not in bpy.data.materials:
        *rgb, alpha = (channel / 255 for channel in bytes.fromhex(colour))
        made, linear = bpy.data.materials.new(name), Color(rgb).from_srgb_to_scene_linear()
        shader = PrincipledBSDFWrapper(made, is_readonly=False)
        shader.base_color, shader.alpha = tuple(linear), alpha
        made.diffuse_color = (*linear, alpha)
    return bpy.data.materials[name]


def remove(objects: list[bpy.types.Object]) -> Job[None]:
    """With the meshes and materials that only they used."""
    meshes = {obj.data for obj in objects if obj.type == "MESH"}
    materials = {used for mesh in meshes for used in mesh.materials if used}
    for some in batches(objects, AT_ONCE):
        bpy.data.batch_remove(some)
        yield
    for blocks in (meshes, materials):
        bpy.data.batch_remove([block for block in blocks if not block.users])
