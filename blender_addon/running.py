"""The operator that runs a job: to its end in a script, and between redraws when the user has asked."""

import time
import traceback
from typing import ClassVar

import bpy

from . import hosts, state, watch, worker
from .bundled import RoomwrightError
from .progress import Job, announce, status

TURN, LONGEST_TURN = 0.03, 0.3  # seconds of work between two redraws: as long as a redraw takes, within these
QUICK = 0.5  # a job gets this long to end before the first redraw, which would only delay it
_NAVIGATION = ("MIDDLEMOUSE", "MOUSEMOVE", "WHEEL", "TRACKPAD", "NDOF_MOTION", "MOUSEROTATE", "TIMER", "WINDOW")


class JobOperator(bpy.types.Operator):
    bl_options: ClassVar[set[str]] = {"UNDO"}
    exclusive: ClassVar[bool] = True  # the user may only look around meanwhile, as the model must not change

    def job(self, context: bpy.types.Context) -> Job[str | None]:
        """The work, which returns what to tell the user."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Switch to Object Mode")
        return context.mode == "OBJECT"

    def execute(self, context: bpy.types.Context) -> set[str]:
        if status.busy:  # not in `poll`, as a button that greys out under the mouse stays dead until the mouse leaves
            self.report({"WARNING"}, f"Roomwright is busy: {status.doing}")
            return {"CANCELLED"}
        self._step = hosts.last_step()
        self._timer, self._shown, self._start = None, "", time.monotonic()
        self._paused = self._start
        self._job = self._checked(context)
        status.busy, status.stoppable, status.failure = True, True, ""
        announce(self.bl_label)
        if bpy.app.background or not self.options.is_invoke:
            return self._advance(float("inf"))
        self._timer = context.window_manager.event_timer_add(0.005, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS" and status.stoppable:
            worker.interrupt()
            return self._end("WARNING", f"{self.bl_label} was cancelled")
        if event.type == "TIMER":
            now = time.monotonic()
            return self._advance(max(now + min(max(now - self._paused, TURN), LONGEST_TURN), self._start + QUICK))
        return {"PASS_THROUGH" if not self.exclusive or event.type.startswith(_NAVIGATION) else "RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender is closing the window or the file. It also calls this when the file browser is left."""
        if hasattr(self, "_job"):
            self._end("WARNING", None)

    def _checked(self, context: bpy.types.Context) -> Job[str | None]:
        state.current().check_format()
        said = yield from self.job(context)
        if "UNDO" in self.bl_options and (host := hosts.current()):
            host.file_guidance()
        return said

    def _advance(self, deadline: float) -> set[str]:
        try:
            while time.monotonic() < deadline:
                next(self._job)
        except StopIteration as end:
            return self._end("INFO", end.value)
        except RoomwrightError as error:
            return self._end("ERROR", str(error))
        except OSError as error:
            return self._end("ERROR", f"{self.bl_label} failed: {error}")
        except Exception as error:
            traceback.print_exc()
            return self._end("ERROR", f"{self.bl_label} failed unexpectedly ({type(error).__name__}: {error})")
        except KeyboardInterrupt:
            self._end("WARNING", None)
            raise
        if status.doing != self._shown:
            self._shown = status.doing
            bpy.context.workspace.status_text_set(f"{status.doing}…" + "  Esc cancels" * status.stoppable)
            watch.redraw("UI")
        self._paused = time.monotonic()
        return {"RUNNING_MODAL"}

    def _end(self, level: str, message: str | None) -> set[str]:
        status.busy = False
        self._job.close()
        if self._timer:
            bpy.context.window_manager.event_timer_remove(self._timer)
            bpy.context.workspace.status_text_set(None)
        if message:
            self.report({level}, message := message[0].upper() + message[1:])
            status.failure = message if level == "ERROR" else ""
        watch.touch()
        watch.redraw()
        # Once Bonsai has recorded a step, even an empty one, Blender must record one too or their redos part.
        return {"FINISHED" if level == "INFO" or hosts.last_step() != self._step else "CANCELLED"}
