"""The parts of the bundled backend that need only the standard library."""

from typing import TYPE_CHECKING

# The zip holds the backend under backend/, and an extension may not change sys.path.
if TYPE_CHECKING:
    from roomwright.errors import RoomwrightError
    from roomwright.ifc.piece import FAR, Piece, Pose, Record
    from roomwright.processes import WINDOWLESS, kill_family
else:
    from .backend.roomwright.errors import RoomwrightError
    from .backend.roomwright.ifc.piece import FAR, Piece, Pose, Record
    from .backend.roomwright.processes import WINDOWLESS, kill_family

__all__ = ["FAR", "WINDOWLESS", "Piece", "Pose", "Record", "RoomwrightError", "kill_family"]
