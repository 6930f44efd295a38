"""What every process that works for another must do, and what is said when one dies."""

import os
import signal
import threading
from contextlib import suppress

import psutil

CRASHED = "it is damaged, or too large for the memory: the process that read it died or hung"


def serve(parent: int) -> None:
    """For a process of a pool, which leaves Ctrl-C to its parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with(parent)


def end_with(parent: int) -> None:
    """End as soon as that process does, however it ends."""
    threading.Thread(target=_watch, args=(parent,), daemon=True).start()


def _watch(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)
