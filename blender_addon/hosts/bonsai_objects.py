"""Bonsai's objects for the entities that we add and remove."""

from functools import cached_property
from typing import Any

import bpy
import ifcopenshell.util.element
from bonsai import tool
from bonsai.bim.import_ifc import IfcImporter, IfcImportSettings


class Objects:
    """Keeps track of one edit's data blocks, so that it can be taken back."""

    def __init__(self, model: ifcopenshell.file) -> None:
        self._model = model
        self._before = {block.session_uid for block in _blocks()}
        self._released: dict[int, bpy.types.ID | None] = {}

    @cached_property
    def _importer(self) -> IfcImporter:
        settings = IfcImportSettings.factory(bpy.context, tool.Ifc.get_path(), None)
        settings.should_cache = settings.should_use_cpu_multiprocessing = False
        importer = IfcImporter(settings)
        importer.file = self._model
        importer.calculate_unit_scale()
        importer.material_creator.load_existing_materials()
        return importer

    def show_space(self, space: Any) -> None:
        """A room that was found from its walls gets its space, or that space's shape, with its first piece."""
        obj = tool.Ifc.get_object(space)
        if obj and obj.data:
            return
        if obj:
            self.release(space)
        self._import(space).display_type = "WIRE"  # or it would hide the pieces

    def show_piece(self, element: Any, own: bool) -> bpy.types.Object:
        importer, kind = self._importer, ifcopenshell.util.element.get_type(element)
        self._show_type(kind)
        if own:  # its representation map may have an origin, which the type's mesh leaves out
            return self._import(element)
        obj = bpy.data.objects.new(tool.Loader.get_name(element), tool.Ifc.get_object(kind).data)
        tool.Ifc.link(element, obj)
        obj.matrix_world = tool.Loader.apply_blender_offset_to_matrix_world(obj, importer.get_element_matrix(element))
        tool.Geometry.record_object_position(obj)
        _collect(obj)
        return obj

    def show_products(self, products: list[Any]) -> None:
        """What holds a product must have been shown before it, or come before it here."""
        for kind in filter(None, map(ifcopenshell.util.element.get_type, products)):
            self._show_type(kind)
        self._show_styles()
        self._import(*products)

    def release(self, entity: Any) -> None:
        """Part an entity from its object or material, which goes once the edit has succeeded."""
        self._released[entity.id()] = block = tool.Ifc.get_object(entity)
        if block:
            tool.Ifc.unlink(element=entity)

    def remove_released(self) -> None:
        bpy.data.batch_remove([block for block in self._released.values() if block])
        # By their representation and not their object, since drawings leave the meshes of plan symbols behind.
        unused = (mesh for mesh in bpy.data.meshes if not mesh.users)
        bpy.data.batch_remove([mesh for mesh in unused if mesh.BIMMeshProperties.ifc_definition_id in self._released])

    def relink_released(self) -> None:
        for number, block in self._released.items():
            if block:
                tool.Ifc.link(self._model.by_id(number), block)

    def remove_new(self) -> None:
        new = [block for block in _blocks() if block.session_uid not in self._before]
        for entity in filter(None, map(tool.Ifc.get_entity, new)):
            tool.Ifc.unlink(element=entity)
        bpy.data.batch_remove(new)

    def _show_type(self, kind: Any) -> None:
        if not tool.Ifc.get_object(kind):
            self._importer.process_context_filter()  # the type may have brought a context
            self._show_styles()
            self._importer.create_element_type(kind)
            _collect(tool.Ifc.get_object(kind))

    def _show_styles(self) -> None:
        for style in self._model.by_type("IfcSurfaceStyle"):
            if not tool.Ifc.get_object(style):
                self._importer.create_style(style)

    def _import(self, *products: Any) -> bpy.types.Object:
        """Returns the last one's object."""
        self._importer.process_context_filter()
        self._importer.load_existing_meshes()
        self._importer.create_generic_elements(set(products))
        for obj in map(tool.Ifc.get_object, products):
            _collect(obj)
        return obj


def _collect(obj: bpy.types.Object) -> None:
    """A new object is in no collection yet, and to look for it there would go through every object."""
    tool.Collector.assign(obj, should_clean_users_collection=False)


def _blocks() -> list[bpy.types.ID]:
    return [*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials, *bpy.data.collections]
