"""Errors whose message is one line that a user can act on."""


class RoomwrightError(Exception):
    """Something that the user can put right."""


class InputError(RoomwrightError):
    """A file or an option cannot be used."""


class OutputError(RoomwrightError):
    """A result cannot be written."""
