"""The add-on's end of the pipes to the worker process, which starts at the first request."""

import json
import os
import select
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from itertools import count
from typing import Any

from . import environment
from .bundled import WINDOWLESS, RoomwrightError, kill_family
from .progress import Job

WAIT = 0.004  # the longest that one look at the pipe may take
KILLED = -9  # the exit code after SIGKILL

if sys.platform == "win32":
    import _winapi
    import msvcrt

    def _can_read(pipe: int) -> bool:
        """select() takes only sockets here."""
        with suppress(BrokenPipeError):  # the read that follows finds the end
            if not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe), 0)[0]:
                time.sleep(WAIT)
                return False
        return True
else:

    def _can_read(pipe: int) -> bool:
        return bool(select.select([pipe], [], [], WAIT)[0])


class _Worker:
    def __init__(self) -> None:
        with ExitStack() as stack:
            self.log = stack.enter_context(tempfile.TemporaryFile())
            streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self.log}
            self.process: Any = environment.start_backend(
                ["-m", "roomwright.worker"], creationflags=WINDOWLESS, start_new_session=True, **streams
            )
            stack.pop_all()
        self.numbers = count()
        self.awaited: dict[int, dict | None] = {}
        self.chunks: list[bytes] = []

    def send(self, name: str, arguments: dict[str, Any]) -> int:
        number = next(self.numbers)
        with suppress(OSError):  # it has died, as `receive` will find
            self.process.stdin.write(json.dumps({"id": number, "call": name, "arguments": arguments}).encode() + b"\n")
            self.process.stdin.flush()
        return number

    def receive(self) -> None:
        if self.process.stdout.closed:
            raise RoomwrightError("the worker was stopped")
        if not _can_read(self.process.stdout.fileno()):
            if self.process.poll() is not None:  # a process that it started may hold the pipe open
                raise self._death()
            return
        if not (chunk := os.read(self.process.stdout.fileno(), 2**20)):
            raise self._death()
        self.chunks.append(chunk)
        if b"\n" in chunk:
            *lines, rest = b"".join(self.chunks).split(b"\n")
            self.chunks = [rest]
            # A site's start-up script may print before the worker has taken over its output.
            answers = (json.loads(line) for line in lines if line.startswith(b'{"id"'))
            self.awaited |= {answer["id"]: answer for answer in answers if answer["id"] in self.awaited}

    def stop(self) -> None:
        if self.log.closed:
            return
        kill_family(self.process.pid)
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()
        self.process.stdout.close()
        self.log.close()

    def _death(self) -> RoomwrightError:
        with suppress(subprocess.TimeoutExpired):  # for its own exit code
            self.process.wait(1)
        said = "".join(f": {line}" for line in environment.last_lines(self.log)[-1:])
        self.stop()
        code = self.process.returncode
        cause = "it was killed, perhaps for lack of memory" if code == KILLED else f"exit code {code}{said}"
        return RoomwrightError(f"the worker ended unexpectedly ({cause}). Your work is kept: press again to restart it")


_worker: _Worker | None = None


def _running() -> _Worker:
    global _worker
    if _worker is None or _worker.process.poll() is not None:
        stop()
        _worker = _Worker()
    return _worker


def call(name: str, /, **arguments: Any) -> Job[Any]:
    """The result of one of `roomwright.worker.calls`."""
    worker = _running()
    number = worker.send(name, arguments)
    worker.awaited[number] = None
    try:
        while (answer := worker.awaited[number]) is None:
            yield
            worker.receive()
    finally:
        del worker.awaited[number]
    if "error" in answer:
        sys.stderr.write(answer.get("traceback", ""))
        raise RoomwrightError(answer["error"])
    return answer["result"]


def tell(name: str) -> None:
    """A call that nobody waits for."""
    _running().send(name, {})


def interrupt() -> None:
    """End the worker if it is at work for somebody, as a call cannot be stopped in any other way."""
    if _worker and _worker.awaited:
        stop()


def stop() -> None:
    global _worker
    if _worker:
        _worker.stop()
    _worker = None
