"""Bonsai's own saving, which writes over the old file and says nothing when the disk is full, made safe."""

import shutil
import zipfile
from pathlib import Path

import bpy

from ..bundled import RoomwrightError


def save_project(path: Path) -> None:
    """The old file is set aside until the new one is seen to be whole."""
    if path.suffix.lower() not in (".ifc", ".ifczip"):
        raise RoomwrightError(f"cannot tell what to write to {path}: its name must end in .ifc or .ifczip")
    if not path.parent.is_dir():
        raise RoomwrightError(f"cannot write {path}: its folder does not exist")
    path, settings = path.resolve(), bpy.context.scene.BIMProperties
    old, linked = path.with_name(f"{path.name}.old"), settings.ifc_file
    while old.exists():
        old = old.with_name(f"{old.name}.old")
    if path.is_file():
        path.rename(old)
    try:
        bpy.ops.bim.save_project(filepath=str(path), should_save_as=True)
        _check_end(path)
    except (RuntimeError, OSError, zipfile.BadZipFile) as error:
        settings.ifc_file, settings.is_dirty = linked, True
        if path.is_file():
            path.unlink()
        if old.exists():
            old.rename(path)
        raise RoomwrightError(f"cannot write {path}: the disk may be full, or the folder read-only") from error
    if old.exists():
        shutil.copymode(old, path)
        old.unlink()


def _check_end(path: Path) -> None:
    if path.suffix.lower() == ".ifczip":
        with zipfile.ZipFile(path) as archive:
            text = archive.read(archive.namelist()[0])
    else:
        text = path.read_bytes()
    if b"END-ISO-10303-21;" not in text[-100:]:
        raise OSError("it is cut short")
