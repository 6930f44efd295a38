"""Ending the worker with the processes that it started. Standard library only, as Blender calls this too."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

WINDOWLESS = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # or Windows opens a console for each process


def kill_family(pid: int) -> None:
    """On Linux and macOS this ends only a process that was started with `start_new_session`."""
    if sys.platform == "win32":
        command = ["taskkill", "/F", "/T", "/PID", str(pid)]
        subprocess.run(command, capture_output=True, creationflags=WINDOWLESS, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the second once all of them have ended
            os.killpg(pid, signal.SIGKILL)
