"""Where the shipped data lies, and how results reach the disk."""

import os
import shutil
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import OutputError

AnyPath = str | os.PathLike[str]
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


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only once the block has succeeded."""
    target = path.resolve()
    scratch = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from error
    finally:
        scratch.unlink(missing_ok=True)
