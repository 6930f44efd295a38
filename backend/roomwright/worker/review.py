"""How well a room works as it stands: its scores, its faults in plain words, and the overlay that shows them."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import shapely
from scipy.sparse import csgraph

from ..ifc.piece import Record
from ..ifc.plans import polygons
from ..report.drawing import door_marks
from ..report.measures import METRICS
from ..rooms.outcome import Outcome
from ..rooms.room import Entity, Room
from ..rules.blockers import Layer
from ..rules.floor import Floor
from ..rules.metrics import nest, scores
from ..rules.paths import Paths
from ..rules.zones import stalls_of
from .layouts import Brief

SLACK = 0.02  # an overlap thinner than this is no fault
SILL, HEAD = 0.1, 1.8  # a piece between these heights is in the way of a door
HAIR = 0.002
APART = 1.0  # one route serves pieces that are closer together than this
MOST_CORNERS = 300  # routes are drawn only up to here, as their cost grows with its square


def review(brief: Record) -> Record:
    """The brief's pieces are all that Roomwright has in the room."""
    job = Brief.of(**brief)
    room = job.room
    with job.wishes.applied():
        programme, floor = job.wishes.programme(room), Floor.of(room)
        outcome = Outcome(room, scores=scores(room, programme) if room.entities else None)
        ours = room.entities[len(room.entities) - len(brief["pieces"]) :]
        faults = list(_faults(room, ours, floor))
        missing = programme.missing(room.entities) + floor.paths.missing if programme and room.entities else ()
    quads, _, _, layer = floor.blockers
    clear = shapely.union_all(shapely.buffer(shapely.polygons(quads[layer == Layer.CLEAR]), 0)) & room.shape
    return {
        "scores": {metric.name: metric.mean([outcome]) for metric in METRICS},
        "remarks": list(dict.fromkeys([*(f"Lacks {name}" for name in missing), *(words for words, _ in faults)])),
        "clearances": _rings(clear),
        "faults": _rings(shapely.union_all([piece.footprint for _, piece in faults])),
        "swings": [line.tolist() for mark in door_marks([room]) for line in mark.paths],
        "paths": _routes(floor.paths),
    }


def _faults(room: Room, ours: tuple[Entity, ...], floor: Floor) -> Iterator[tuple[str, Entity]]:
    doors = shapely.union_all(floor.paths.entrances)
    stalls = shapely.union_all([stall.shape for stall in stalls_of(room)])  # too tight for a path, and rightly so
    footprints = shapely.STRtree([piece.footprint for piece in room.entities])
    for piece in ours:
        core = piece.footprint.buffer(-min(SLACK, min(piece.size[:2]) / 4))
        if not room.shape.contains(core):
            yield f"The {piece.category} sticks out of the room", piece
        if piece.z < HEAD and piece.top > SILL and core.intersects(doors):
            yield f"The {piece.category} blocks a door", piece
        for other in (room.entities[i] for i in sorted(footprints.query(core, "intersects"))):
            level = min(piece.top, other.top) - max(piece.z, other.z) > 2 * SLACK
            if other is not piece and level and not _belong_together(piece, other):
                yield "The {} overlaps the {}".format(*sorted((piece.category, other.category))), piece
        if not core.intersects(stalls) and floor.paths.strands(piece):
            yield f"The {piece.category} cannot be reached", piece


def _belong_together(a: Entity, b: Entity) -> bool:
    pair = {a.category, b.category}
    return nest(a, b) or "inset sink" in pair or pair == {"toilet", "toilet cubicle"}


def _routes(paths: Paths) -> list[list[list[float]]]:
    """The shortest walks from the first door to the other doors and to the pieces."""
    free = paths.free.simplify(0.03)
    if shapely.count_coordinates(free) > MOST_CORNERS:
        return []
    ends: list[shapely.Point] = []
    for stop in (area & free for area in (*paths.entrances, *paths.targets)):
        if not stop.is_empty and not shapely.dwithin(ends, stop.point_on_surface(), APART).any():
            ends.append(stop.point_on_surface())
    corners = shapely.get_coordinates([*ends, free])
    if not len(paths.entrances) or len(ends) < 2 or len(corners) > MOST_CORNERS:
        return []
    pairs = np.array(list(combinations(range(len(corners)), 2)))
    lines, walkable = shapely.linestrings(corners[pairs]), free.buffer(0.01, quad_segs=1)
    shapely.prepare(walkable)
    lengths = np.zeros((len(corners), len(corners)))
    lengths[tuple(pairs.T)] = shapely.length(lines) * shapely.contains(walkable, lines)
    _, before = csgraph.dijkstra(lengths, directed=False, indices=0, return_predecessors=True)
    steps = set()
    for at in range(1, len(ends)):
        while before[at] >= 0:
            steps.add((at, before[at]))
            at = before[at]
    return [corners[list(step)].tolist() for step in sorted(steps)]


def _rings(area: shapely.Geometry) -> list[list[list[list[float]]]]:
    """Each part's outline and holes, without the hairline gaps between neighbours that Blender cannot triangulate."""
    area = area.buffer(HAIR, join_style="mitre").simplify(HAIR / 2)
    return [[shapely.get_coordinates(r)[:-1].tolist() for r in shapely.get_rings(part)] for part in polygons(area)]
