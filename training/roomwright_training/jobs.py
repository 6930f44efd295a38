"""Long work as files that are each written whole, so that a stopped run resumes with those that are lacking."""

from collections.abc import Callable, Mapping
from pathlib import Path

from tqdm import tqdm

from roomwright.batches.pool import Workers
from roomwright.errors import RoomwrightError


def write_lacking(writers: Mapping[Path, Callable[[Path], None]], jobs: int | None = None) -> int:
    """On all cores, unless `jobs` says otherwise. Returns how many files were not there yet."""
    due = {path: write for path, write in writers.items() if not path.exists()}
    if len(due) < 2 or jobs == 1:
        for path in tqdm(due, disable=None) if len(due) > 1 else due:
            due[path](path)
        return len(due)
    with Workers(jobs).attempts(due) as attempts:
        for attempt in tqdm(attempts, total=len(due), disable=None):
            if attempt.failure:
                raise RoomwrightError(attempt.failure)
    return len(due)
