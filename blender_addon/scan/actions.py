"""What the Scan panel's buttons do. Each is a job that returns what to tell the user."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import bpy

from .. import actions, environment, hosts, worker
from ..bundled import Pose, Record, RoomwrightError
from ..progress import Job, announce, status
from ..state import parsed
from . import boxes, memory, state

if TYPE_CHECKING:
    from .cloud import Cloud

HINTS = ("up", "unit", "use_heading", "use_floor")
OPENINGS = ("door", "window")
THIN = 0.1  # the depth of a piece that was first taken for a window


def name_source(path: str, obj: bpy.types.Object | None) -> None:
    """Overrides that were given for one scan do not hold for the next."""
    stored = state.current()
    if stored.named and (stored.path, stored.object) != (path, obj):
        for name in HINTS:
            stored.property_unset(name)
    stored.path, stored.object = path, obj


def load() -> Job[str]:
    """The source that was last named. The results stay if it gives the cloud that they are of."""
    from . import objects
    from .cloud import Cloud

    stored = state.current()
    if not stored.named:
        raise RoomwrightError("no scan is named: load a file or use an object")
    if host := hosts.current():
        yield from host.refresh()  # for its origin
    announce(f"Reading {stored.named}")
    path = objects.export(stored.object) if stored.object else Path(stored.path)
    stamp = path.stat().st_mtime_ns if path.exists() and not stored.object else 0
    source = {"path": str(path), "object": bool(stored.object), "stamp": stamp, "hints": stored.hints}
    loaded = yield from worker.call("load_scan", source=source)
    cloud, facts = Cloud.of(source, loaded), loaded["facts"] | {"name": stored.named}
    if any(facts[key] != stored.facts.get(key) for key in ("found", "count", "middle")):
        stored.take({"elements": [], "levels": facts["levels"]}, [])
        stored.deleted.clear()
        stored.storey, stored.show_results = 0, True
    stored.format, stored.loaded, stored.code, stored.show_cloud = state.FORMAT, json.dumps(facts), False, True
    memory.keep(cloud)
    if stored.object and stored.object.visible_get():
        stored.object.hide_set(True)  # or it would hide its own points
    return f"Loaded {facts['name']}: {facts['found']}"


def show_colours(code: bool) -> Job[None]:
    cloud = _cloud()
    if code and cloud.code is None:
        announce("Labelling the points")
        cloud.take_code((yield from worker.call("colour_code", source=cloud.source)))
    stored = state.current()
    stored.code, stored.show_cloud = code, True


def predict(restore: bool) -> Job[str]:
    """What the user clicked or corrected stays, and so does a deletion unless `restore`."""
    stored, source = state.current(), _cloud().source
    unwanted = [] if restore else [result.record for result in stored.deleted]
    kept, deleted = ({"elements": elements, "levels": []} for elements in (stored.theirs(), unwanted))
    announce("Predicting")
    stored.take(**(yield from worker.call("predict_scan", source=source, kept=kept, deleted=deleted)))
    if restore:
        stored.deleted.clear()
    stored.show_results = True
    return f"Found {summary() or 'nothing'}"


def summary() -> str:
    counts = Counter(result.record["kind"] for result in state.current().results)
    nouns = {"wall": "wall face", "door": "door", "window": "window", "furniture": "piece"}
    return ", ".join(actions.count_of(counts[kind], noun) for kind, noun in nouns.items() if counts[kind])


def click(point: Sequence[float], eye: Sequence[float] | None) -> Job[str]:
    """Both are in Blender's coordinates."""
    _cloud()
    stored = state.current()
    where = {"point": boxes.in_scan(point), "eye": eye and boxes.in_scan(eye), "grow": 0.0}
    return _steer(where, stored.scene, stored.theirs())


def click_again(grow: float) -> Job[str]:
    """In place of the last click, with the settings as they are now and a mask that is larger or smaller."""
    if not (last := state.current().click):
        raise RoomwrightError("click an object first")
    where, before, theirs = (parsed(last)[key] for key in ("where", "before", "theirs"))
    return _steer(where | {"grow": max(-1.0, min(round(where["grow"] + grow, 3), 1.0))}, before, theirs)


