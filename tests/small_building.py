"""Small IFC models for the tests of reading, described in metres and written in any schema, unit and place."""

import math

import ifcopenshell
import ifcopenshell.guid

UNITS = {"metre": 1.0, "millimetre": 0.001, "foot": 0.3048}


def box(x0, y0, x1, y1):
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


class Building:
    def __init__(self, schema="IFC4", unit="metre", origin=(0, 0, 0), turn=0.0):
        self.model = ifcopenshell.file(schema=schema)
        self.new, self.scale, self.count = self.model.create_entity, UNITS[unit], 0
        self.origin, self.turn = origin, turn
        self.context = self.new("IfcGeometricRepresentationContext", None, "Model", 3, 1e-5, self.axes())
        units = self.new("IfcUnitAssignment", [self._unit(unit)])
        project = self.rooted("IfcProject", RepresentationContexts=[self.context], UnitsInContext=units)
        self.frame = self.new("IfcLocalPlacement", None, self.axes(origin, turn))
        self.storey = self.rooted("IfcBuildingStorey", Name="Ground", ObjectPlacement=self.frame)
        self.rooted("IfcRelAggregates", RelatingObject=project, RelatedObjects=[self.storey])

    def _unit(self, unit):
        metre = self.new("IfcSIUnit", None, "LENGTHUNIT", "MILLI" if unit == "millimetre" else None, "METRE")
        if unit != "foot":
            return metre
        factor = self.new("IfcMeasureWithUnit", self.new("IfcLengthMeasure", 0.3048), metre)
        exponents = self.new("IfcDimensionalExponents", 1, 0, 0, 0, 0, 0, 0)
        return self.new("IfcConversionBasedUnit", exponents, "LENGTHUNIT", "FOOT", factor)

    def world(self, x, y):
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        return self.origin[0] + x * cos - y * sin, self.origin[1] + x * sin + y * cos

    def rooted(self, kind, **attributes):
        self.count += 1
        return self.new(kind, GlobalId=ifcopenshell.guid.compress(f"{self.count:032x}"), **attributes)

    def point(self, at):
        return self.new("IfcCartesianPoint", [float(v / self.scale) for v in at])

    def direction(self, *ratios):
        return self.new("IfcDirection", [float(v) for v in ratios])

    def axes(self, at=(0, 0, 0), turn=0.0):
        along = self.direction(math.cos(turn), math.sin(turn), 0)
        return self.new("IfcAxis2Placement3D", self.point(at), self.direction(0, 0, 1), along)

    def polyline(self, ring):
        points = [self.point(xy) for xy in ring]
        return self.new("IfcPolyline", [*points, points[0]])

    def _extruded(self, ring, position, depth, holes=()):
        profile = self.new("IfcArbitraryClosedProfileDef", "AREA", None, self.polyline(ring))
        if holes:
            inner = list(map(self.polyline, holes))
            profile = self.new("IfcArbitraryProfileDefWithVoids", "AREA", None, profile.OuterCurve, inner)
        return self.new("IfcExtrudedAreaSolid", profile, position, self.direction(0, 0, 1), depth / self.scale)

    def prism(self, ring, bottom, top, holes=()):
        return self._extruded(ring, self.axes((0, 0, bottom)), top - bottom, holes)

    def section(self, ring, x0, x1):
        """A (y, z) profile drawn along X."""
        position = self.new(
            "IfcAxis2Placement3D", self.point((x0, 0, 0)), self.direction(1, 0, 0), self.direction(0, 1, 0)
        )
        return self._extruded(ring, position, x1 - x0)

    def shape(self, items, identifier="Body", kind="SweptSolid"):
        view = self.new("IfcShapeRepresentation", self.context, identifier, kind, items)
        return self.new("IfcProductDefinitionShape", None, None, [view])

    def add(self, kind, *solids, at=(0, 0, 0), turn=0.0, **attributes):
        placement = self.new("IfcLocalPlacement", self.frame, self.axes(at, turn))
        shape = self.shape(solids) if solids else None
        return self.rooted(kind, ObjectPlacement=placement, Representation=shape, **attributes)

    def space(self, name, ring=None, bottom=0.0, top=2.6, holes=(), **attributes):
        solids = [self.prism(ring, bottom, top, holes)] if ring else []
        space = self.add("IfcSpace", *solids, LongName=name, **attributes)
        self.rooted("IfcRelAggregates", RelatingObject=self.storey, RelatedObjects=[space])
        return space

    def wall(self, x0, y0, x1, y1):
        return self.add("IfcWall", self.prism(box(x0, y0, x1, y1), 0, 2.6))

    def shell(self, width, depth, sides="SENW"):
        """A slab, and walls around the floor from (0, 0) to (width, depth)."""
        self.add("IfcSlab", self.prism(box(-0.2, -0.2, width + 0.2, depth + 0.2), -0.2, 0))
        plans = {
            "S": (-0.2, -0.2, width + 0.2, 0),
            "E": (width, 0, width + 0.2, depth),
            "N": (-0.2, depth, width + 0.2, depth + 0.2),
            "W": (-0.2, 0, 0, depth),
        }
        return {side: self.wall(*plans[side]) for side in sides}

    def hole(self, wall, at, turn=0.0, width=0.9, height=2.1):
        """An opening that runs from `at` along its own X, and 0.2 m along its Y."""
        opening = self.add("IfcOpeningElement", self.prism(box(0, 0, width, 0.2), 0, height), at=at, turn=turn)
        self.rooted("IfcRelVoidsElement", RelatingBuildingElement=wall, RelatedOpeningElement=opening)
        return opening

    def filler(self, kind, wall, at, turn=0.0, width=0.9, height=2.1, operation=None):
        """A door or window without a body of its own, and with an opening only if given a wall."""
        size = {"OverallWidth": width / self.scale, "OverallHeight": height / self.scale}
        filler = self.add(kind, at=at, turn=turn, **size)
        if wall:
            opening = self.hole(wall, at, turn, width, height)
            self.rooted("IfcRelFillsElement", RelatingOpeningElement=opening, RelatedBuildingElement=filler)
        if operation:
            style = self.rooted(
                "IfcDoorStyle" if self.model.schema == "IFC2X3" else "IfcDoorType", OperationType=operation
            )
            self.rooted("IfcRelDefinesByType", RelatedObjects=[filler], RelatingType=style)
        return filler

    def piece(self, name, ring, top, bottom=0.0, kind="IfcFurnishingElement", holes=()):
        return self.add(kind, self.prism(ring, bottom, top, holes), Name=name)
