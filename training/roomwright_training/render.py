"""Pictures of rooms and storeys."""

from .contact_sheet import contact_sheet

__all__ = ["contact_sheet"]
