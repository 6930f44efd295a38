"""Give rooms their types: by name, else by contents, else by a guess from shape and neighbours."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from .homes import SAME_STOREY, Building, ground_of
from .naming import type_from_name
from .room import Room

_BEDROOMS = {"bedroom", "main bedroom", "single bedroom", "studio"}
_LIVING = {"living room", "living dining", "open-plan living", "studio"}
_COOKING = {"kitchen", "open-plan living", "studio"}
_WAYS = {"corridor", "entrance hall", "stairs"}
_WORK = {"office", "meeting room", "classroom", "public toilet", "break room"}


def type_rooms(rooms: Sequence[Room]) -> list[Room]:
    """The rooms in order, each with a type. Those on a storey are taken as one building; others stand alone."""
    typed = [room if room.room_type else _stated(room) for room in rooms]
    together = [i for i, room in enumerate(typed) if room.storey_guid and room.polygon]
    alone = [[i] for i in sorted(set(range(len(typed))) - set(together))]
    for group in (together, *alone):
        building = Building([typed[i] for i in group])
        home = _is_home(building.rooms)
        guesses = _guesses(building, home)
        for position, i in enumerate(group):
            if position in guesses:
                typed[i] = replace(typed[i], room_type=guesses[position], type_source="guess")
            elif not rooms[i].room_type:
                typed[i] = replace(typed[i], room_type=_in_context(typed[i], building, home))
    return typed


def _stated(room: Room) -> Room:
    if kind := type_from_name(room.name) or (None if room.name else type_from_name(room.number)):
        return replace(room, room_type=kind, type_source="name")
    if kind := _by_contents(room):
        return replace(room, room_type=kind, type_source="contents")
    return room


def _by_contents(room: Room) -> str | None:
    count = Counter(e.category for e in room.entities if not e.ours)

    def has(*categories: str) -> int:
        return sum(count[category] for category in categories)

    cooks = has("cooker", "kitchen sink", "inset sink", "dishwasher", "kitchen island") or has("base cabinet") > 2
    desks, tables = has("desk", "writing desk"), has("dining table", "round table")
    signs = (
        ("studio", has("double bed", "single bed") and cooks),
        ("bedroom", has("double bed", "single bed")),
        ("public toilet", has("urinal", "toilet cubicle") or has("toilet") > 1),
        ("bathroom", has("bathtub", "shower")),
        ("toilet", has("toilet")),
        ("open-plan living", cooks and has("sofa")),
        ("laundry", has("washing machine", "dryer") and not has("cooker", "refrigerator")),
        ("kitchen", cooks),
        ("classroom", has("school desk") > 3),
        ("meeting room", has("meeting table")),
        ("living dining", has("sofa") and tables),
        ("living room", has("sofa") and desks < 2),
        ("office", desks),
        ("dining room", tables and has("chair")),
        ("bathroom", has("washbasin", "vanity") and room.area < 12),
    )
    return next((kind for kind, sign in signs if sign), None)


def _in_context(room: Room, building: Building, home: bool) -> str | None:
    """A stated type, as the room's size and building bear it out."""
    match room.room_type:
        case "toilet" if room.area > 7 and not home:
            return "public toilet"
        case "toilet" if room.area > 4.5 and home and "bathroom" not in building.types:
            return "bathroom"
        case "bathroom" if room.polygon and room.area < 2.2 and type_from_name(room.name) == "bathroom":
            return "bathroom" if any(e.category in ("bathtub", "shower") for e in room.entities) else "toilet"
        case "office" if home and room.area < 20 and building.types & _BEDROOMS:
            return "study"
        case "living room" if not home:
            return "waiting room"
        case "entrance hall" if _stair_share(room) and len(building.rooms) > 1 and not building.leads_out(room):
            return "corridor"
    return room.room_type


def _is_home(rooms: Sequence[Room]) -> bool:
    """Whether the rooms are those of dwellings, by their types or, failing that, by their sizes."""
    kinds = [room.room_type for room in rooms]
    homely, working = sum(k in _BEDROOMS | _LIVING | {"bathroom"} for k in kinds), sum(k in _WORK for k in kinds)
    if homely or working:
        return homely >= working
    return sum(room.area for room in rooms if room.area > 70) <= 0.6 * sum(room.area for room in rooms)


