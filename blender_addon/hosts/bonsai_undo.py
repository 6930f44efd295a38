"""One step of Bonsai's undo, held open across a job's many turns."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from weakref import WeakKeyDictionary

import bpy
from bonsai import tool
from bonsai.bim import handler
from bonsai.bim.ifc import IfcStore

from ..bundled import RoomwrightError
from .bonsai_objects import Objects

_our_edits: WeakKeyDictionary = WeakKeyDictionary()  # each with the foreign edit before it, which Bonsai may forget


@contextmanager
def undo_step(shown: Objects) -> Iterator[None]:
    """All of the block's edits or none, in the file and among the objects."""
    if IfcStore.current_transaction:
        raise RoomwrightError("Roomwright cannot edit the model from within one of Bonsai's operators")
    model, foreign = tool.Ifc.get(), last_foreign_edit()
    # Bonsai's own steps end with the call that began them. So an empty one is made, and its transaction reopened.
    step = SimpleNamespace(bl_idname="roomwright.edit", transaction_key="", transaction_data=None)
    step._execute = lambda context: {"FINISHED"}
    IfcStore.execute_ifc_operator(step, bpy.context)
    model.history.pop()
    model.begin_transaction()
    try:
        yield
    except BaseException:
        shown.remove_new()
        model.discard_transaction()
        model.begin_transaction()
        shown.relink_released()
        raise
    else:
        shown.remove_released()
    finally:
        _our_edits[model.transaction] = foreign
        model.end_transaction()
        handler.refresh_ui_data()


def last_foreign_edit() -> object:
    """The latest transaction in which somebody else changed the file."""
    model = tool.Ifc.get()
    forgotten = model.history[0] if len(model.history) >= model.history_size > 0 else None
    return next((_our_edits.get(t, t) for t in reversed(model.history) if t.operations), forgotten)
