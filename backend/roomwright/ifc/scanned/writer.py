"""The storeys of a scan as IFC."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from ...rooms.room import OTHER, Entity, Room
from ...shapes import piece_name
from ...shapes.outlines import rect
from .. import joinery
from ..authoring import SCAN_PSET, Instance, upright
from ..builder import MADE_OF, TYPES, Builder
from ..editor import Editor, new_piece
from ..piece import OwnType, Piece, Pose
from .floors import outlines_of
from .joins import Join
from .openings import Hole
from .storeys import Storey
from .walls import Wall

SLAB = 0.2  # assumed, where no ceiling was scanned under it
SAME_STOREY = 0.5
WALL, FLOOR, UNKNOWN = "Scanned wall", "Scanned floor", "Scanned furniture"  # a scan does not tell the materials
_COLOURS = {WALL: "#f1ede4", FLOOR: "#cfcac0", UNKNOWN: "#b9b7b1"}
_ENDS = {0: "ATSTART", 1: "ATEND", None: "ATPATH"}


class Writer:
    """The storeys are given about `origin`, which keeps their numbers small."""

    def __init__(self, editor: Editor, origin: Pose, source: str, furniture: bool) -> None:
        self.editor, self.author, self.builder = editor, editor.author, Builder(editor.author, _COLOURS)
        self.origin, self.source, self.furniture = origin, source, furniture

    def add(self, storeys: Sequence[Storey], site: Pose) -> None:
        """`site` is where a new site and building are to lie, if the model has none."""
        building = self._building(upright(*site))
        for number, (below, storey) in enumerate(zip([None, *storeys], storeys, strict=False)):
            home = self._storey(building, storey.level.floor, number)
            walls = {wall: self._wall(home, wall, plan, storey.level.floor) for wall, plan in storey.walls.items()}
            for join in storey.joins:
                self._join(join, walls)
            for hole in storey.holes:
                self._fill(home, walls[hole.wall], hole)
            for slab in storey.slabs:
                self._slab(home, slab, storey.level.floor, storey.level.floor - below.level.ceiling if below else 0)
            taken = {space.Name for space in self.author.model.by_type("IfcSpace")}
            names = (name for n in range(1, 10**6) if (name := f"{number}.{n:02}") not in taken)
            spaces = [self._space(home, room, next(names)) for room in storey.rooms]
            self.builder.finish()
            if self.furniture:
                for space, room in zip(spaces, storey.rooms, strict=True):
                    self._furnish(space, room.entities, room.elevation)
                self._furnish(home, storey.outside, storey.level.floor)

    def _frame(self, *pose: float) -> np.ndarray:
        return upright(*self.origin.of(Pose(*pose)))

    def _building(self, frame: np.ndarray) -> Instance:
        whole = self.author.project
        for ifc_class, name in (("IfcSite", "Site"), ("IfcBuilding", "Building")):
            if buildings := self.author.model.by_type("IfcBuilding"):
                return buildings[0]
            whole = next(iter(self.author.model.by_type(ifc_class)), None) or self.builder.place(
                ifc_class, name, whole, frame
            )
        return whole

    def _storey(self, building: Instance, floor: float, number: int) -> Instance:
        """One of the model's, if it has one at that height."""
        author, z = self.author, self.origin.z + floor
        frames = {
            storey: np.linalg.inv(author.frame_of(storey)[1]) for storey in author.model.by_type("IfcBuildingStorey")
        }
        nearest = min(frames, key=lambda storey: abs(frames[storey][2, 3] - z), default=None)
        if nearest and abs(frames[nearest][2, 3] - z) < SAME_STOREY:
            return nearest
        frame = np.linalg.inv(author.frame_of(building)[1])
        elevation, frame[2, 3] = author.lengths(z - frame[2, 3]), z
        name = f"Level {number}" + " (scan)" * any(storey.Name == f"Level {number}" for storey in frames)
        return self.builder.place("IfcBuildingStorey", name, building, frame, Elevation=elevation)

    def _wall(self, storey: Instance, wall: Wall, plan: shapely.Polygon, floor: float) -> Instance:
        author, builder = self.author, self.builder
        outline = wall.local(outlines_of(plan)[0]) - (wall.span[0], 0)
        line = author.polyline([(0, 0), (max(wall.length, 0.01), 0)])
        axis = author.create("IfcShapeRepresentation", author.axis_context(), "Axis", "Curve2D", [line])
        shape = builder.shape(builder.body((WALL, outline, 0, wall.top - floor)), axis)
        frame = self._along(wall, wall.span[0], 0, floor)
        ifc_class = "IfcWallStandardCase" if author.is_2x3 else "IfcWall"
        element = builder.element(ifc_class, "Wall", storey, frame, Representation=shape)
        self._layered(element, "Wall", WALL, wall.thickness, wall.assumed)
        deviation = wall.deviation
        measured = {} if deviation is None else {"Deviation": ("IfcLengthMeasure", author.lengths(deviation, 4))}
        self._mark(element, ThicknessAssumed=("IfcBoolean", wall.assumed), **measured)
        return element

    def _along(self, wall: Wall, u: float, v: float, z: float) -> np.ndarray:
        return self._frame(*wall.at(u, v), z, math.atan2(wall.axis[1], wall.axis[0]))

    def _layered(self, element: Instance, noun: str, material: str, thickness: float, assumed: bool) -> None:
        """A type of one layer, which begins at the element's own origin."""
        author, builder = self.author, self.builder
        name = f"{noun} {1000 * thickness:.0f}" + ", thickness assumed" * assumed
        is_wall = element.is_a("IfcWall")
        ifc_class, predefined = ("IfcWallType", "NOTDEFINED") if is_wall else ("IfcSlabType", "FLOOR")
        kind = builder.type(ifc_class, name, [], PredefinedType=predefined)

        def layers() -> Instance:
            made = (rel.RelatingMaterial for rel in kind.HasAssociations if rel.is_a(MADE_OF))
            if not (found := next((some for some in made if some.is_a("IfcMaterialLayerSet")), None)):
                layer = author.create("IfcMaterialLayer", builder.material(material), author.lengths(thickness))
                found = author.create("IfcMaterialLayerSet", [layer], name)
                builder.related[MADE_OF, found].append(kind)
            return found

        direction = "AXIS2" if is_wall else "AXIS3"
        usage = author.create("IfcMaterialLayerSetUsage", author.once(kind, layers), direction, "POSITIVE", 0.0)
        builder.related[MADE_OF, usage].append(element)
        builder.related[TYPES, kind].append(element)

    def _join(self, join: Join, walls: dict[Wall, Instance]) -> None:
        self.author.rooted(
            "IfcRelConnectsPathElements",
            f"{walls[join.wall].GlobalId}/{join.end}",
            Description="BUTT" if join.other_end is None else "MITRE",  # which Bonsai goes by
            RelatingElement=walls[join.wall],
            RelatedElement=walls[join.other],
            RelatingPriorities=[],
            RelatedPriorities=[],
            RelatingConnectionType=_ENDS[join.end],
            RelatedConnectionType=_ENDS[join.other_end],
        )

    def _fill(self, storey: Instance, host: Instance, hole: Hole) -> None:
        builder, wall, (width, height) = self.builder, hole.wall, hole.size
        if hole.kind == "door":
            name = f"Door {1000 * width:.0f} x {1000 * height:.0f}"
            kind = builder.door_type(name, joinery.flush_door(width, height, None))
        else:
            kind = builder.window_type(width, height)
        frame = self._along(wall, (hole.left + hole.right - width) / 2, wall.thickness / 2, hole.bottom)
        self._mark(builder.fill(host, storey, frame, kind, (width, wall.thickness + 0.04, height)))

    def _slab(self, storey: Instance, plan: shapely.Polygon, floor: float, gap: float) -> None:
        """`gap` is the height between the floor and the ceiling under it."""
        measured = 0.1 <= gap <= 0.8
        thickness = round(gap, 2) if measured else SLAB
        shape = self.builder.shape(self.builder.swept((FLOOR, outlines_of(plan), 0, thickness)))
        frame = self._frame(0, 0, floor - thickness)
        slab = self.builder.element("IfcSlab", "Floor", storey, frame, Representation=shape, PredefinedType="FLOOR")
        self._layered(slab, "Floor", FLOOR, thickness, not measured)
        self._mark(slab, ThicknessAssumed=("IfcBoolean", not measured))

    def _space(self, storey: Instance, room: Room, number: str) -> Instance:
        rings = [ring - room.polygon[0] for ring in outlines_of(room.shape)]
        space = self.builder.place(
            "IfcSpace",
            number,
            storey,
            self._frame(*room.polygon[0], room.elevation),
            LongName=piece_name(room.room_type or "") or None,
            Representation=self.builder.shape(self.builder.swept(("", rings, 0, room.height))),
            **{"InteriorOrExteriorSpace" if self.author.is_2x3 else "PredefinedType": "INTERNAL"},
        )
        self._mark(space)
        return space

    def _furnish(self, container: Instance, entities: Sequence[Entity], floor: float) -> None:
        """Pinned, so that a new layout goes around them."""
        room = Room(container.GlobalId, (), elevation=self.origin.z + floor)
        for guid in self.editor.place(room, [self._piece(entity, floor) for entity in entities], container):
            self._mark(self.author.model.by_guid(guid))

    def _piece(self, entity: Entity, floor: float) -> Piece:
        piece = new_piece(entity, floor, self._box(entity) if entity.category == OTHER else None)
        pose = self.origin.of(piece.pose)
        return replace(piece, pose=pose, home=pose, pinned=True)

    def _box(self, entity: Entity) -> OwnType:
        """For what the catalogue has no name for."""
        width, depth, height = entity.size
        name = "Scanned piece " + " x ".join(f"{1000 * side:.0f}" for side in entity.size)
        part = UNKNOWN, rect(-width / 2, -depth / 2, width / 2, depth / 2), 0, height
        kind = self.builder.type("IfcFurnitureType", name, [part], AssemblyPlace="NOTDEFINED")
        return OwnType(kind.GlobalId, name, entity.size, Pose())

    def _mark(self, product: Instance, **values: tuple[str, Any]) -> None:
        self.author.attach_properties(product, SCAN_PSET, {"Source": ("IfcLabel", self.source), **values})