def _guesses(building: Building, home: bool) -> dict[int, str]:
    """Types for those rooms that have none, by position."""
    rooms = building.rooms
    guesses = {i: _by_shape(room, building) for i, room in enumerate(rooms) if not room.room_type}
    free = {i for i, kind in guesses.items() if not kind}
    if not home or not free:
        return guesses | {i: _at_work(rooms[i], building.is_lit(rooms[i])) for i in free}
    ways = {i for i, room in enumerate(rooms) if guesses.get(i, room.room_type) in _WAYS}
    for members in building.homes(ways):
        ground = ground_of([rooms[i] for i in members])
        order = sorted((abs(rooms[i].elevation - ground) > SAME_STOREY, -round(rooms[i].area, 2), i) for i in members)
        taken = {(rooms[i].storey_guid, rooms[i].room_type) for i in members}
        for i, room in ((i, rooms[i]) for *_, i in order if i in free):
            # Each storey may have its own bathroom and toilet.
            had = {kind for storey, kind in taken if storey == room.storey_guid or kind not in ("bathroom", "toilet")}
            guesses[i] = _in_a_home(room, building.is_lit(room), had, len(rooms) == 1)
            taken.add((room.storey_guid, guesses[i]))
    return guesses


def _by_shape(room: Room, building: Building) -> str:
    """The type of a room that is not for staying in, or else ""."""
    if room.problem or not room.polygon or room.height < 1.9:
        return "other"
    ways = len(room.doors) + len(room.open_sides)
    if _stair_share(room) > 0.3 and room.area < 30:
        return "stairs" if any(o.kind == "stair" for o in room.obstacles) else "corridor" if ways > 1 else "shaft"
    if room.height > 5.5 and room.area < 6:
        return "shaft"
    if not ways and building.has_doors:
        return "shaft" if room.area < 4 and not room.windows else "other"
    if _is_garage(room, building):
        return "garage"
    narrow = _wider_than(room, 1.9) < 0.4
    if (narrow and (ways > 2 or (ways == 2 and room.area > 6))) or (ways > 3 and room.area < 3 * ways):
        return "entrance hall" if room.area < 12 and building.leads_out(room) else "corridor"
    if room.area < 1.2 or _wider_than(room, 0.85) < 0.5:
        return "storage"
    return ""


def _is_garage(room: Room, building: Building) -> bool:
    wide = tuple(door for door in room.doors if door.width > 2.3)
    fits_a_car = any(door.swing != "in" for door in wide) and room.area > 14
    return fits_a_car and len(room.windows) < 3 and building.leads_out(replace(room, doors=wide))


def _in_a_home(room: Room, lit: bool, taken: set[str | None], alone: bool) -> str:
    """Rooms are met from the largest on the main floor down, and each takes what the home still lacks."""
    area = room.area
    if area < 3:
        return "storage" if "toilet" in taken or len(room.doors) > 1 else "toilet"
    if area < 7 or (area < 9 and not lit and "bathroom" not in taken):
        return "bathroom" if room.windows or "bathroom" not in taken else "storage"
    if not lit:
        return "corridor" if len(room.doors) > 2 else "storage" if area < 30 else "other"
    if area > (20 if alone else 12) and not taken & _LIVING:
        return "open-plan living" if area > 35 and not taken & _COOKING else "living room"
    ways = len(room.doors) + len(room.open_sides)
    if not alone and not taken & _COOKING and (ways > 1 or taken & _BEDROOMS):
        return "kitchen"
    return "living room" if area > 32 else "dining room" if ways > 3 else "bedroom"


def _at_work(room: Room, lit: bool) -> str:
    if room.area < 6 or (room.area < 10 and not lit):
        return "storage"
    return "office" if lit or not 16 < room.area < 50 else "meeting room"


def _wider_than(room: Room, width: float) -> float:
    """The share of the floor that is at least so wide."""
    core = room.shape.buffer(-width / 2, join_style="mitre").buffer(width / 2, join_style="mitre")
    return core.area / room.area if room.area else 0.0


def _stair_share(room: Room) -> float:
    taken = sum(o.shape.area for o in room.obstacles if o.kind in ("stair", "void"))
    return taken / room.area if room.area else 0.0
