"""One job for each file, in other processes: a damaged file can crash the library that reads it."""

import faulthandler
import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from queue import SimpleQueue
from typing import Generic, NamedTuple, TypeVar

import loky
import psutil

from ..children import CRASHED, serve
from ..errors import InputError, RoomwrightError

T = TypeVar("T")
Start = Callable[[Callable[[], "Attempt"]], Future["Attempt"]]
Progress = Callable[[list[Path]], Iterable[Path]]  # wraps the list of files, as tqdm does

BASE_MEMORY = 600 * 2**20  # of a process with torch in it
MEMORY_A_BYTE = 20  # of a file, once it is read
PATIENCE = 10  # seconds to wait for a scheduler
# A damaged file can also hang its reader. Generated buildings take 30 s for each MB.
SECONDS_A_FILE, SECONDS_A_MB = 900, 600


class Attempt(NamedTuple, Generic[T]):
    path: Path
    result: T | None
    failure: str = ""


class Workers(NamedTuple):
    """Up to `jobs` processes here, by default one a core; or else those of the Dask scheduler at an address."""

    jobs: int | None = None
    scheduler: str | None = None

    @property
    def cores(self) -> int:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"the number of jobs must be 1 or more, not {self.jobs}")
        return self.jobs or loky.cpu_count()

    def cores_each(self, files: Sequence[Path]) -> int:
        """Where there are fewer processes than cores, each may use several."""
        return 1 if self.scheduler else self.cores // self._processes(files)

    def _processes(self, files: Sequence[Path]) -> int:
        need = BASE_MEMORY + MEMORY_A_BYTE * max(map(size_of, files), default=0)
        return max(1, min(self.cores, len(files), psutil.virtual_memory().available // need))

    @contextmanager
    def attempts(self, work: Mapping[Path, Callable[[Path], T]]) -> Iterator[Iterator[Attempt[T]]]:
        """Start each file's function on it, and yield how each went. Leaving the block stops what is unfinished."""
        files = list(work)
        pool = _on_dask(self.scheduler) if self.scheduler else _here(self._processes(files), self.cores_each(files))
        with pool as (start, crash):
            calls = {path: partial(_attempt, work[path], path, _time_limit(path)) for path in files}
            yield _gathered(deque((path, start(call)) for path, call in calls.items()), calls, start, crash)


def size_of(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def _time_limit(path: Path) -> float:
    return min(SECONDS_A_FILE + SECONDS_A_MB * size_of(path) / 2**20, threading.TIMEOUT_MAX)


def _gathered(
    running: deque[tuple[Path, Future]], calls: dict[Path, partial], start: Start, crash: type[Exception]
) -> Iterator[Attempt]:
    """A file whose process died is tried again alone, since another may have taken the memory or the process."""
    suspects = []
    while running:
        path, future = running.popleft()
        try:
            yield future.result()
        except crash:
            suspects.append(path)
    for path in suspects:
        try:
            yield start(calls[path]).result()
        except crash:
            yield Attempt(path, None, f"cannot use {path}: {CRASHED}")


_one_at_a_time = threading.Lock()  # a Dask worker may have several threads, which IfcOpenShell's state forbids


def _attempt(work: Callable[[Path], T], path: Path, seconds: float) -> Attempt[T]:
    try:
        with _one_at_a_time, _ended_after(seconds):
            return Attempt(path, work(path))
    except RoomwrightError as error:
        return Attempt(path, None, str(error) if path.name in str(error) else f"{path}: {error}")
    except Exception as error:  # one odd file must not cost the user the rest
        return Attempt(path, None, f"{path}: {type(error).__name__}: {error}")


@contextmanager
def _ended_after(seconds: float) -> Iterator[None]:
    """faulthandler's timer ends the process even while a C library holds the interpreter."""
    with Path(os.devnull).open("w") as nowhere:
        faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()


@contextmanager
def _here(processes: int, threads: int) -> Iterator[tuple[Start, type[Exception]]]:
    """Each process is a pool of its own, as a death breaks the whole of a pool."""
    settings = {"OMP_NUM_THREADS": str(threads), "PYTHONFAULTHANDLER": ""}
    # loky renews a process that has grown, as any does that reads a large file.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", module="loky")
    pools: list[loky.ProcessPoolExecutor] = []
    idle = SimpleQueue[loky.ProcessPoolExecutor]()

    def add_pool() -> None:
        pools.append(pool := loky.ProcessPoolExecutor(1, initializer=serve, initargs=(os.getpid(),), env=settings))
        idle.put(pool)

    def run(call: Callable[[], Attempt]) -> Attempt:
        future = (pool := idle.get()).submit(call)
        if future.exception() or future.result().failure:  # a bad file may have left a C library in a bad state
            pool.shutdown(wait=False)
            add_pool()
        else:
            idle.put(pool)
        return future.result()

    for _ in range(processes):
        add_pool()
    waiters = ThreadPoolExecutor(processes)
    try:
        yield (lambda call: waiters.submit(run, call)), loky.BrokenProcessPool
    finally:
        waiters.shutdown(wait=False, cancel_futures=True)
        for pool in pools:
            pool.shutdown(kill_workers=True)


@contextmanager
def _on_dask(address: str) -> Iterator[tuple[Start, type[Exception]]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError("a scheduler needs Dask; in Roomwright's checkout, run pip install '.[dask]'") from error
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}") from error
    with client:
        if lacking := [worker for worker, found in client.run(find_spec, "roomwright").items() if not found]:
            raise InputError(f"Roomwright is not installed on the Dask worker {lacking[0]}")
        yield partial(client.submit, pure=False), KilledWorker
