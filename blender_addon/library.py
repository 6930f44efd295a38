"""The parts of the bundled backend that need only the standard library."""

from typing import TYPE_CHECKING

# The zip holds the backend under backend/, and an extension may not change sys.path.
if TYPE_CHECKING:
    from roomwright.errors import RoomwrightError
    from roomwright.ifc.piece import FAR, Piece, Pose, Record
else:
    from .backend.roomwright.errors import RoomwrightError
    from .backend.roomwright.ifc.piece import FAR, Piece, Pose, Record

__all__ = ["FAR", "Piece", "Pose", "Record", "RoomwrightError"]
