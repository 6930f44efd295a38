"""Bonsai's own saving, but with the backend's writer.

IfcOpenShell's writes over the old file and says nothing when the disk is full, and Bonsai then loads what was written.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import bonsai
import bpy
from bonsai import tool

from ..bundled import RoomwrightError

if TYPE_CHECKING:
    from roomwright.ifc.files import check_name, save_model
else:
    from ..backend.roomwright.ifc.files import check_name, save_model


def save_project(path: Path) -> None:
    check_name(path)
    model, failures, last_error = tool.Ifc.get(), list[RoomwrightError](), bonsai.last_error

    def write(asked: str, *_: object, **__: object) -> None:
        try:
            save_model(model, path)
        except RoomwrightError as error:
            failures.append(error)  # an operator lets only a traceback's text through
            raise
        Path(asked).touch()

    # For an archive, Bonsai asks for a temporary file and zips that. Its own archive is not wanted.
    named = Path(bpy.app.tempdir, "roomwright.ifczip") if path.suffix.lower() == ".ifczip" else path
    model.write = write
    try:
        bpy.ops.bim.save_project(filepath=str(named), should_save_as=True)
    except RuntimeError:
        if not failures:
            raise
        bonsai.last_error = last_error  # or its panel asks the user to report a bug
        raise failures[0] from None
    finally:
        del model.write
