from small_building import Building, box


def small_hotel(schema):
    """Three rooms alike and a small one. The first has a bed and a minibar of the architect's own types."""
    building = Building(schema, "millimetre", turn=0.3)
    for n, width in enumerate((4, 4, 4, 2.4)):
        building.space("Bedroom", box(5 * n, 0, 5 * n + width, 5), Name=f"10{n + 1}")
        walls = [(-0.2, -0.2, width + 0.2, 0), (-0.2, 5, width + 0.2, 5.2), (-0.2, 0, 0, 5), (width, 0, width + 0.2, 5)]
        south, *_ = [building.wall(5 * n + x0, y0, 5 * n + x1, y1) for x0, y0, x1, y1 in walls]
        building.filler("IfcDoor", south, (5 * n + (2.9 if n == 2 else 0.2), -0.2, 0))
    for name, (width, depth, height), at in (
        ("Hotel bed", (1.7, 2.1, 0.6), (1.5, 2.9)),
        ("Minibar", (0.5, 0.4, 0.7), (3.5, 0)),
    ):
        body = building.shape([building.prism(box(0, 0, width, depth), 0, height)]).Representations[0]
        source = building.new("IfcRepresentationMap", building.axes(), body)
        kind = building.rooted("IfcFurnitureType", Name=name, RepresentationMaps=[source])
        still = building.new("IfcCartesianTransformationOperator3D", LocalOrigin=building.point((0, 0, 0)))
        piece = building.add(
            "IfcFurnishingElement", building.new("IfcMappedItem", source, still), at=(*at, 0), Name=name
        )
        building.rooted("IfcRelDefinesByType", RelatedObjects=[piece], RelatingType=kind)
    return building.model
