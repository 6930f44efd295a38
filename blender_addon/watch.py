"""Keeps what the sidebar and the overlay draw up to date, a moment after the scene has changed."""

import time
from dataclasses import dataclass, field

import bpy
from bpy.app.handlers import persistent

from . import actions, environment, floors, hosts, state, worker
from .bundled import Piece, Record, RoomwrightError
from .progress import Job, status

PAUSE = 0.12  # so that dragging a piece does not set off a review at every step


@dataclass
class Seen:
    counts: dict[str | None, int] = field(default_factory=dict)  # our pieces, by room
    pinned: int = 0  # in the active room
    piece: Piece | None = None  # the active object's
    selection: int | None = None
    room: str = ""  # the one that was active before an undo
    brief: Record | None = None
    review: Record | None = None  # of that brief
    reviewing: Job[None] | None = None
    due: float | None = None  # when to look at the scene again


seen = Seen()


def update() -> float | None:
    """One turn, and the seconds until the next if there is more to do. Scripts have no timers, and may call this."""
    if status.busy:
        return None  # the job's end calls `touch`
    if seen.due is not None:
        if (wait := seen.due - time.monotonic()) > 0:
            return wait
        seen.due = None
        try:
            _look()
        except RoomwrightError as error:
            seen.brief, seen.review = None, {"remarks": [str(error)]}
        redraw()
    if seen.reviewing and next(seen.reviewing, True):
        seen.reviewing = None
        redraw()
    return 0.02 if seen.reviewing else None


@persistent
def touch(*_: object) -> None:
    seen.due = time.monotonic() + PAUSE
    if bpy.context.scene.roomwright.rooms and not bpy.app.background and not bpy.app.timers.is_registered(update):
        bpy.app.timers.register(update, first_interval=PAUSE)


def redraw(kind: str | None = None) -> None:
    """The viewports and the preferences, or only their regions of one kind."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "PREFERENCES" or (area.type == "VIEW_3D" and kind in (None, region.type)):
                    region.tag_redraw()


def _look() -> None:
    stored, host = state.current(), hosts.current()
    if not (host and stored.rooms) or stored.format > state.FORMAT:
        seen.counts, seen.piece, seen.brief, seen.review, seen.reviewing = {}, None, None, None, None
        return
    objects, active = host.objects(), bpy.context.view_layer.objects.active
    active = active if active and active.select_get() else None
    is_ours = active in objects
    if seen.selection != (selection := active and active.session_uid):
        seen.selection = selection
        if active and (guid := host.room_shown_by(active) or (is_ours and floors.room_of(active))):
            stored.active = max(0, stored.rooms.find(guid))
    standing = floors.by_room(objects)
    seen.counts = {guid: len(some) for guid, some in standing.items()}
    seen.piece = host.piece(active) if is_ours else None
    if room := stored.room:
        pieces = [host.piece(obj) for obj in standing[room.name]]
        seen.pinned = sum(piece.stays for piece in pieces)
        brief, failed = actions.brief(room, pieces), seen.review and "scores" not in seen.review
        if failed or brief != seen.brief:
            seen.brief, seen.review = brief, None
            seen.reviewing = seen.reviewing or _review()


def _review() -> Job[None]:
    """One request at a time and then only the latest, or those of a large room would queue before the next press."""
    while (brief := seen.brief) and not seen.review and environment.is_ready() and not brief["room"]["problem"]:
        try:
            review = yield from worker.call("review", brief=brief)
        except RoomwrightError as error:
            review = {"remarks": [f"The room could not be scored: {error}"]}
        if brief is seen.brief:
            seen.review = review


@persistent
def _note_room(*_: object) -> None:
    seen.room = room.name if (room := state.current().room) else ""


@persistent
def _keep_room(*_: object) -> None:
    """Undo takes back edits, and leaves the user in the room where they are."""
    if (index := state.current().rooms.find(seen.room)) not in (-1, state.current().active):
        state.current().active = index
    touch()


_HANDLERS = {
    **dict.fromkeys(("depsgraph_update_post", "load_post"), touch),
    **dict.fromkeys(("undo_pre", "redo_pre"), _note_room),
    **dict.fromkeys(("undo_post", "redo_post"), _keep_room),
}


def register() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
    if bpy.app.timers.is_registered(update):
        bpy.app.timers.unregister(update)
