"""Furnishes IFC rooms, finds similar ones and converts scans. The Python API is `roomwright.api`."""

__version__ = "0.1.0"
