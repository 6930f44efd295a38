"""Roomwright for Python programs. The command line and the add-on are thin front ends on these functions."""

from .errors import RoomwrightError
from .furnishing import furnish, furnish_room
from .library.indexing import Indexed, forget, index
from .library.search import Hit, Scope, embed, similar, similar_to
from .reusing import reuse, reuse_layout
from .rooms.likeness import Filter
from .runs import Result, check, rooms
from .wishes import Wishes

__all__ = [
    "Filter", "Hit", "Indexed", "Result", "RoomwrightError", "Scope", "Wishes", "check", "embed", "forget",
    "furnish", "furnish_room", "index", "reuse", "reuse_layout", "rooms", "similar", "similar_to",
]  # fmt: skip
