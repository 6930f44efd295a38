"""Where the shipped data lies, and how results reach the disk."""

import hashlib
import os
import shutil
import tomllib
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import OutputError

AnyPath = str | os.PathLike[str]
MAX_BYTES = 1000 * 2**20  # of a model or of JSON Lines, unpacked
_PACKAGE = Path(__file__).parent
# A wheel carries the assets inside the package; a checkout keeps them at its top.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parents[1] / "assets"


def read_asset(name: str) -> dict[str, Any]:
    """A shipped TOML file."""
    return tomllib.loads((ASSETS / name).read_text(encoding="utf-8"))


def is_same(a: AnyPath, b: AnyPath) -> bool:
    return Path(a).resolve() == Path(b).resolve()


def check_outputs(outputs: Sequence[AnyPath | None], inputs: Sequence[AnyPath | None]) -> None:
    """Fail before the work, and never let one file of a run overwrite another."""
    taken = [path for path in inputs if path]
    for path in (Path(path) for path in outputs if path):
        if path.is_dir() or not path.parent.is_dir():
            raise OutputError(
                f"cannot write {path}: {'it is a folder' if path.is_dir() else 'its folder does not exist'}"
            )
        if any(is_same(path, other) for other in taken):
            raise OutputError(f"cannot write {path}: this run uses that file for something else")
        taken.append(path)


def stamp_of(path: Path) -> str:
    """What tells, without reading a file, that it has not changed."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path to open and write. It takes the place of `path` only once the block has succeeded."""
    target = path.resolve()
    stem = f".roomwright-{zlib.crc32(os.fsencode(target.name)):08x}"  # short, however long the name is
    scratch = target.with_name(f"{stem}-{os.getpid()}.part")
    try:
        try:
            with _nameless_until_whole(scratch) as file:
                yield file
                with file.open("rb+") as written:
                    os.fsync(written.fileno())  # a network drive may report a full disk only now
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
        for left in target.parent.glob(f"{stem}-*.part"):
            left.unlink(missing_ok=True)  # by a killed run, where files cannot be nameless
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def _nameless_until_whole(path: Path) -> Iterator[Path]:
    """Most of Linux's file systems can hold a file without a name, so that even a killed process leaves nothing."""
    try:
        descriptor = os.open(path.parent, os.O_TMPFILE | os.O_RDWR, 0o666)
    except (AttributeError, OSError):
        yield path
        return
    try:
        yield (nameless := Path(f"/proc/self/fd/{descriptor}"))
        path.unlink(missing_ok=True)
        os.link(nameless, path, src_dir_fd=descriptor)  # any descriptor will do: it makes Python follow the link
    finally:
        os.close(descriptor)
