"""Furnishes the rooms of an IFC model. The Python API is `roomwright.api`."""

__version__ = "0.1.0"
