"""Rooms as JSON Lines; docs/formats.md lists the fields."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

import shapely

from ..errors import InputError
from ..files import MAX_BYTES, replacing
from .catalogue import item_of, items
from .frame import ring_of
from .naming import category_from_name, type_from_name
from .room import Entity, Hinge, Obstacle, ObstacleKind, Opening, Point, Ring, Room, Swing

Record = dict[str, Any]
_LABELS = ("name", "number", "storey")


def read_records(path: Path) -> Iterator[tuple[Record, Room]]:
    """Each line as it was written, and its room. A line that is an object but no room has a `problem`."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is more than the limit of {MAX_BYTES // 2**20:,} MB")
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it with that encoding") from error
    if not any(map(str.strip, lines)):
        raise InputError(f"{path} is empty")
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = json.loads(line)
            except json.JSONDecodeError as error:
                raise InputError(f"{path}, line {number}, is not JSON: {error.msg}; put one room on a line") from error
            if not isinstance(record, dict):
                raise InputError(f"{path}, line {number}, is not a room: it must be a JSON object")
            yield record, room_from(record, number)


def write_records(records: Iterable[Record], path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_text("".join(map(to_line, records)), encoding="utf-8", errors="backslashreplace")


def to_line(record: Record) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"


def room_from(record: Record, number: int) -> Room:
    """The room of the line with that number."""
    labels: Record = {key: str(record.get(key) or "") for key in _LABELS}
    named = Room(str(record.get("id", f"line {number}")), (), **labels)
    try:
        return _room(named, record)
    except KeyError as error:
        return replace(named, problem=f"line {number} lacks the field {error}")
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        return replace(named, problem=f"line {number} has a bad value: {error}")


def _room(named: Room, record: Record) -> Room:
    if record.get("problem"):
        return replace(named, problem=str(record["problem"]))
    shape = shapely.Polygon(_ring(record["polygon"]), [_ring(hole) for hole in record.get("holes") or ()])
    parts = sorted(shapely.get_parts(shapely.remove_repeated_points(shape).buffer(0)), key=lambda part: part.area)
    if not parts or not 0.95 * shape.area < parts[-1].area < 1.05 * shape.area:
        return replace(named, problem="its outline crosses itself or has no area")
    shape = shapely.geometry.polygon.orient(parts[-1])
    return replace(
        named,
        polygon=ring_of(shape.exterior),
        holes=tuple(map(ring_of, shape.interiors)),
        doors=_openings(record.get("doors")),
        windows=_openings(record.get("windows")),
        open_sides=_openings(record.get("open_sides")),
        wet_walls=_openings(record.get("wet_walls")),
        obstacles=tuple(map(_obstacle, record.get("obstacles") or ())),
        entities=tuple(map(_entity, record.get("entities") or ())),
        room_type=type_from_name(record.get("room_type") or ""),
        type_source=record.get("type_source") or "given",
        elevation=_number(record.get("elevation") or 0),
        height=_number(record.get("height") or named.height),
    )


def _number(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(f"{value} is not a finite number")
    return number


def _point(values: list) -> Point:
    x, y, *_ = values
    return _number(x), _number(y)


def _ring(points: list) -> Ring:
    return tuple(map(_point, points))


def _choice(record: Record, key: str, choices: tuple[str, ...]) -> Any:
    if (word := record.get(key)) is not None and (word := str(word).strip().lower()) not in choices:
        raise ValueError(f"a {key} is one of {', '.join(choices)}, not {record[key]!r}")
    return word


def _opening(record: Record) -> Opening:
    sill = None if record.get("sill") is None else _number(record["sill"])
    swing, hinge = _choice(record, "swing", get_args(Swing)), _choice(record, "hinge", get_args(Hinge))
    return Opening(_point(record["a"]), _point(record["b"]), sill, swing, hinge)


def _openings(records: list[Record] | None) -> tuple[Opening, ...]:
    return tuple(opening for opening in map(_opening, records or ()) if opening.width > 0.01)


def _obstacle(record: Record) -> Obstacle:
    if len(ring := _ring(record["polygon"])) < 3:
        raise ValueError("an obstacle needs three corners")
    bounds = {key: _number(record[key]) for key in ("bottom", "top") if record.get(key) is not None}
    return Obstacle(_choice(record, "kind", get_args(ObstacleKind)) or "other", ring, **bounds)


def _entity(record: Record) -> Entity:
    name, (width, depth) = record["category"], _point(record["size"])
    height = next(iter(record["size"][2:]), None)
    if min(width, depth, _number(height or 0)) < 0:
        raise ValueError(f"a {name} cannot measure {record['size']}")
    category = name if name in items() else category_from_name(name, (width, depth, _number(height or 0.8)))
    item = item_of(category)
    facing = record.get("facing_inferred") if record.get("facing") is None else record["facing"]
    return Entity(
        category,
        _point(record["center"]),
        (width, depth, _number(height or item.sizes[0][2])),
        _number(facing or 0),
        item.z if record.get("z") is None else _number(record["z"]),
        tuple((*_point(hole), *_point(hole[2:])) for hole in record.get("cutouts") or ()),
        label=str(record.get("label") or name),
        ours=record.get("ours") is True,
    )


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(v) for key, v in value.items()}
    if isinstance(value, tuple | list):
        return [_rounded(v) for v in value]
    return round(value, 4) if isinstance(value, float) else value


def entity_record(entity: Entity) -> Record:
    return _rounded({key: value for key, value in asdict(entity).items() if value not in ((), "", None)})


def room_record(room: Room) -> Record:
    return _rounded(asdict(replace(room, entities=()))) | {"entities": list(map(entity_record, room.entities))}