def _steer(where: Record, before: Record, theirs: list[Record]) -> Job[str]:
    stored, cloud = state.current(), _cloud()
    sam = environment.preferences().sam_model.strip() if stored.use_sam else None
    if sam == "":
        raise RoomwrightError("name a SAM model in the preferences, or switch SAM off")
    how = {"kind": None if stored.kind == "any" else stored.kind, "intensity": stored.intensity}
    announce("Finding the object")
    answer = yield from worker.call("click_scan", source=cloud.source, scene=before, click=where | {"sam": sam}, **how)
    element = answer["scene"] and answer["scene"]["elements"][-1]
    stored.take(answer["scene"] or before, [*theirs, element])
    key = json.dumps([where, sam])
    stored.click = json.dumps({"where": where, "before": before, "theirs": theirs, "mask": key})
    cloud.take_mask(key, answer["mask"])
    if not element:
        return "Nothing was found there; grow the mask or say what it is"
    stored.active, stored.show_results = len(stored.results) - 1, True
    return f"{stored.results[stored.active].name}, {actions.size_text(filter(None, element['size']))}"


def delete() -> Job[str]:
    yield
    stored, doomed = state.current(), _chosen()
    name = stored.results[stored.active].name
    for index in reversed(doomed):
        stored.reject(index)
        stored.results.remove(index)
    stored.active, stored.click = -1, ""
    return f"Deleted the {name}"


def relabel(label: str) -> Job[None]:
    yield
    stored, chosen = state.current(), _chosen()
    if stored.results[stored.active].record["kind"] == "wall":
        raise RoomwrightError("a wall can only be deleted")
    for index in reversed(chosen):
        stored.reject(index)
        if label in OPENINGS or index == stored.active:
            stored.results[index].take(_relabelled(stored.results[index].record, label), True)
        else:  # a piece has no other side
            stored.results.remove(index)
            stored.active -= index < stored.active
    stored.click = ""


def labels() -> tuple[str, ...]:
    return *OPENINGS, *state.current().facts.get("labels", ())


def _relabelled(element: Record, label: str) -> Record:
    """Its back stays where it was."""
    width, before, height = element["size"]
    depth = 0.0 if label in OPENINGS else before or THIN
    center = boxes.pose_of(element).of(Pose((depth - before) / 2))[:3]
    kind, category = (label, "") if label in OPENINGS else ("furniture", label)
    return element | {"kind": kind, "category": category, "center": center, "size": (width, depth, height)}


def turn() -> Job[None]:
    """The box stays, and its next side becomes its front."""
    yield
    _chosen()
    stored = state.current()
    if (element := stored.results[stored.active].record)["kind"] != "furniture":
        raise RoomwrightError("only furniture can be turned")
    width, depth, height = element["size"]
    facing = math.remainder(element["facing"] + math.pi / 2, math.tau)
    stored.results[stored.active].take(element | {"facing": facing, "size": (depth, width, height)}, True)
    stored.click = ""


def create_bim(path: str, furniture: bool, into_model: bool, replace: bool) -> Job[str]:
    """Into Bonsai's project if it has one. Otherwise into a file, which is then opened."""
    stored, host = state.current(), hosts.current()
    if not stored.results:
        raise RoomwrightError("there is nothing to build: press Predict first")
    if not path and not hosts.bonsai_has_model():
        raise RoomwrightError("name the IFC file to write")
    scan = {"scene": stored.scene, "source": stored.facts["name"], "furniture": furniture}
    if host and (into_model or hosts.bonsai_has_model()):
        yield from host.refresh()
        if stored.in_model is None:
            raise RoomwrightError(
                "the scan lies over 10 km from the open model: georeference that, or start a new file for the scan"
            )
        built = yield from host.add_scan(path, scan | {"pose": stored.in_model, "replace": replace})
    else:
        announce(f"Writing {Path(path).name}")
        status.stoppable = False  # or the user could not tell whether it was written
        built = yield from worker.call("write_scan", path=path, **scan)
        yield from actions.open_ifc(path)
    yield from actions.read_rooms()
    (yield from actions.fresh_host()).show_scanned()
    stored = state.current()
    stored.show_cloud = stored.show_results = False
    return f"Created {built}"


def _chosen() -> list[int]:
    """The active result, with its other side if it is a door or a window."""
    stored = state.current()
    if not (active := stored.result):
        raise RoomwrightError("choose a result first")
    return [i for i, r in enumerate(stored.results) if i == stored.active or boxes.are_twins(active.record, r.record)]


def _cloud() -> "Cloud":
    if not (cloud := memory.shown()):
        raise RoomwrightError("press Show Cloud first" if state.current().facts else "load a scan first")
    return cloud
