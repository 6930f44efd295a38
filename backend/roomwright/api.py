"""Roomwright for Python programs. The command line and the add-on are thin front ends on these functions."""

from .batches.jobs import Batch, furnish_folder, scan_folder
from .errors import RoomwrightError
from .furnishing import furnish, furnish_room
from .library.indexing import Indexed, forget, index
from .library.search import Hit, Scope, embed, similar, similar_to
from .reusing import reuse, reuse_layout
from .rooms.likeness import Filter
from .runs import Result, check, rooms
from .scanning import Click, Scanned, open_scan, scan
from .standards import copy_standards
from .wishes import Wishes

__all__ = [
    "Batch", "Click", "Filter", "Hit", "Indexed", "Result", "RoomwrightError", "Scanned", "Scope", "Wishes", "check",
    "copy_standards", "embed", "forget", "furnish", "furnish_folder", "furnish_room", "index", "open_scan", "reuse",
    "reuse_layout", "rooms", "scan", "scan_folder", "similar", "similar_to",
]  # fmt: skip
