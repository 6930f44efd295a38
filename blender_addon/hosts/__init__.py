"""The model behind one interface: Bonsai's live file if it has one, else a file that the add-on shows itself."""

import sys
from dataclasses import dataclass
from typing import Protocol

import bpy

from ..bundled import Piece, Record
from ..progress import Job


@dataclass(frozen=True)
class Change:
    room: Record
    added: list[Piece]
    removed: list[bpy.types.Object]


class Host(Protocol):
    def refresh(self, force: bool = False) -> Job[None]:
        """Bring the scene's list of rooms up to date with the model."""

    def path(self) -> str:
        """Where the model is saved; empty if it never was."""

    def file(self) -> Job[str]:
        """The path of an IFC file that holds the project's types."""

    def objects(self) -> list[bpy.types.Object]:
        """Those of our pieces."""

    def piece(self, obj: bpy.types.Object) -> Piece:
        """As it now stands."""

    def room_shown_by(self, obj: bpy.types.Object) -> str | None:
        """The room's id, if the object is a space."""

    def reveal(self, elevation: float) -> None:
        """Let the user see into the rooms of one floor."""

    def edit(self, changes: list[Change]) -> Job[list[bpy.types.Object]]:
        """Make all of the changes or none, and return the new objects."""

    def pin(self, objects: list[bpy.types.Object], pinned: bool) -> Job[None]: ...

    def file_guidance(self) -> None:
        """See to it that the user's choices are saved with the model."""

    def save(self, path: str) -> Job[None]: ...

    def add_scan(self, path: str, scan: Record) -> Job[str]:
        """`scan` holds the arguments of `scan_edit.add_scan`. Only a file needs the `path`."""

    def show_scanned(self) -> None:
        """Let the user see into the spaces that were made from scans."""


def has_bonsai() -> bool:
    return hasattr(bpy.types.Scene, "BIMProperties")


def bonsai_has_model() -> bool:
    return has_bonsai() and bool(sys.modules["bonsai.tool"].Ifc.get())


def current() -> Host | None:
    """Imported late, since one host needs Bonsai's packages, and both would slow Blender's start."""
    if bonsai_has_model():
        from . import with_bonsai

        return with_bonsai
    if "source" in bpy.context.scene.roomwright.facts:
        from . import alone

        return alone
    return None


def last_step() -> str | None:
    """The key of Bonsai's latest undo step."""
    return sys.modules["bonsai.bim.ifc"].IfcStore.last_transaction if has_bonsai() else None
