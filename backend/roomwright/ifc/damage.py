"""How a damaged model shows itself."""

from collections.abc import Iterator
from contextlib import contextmanager

import shapely

from ..errors import InputError

# What malformed entities and degenerate geometry raise.
UNREADABLE = (
    AssertionError,
    RuntimeError,
    ValueError,
    TypeError,
    AttributeError,
    IndexError,
    shapely.errors.ShapelyError,
)


@contextmanager
def blaming_the_model() -> Iterator[None]:
    """For damage that cannot be confined to one element or room."""
    try:
        yield
    except UNREADABLE as error:
        cause = f"a record holds a value of the wrong kind ({error})"
        raise InputError(f"the model seems damaged, as {cause}; `python -m ifcopenshell.validate` finds it") from error
