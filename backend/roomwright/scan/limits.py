"""How large a scan may be. Readers check what a file announces, before they unpack it."""

from ..errors import InputError

POINTS = 100_000_000
TRIANGLES = 20_000_000
BYTES = 8_000_000_000  # of a file, and of what it unpacks to
MESH_BYTES = 1_000_000_000  # a mesh is parsed whole, into many times its size
FRAMES = 100_000
PIXELS = 50_000_000  # of one picture
WIDTH, HEIGHT = 500, 150  # metres
SURFACE = 100_000  # m² of walls, floors, ceilings and furniture


def check(amount: float, limit: int, unit: str, subject: str = "it") -> None:
    """
    >>> check(12, 10, "points")
    Traceback (most recent call last):
    roomwright.errors.InputError: it has 12 points, and the limit is 10; cut it into parts
    """
    if amount > limit:
        raise InputError(f"{subject} has {amount:,.0f} {unit}, and the limit is {limit:,}; cut it into parts")


def check_points(count: int, bytes_each: int = 0) -> None:
    check(count, POINTS, "points")
    check(count * bytes_each, BYTES, "bytes when unpacked")
