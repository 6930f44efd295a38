"""The time and the memory that one job takes, in a process of its own."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

import psutil

Row = dict[str, Any]

GLANCE = 0.05  # seconds between two looks at the memory
_TIMED = """\
from pathlib import Path
from time import perf_counter
from roomwright import api
if __name__ == "__main__":
    {before}
    _start = perf_counter()
    {statement}
    print(perf_counter() - _start)
"""


def command(job: str, size: str, *arguments: object) -> Row:
    """`roomwright ARGUMENTS`, from a cold start."""
    _, seconds, megabytes = watched("-m", "roomwright", *map(str, arguments))
    return {"job": job, "interface": "command", "size": size, "seconds": seconds, "MB": megabytes}


def call(job: str, size: str, statement: str, before: str = "pass") -> Row:
    """A line of Python that may use `api` and `Path`. The line `before` it is not timed, and serves to warm up."""
    printed, _, megabytes = watched("-c", _TIMED.format(before=before, statement=statement))
    return {"job": job, "interface": "API", "size": size, "seconds": float(printed.split()[-1]), "MB": megabytes}


def watched(*arguments: str) -> tuple[str, float, int]:
    """What Python printed, how long it ran, and the most that it and its children held in memory at once."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True) as process:
        with ThreadPoolExecutor(1) as thread:
            ended = thread.submit(process.communicate)
            while not wait([ended], GLANCE).done:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
        seconds = time.perf_counter() - start
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return ended.result()[0], seconds, peak // 2**20
