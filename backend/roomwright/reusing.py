"""Give rooms the layout of another one."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from .errors import InputError
from .files import AnyPath
from .furnishing import FURNISHED_BEFORE
from .library.search import embed, library_room
from .networks import networks
from .rooms.catalogue import item_of, items, resized
from .rooms.likeness import is_furnished
from .rooms.outcome import Outcome
from .rooms.programmes import Programme, Want, programme_for
from .rooms.room import Entity, Layout, Room
from .rooms.standards import following, rules
from .rules.carry import carry
from .rules.ensembles import Ensemble, is_kitchen, is_major
from .rules.paths import Paths
from .rules.site import Site
from .runs import Progress, Result, Run
from .standards import read_standards, standards_files
from .wishes import Wishes, one_room

WORTH = 1.6  # of a displaced piece: above 1, which makes it a major want


def reuse(
    source: AnyPath,
    target: AnyPath,
    layout_of: str,
    wishes: Wishes | None = None,
    *,
    similarity: float | None = None,
    library: AnyPath | None = None,
    weights: AnyPath | None = None,
    report: AnyPath | None = None,
    schedule: AnyPath | None = None,
    progress: Progress = iter,
) -> Result:
    """Write `source` to `target` with one room's layout in `wishes.rooms`, and in all rooms of that `similarity`.

    `layout_of` names a room of the model, or is a hit's `reference`.
    """
    wishes = (wishes or Wishes()).checked()
    run = Run(source, target, wishes, report, schedule)
    if not wishes.rooms and similarity is None:
        raise InputError("name the rooms that should get the layout, or say how similar they must be")
    if similarity is not None and not 0 < similarity <= 1:
        raise InputError(f"a similarity lies between 0% and 100%, not at {similarity:.0%}")
    document = run.open(weights, library, *standards_files(wishes.standards))
    rooms, key = document.rooms, re.fullmatch(r"library:(\d{1,18})", layout_of)
    giver = library_room(int(key[1]), library) if key else rooms[one_room(layout_of, rooms)]
    if giver.unfit or not is_furnished(giver):
        raise InputError(f"{giver.title} has no layout to give: {giver.unfit or 'it is not furnished'}")
    chosen = wishes.chosen(rooms) if wishes.rooms else {}
    if similarity is not None:
        chosen = _alike(giver, rooms, similarity, weights) | chosen
    copyable = () if key else document.copyable(giver)
    changed = {
        i: reuse_layout(giver, chosen[i], wishes, copyable=copyable, weights=weights)
        for i in progress([i for i in sorted(chosen) if rooms[i] is not giver])
    }
    return run.save(document, changed)


def reuse_layout(
    giver: Room,
    room: Room,
    wishes: Wishes | None = None,
    *,
    copyable: Collection[str] = (),
    weights: AnyPath | None = None,
) -> Outcome:
    """`room` with the layout of `giver`. Its `remarks` say what moved or was left out.

    Pieces come in the catalogue's shapes at their real sizes, but for those whose GlobalIds are `copyable` as they are.
    """
    wishes = (wishes or Wishes()).checked()
    if room.unfit or (room.bare != room and not wishes.replace):
        return Outcome(room, skipped=room.unfit or FURNISHED_BEFORE)
    bare, programme = room.bare, wishes.programme(room)
    pieces = (replace(e, copy_of=e.guid if e.guid in copyable else None) for e in giver.entities)
    offered = replace(giver, entities=tuple(e for e in pieces if e.category not in wishes.exclude))
    repair = partial(_repairs, programme.name if programme else "", wishes.seed, weights)
    with following(read_standards(wishes.standards)):
        carried = carry(offered, bare, repair, lambda piece: bool(piece.copy_of) or _has_shape(piece))
        furnished = replace(bare, entities=bare.entities + carried.pieces)
        missing = Paths.among(Site(furnished), furnished.entities).missing if rules().turning_circle else ()
    if not carried.pieces:  # so what was there before stays
        reason = "it has that layout's pieces already" if carried.complete else "none of that layout fits"
        return Outcome(room, skipped=reason, remarks=carried.remarks)
    return Outcome(furnished, (Layout(carried.pieces, missing=missing),), missing=missing, remarks=carried.remarks)


def _alike(giver: Room, rooms: list[Room], least: float, weights: AnyPath | None) -> dict[int, Room]:
    """By type and shape alone: what stands in the giver is what the others are yet to get."""
    others = {i: room for i, room in enumerate(rooms) if room is not giver and not room.unfit}
    emptied = [replace(room, entities=()) for room in (giver, *others.values())]
    vectors = embed(emptied, weights=weights)
    found = dict(zip(others, (vectors[1:] @ vectors[0]).tolist(), strict=True))
    if not (alike := {i: others[i] for i, similarity in found.items() if round(similarity, 2) >= least}):
        raise InputError(f"no room is {least:.0%} like {giver.title}; the best is {max(found.values(), default=0):.0%}")
    return alike


def _has_shape(piece: Entity) -> bool:
    """A hob has a cooker's name, but a cooker's shape would not do at its size."""
    item = item_of(piece.category)
    return bool(item.ifc) and piece.size[2] > 0.2 * min(height for *_, height in item.sizes)


def _repairs(
    name: str, seed: int, weights: AnyPath | None, room: Room, group: Ensemble
) -> Iterator[tuple[Entity, ...]]:
    """DDEP's places for the main piece at its real size, or its kitchens."""
    main = group[0]
    if is_kitchen(main):
        usual, had = programme_for("kitchen", room.area), {item_of(e.category).family for e in group}
        wants = (w for w in (usual.wants if usual else ()) if w.placed and item_of(w.any[0]).family in had)
        programme, sizes = Programme(name, tuple(wants)), {}
    else:
        count = 1 + sum(e.category == main.category for e in room.entities)
        want = Want((main.category,), count * is_major(main), count, WORTH, exact=True)
        programme = Programme(name, (want,), banned=frozenset(items()) - {main.category})
        sizes = {main.category: main.size}
    with resized(sizes):
        layouts = networks(weights).furnisher.layouts(room, programme, seed)
    return (layout.entities for layout in layouts if layout.entities)
