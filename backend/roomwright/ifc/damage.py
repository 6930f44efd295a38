"""How a damaged model shows itself."""

from collections.abc import Iterator
from contextlib import contextmanager

import ifcopenshell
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


def check_identities(model: ifcopenshell.file) -> None:
    """A product without a GlobalId derails the geometry kernel, for every later model of the process too."""
    for product in model.by_type("IfcElement") + model.by_type("IfcSpace"):
        if not isinstance(product[0], str) and product.Representation:
            raise InputError(f"the model is damaged: the {product.is_a()} #{product.id()} has no GlobalId")


@contextmanager
def blaming_the_model() -> Iterator[None]:
    """For damage that cannot be confined to one element or room."""
    try:
        yield
    except UNREADABLE as error:
        cause = f"a record holds a value of the wrong kind ({error})"
        raise InputError(f"the model seems damaged, as {cause}; `python -m ifcopenshell.validate` finds it") from error
