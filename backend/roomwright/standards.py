"""A firm's standards files, and the presets that it can start from."""

import re
import tomllib
from collections.abc import Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path

from .errors import InputError
from .files import ASSETS, AnyPath, check_outputs, replacing
from .rooms.standards import SHIPPED, Standards

PRESETS = ("metric", "us", "wheelchair")
FIXED = ("ifc", "family", "stands", "casework", "fitted", "hole", "passable", "decor", "sole", "reach", "with")
LARGEST = 2**20  # bytes


def read_standards(sources: Sequence[AnyPath]) -> Standards:
    """Presets by name and files by path; each changes those before it. An edited file is read anew."""
    return _parsed(tuple((str(path), _text(path)) for path in standards_files(sources)))


def standards_files(sources: Sequence[AnyPath]) -> list[Path]:
    """The metric preset has none: it is what holds anyway."""
    named = (source for source in ([sources] if isinstance(sources, str | PathLike) else sources) if source != "metric")
    return [ASSETS / "standards" / f"{source}.toml" if source in PRESETS else Path(source) for source in named]


def copy_standards(preset: str, target: AnyPath) -> None:
    """Write a preset as a file to edit. A file that exists is left alone, as it may hold someone's work."""
    if preset not in PRESETS:
        raise InputError(f'there is no preset "{preset}"; choose from {", ".join(PRESETS)}')
    check_outputs([target], [])
    if Path(target).exists():
        raise InputError(f"{target} exists already; give another name")
    with replacing(Path(target)) as scratch:
        scratch.write_text(_shipped() if preset == "metric" else _text(*standards_files([preset])), encoding="utf-8")


def _shipped() -> str:
    """The three shipped files as one, without the `FIXED` keys, which say what a piece is."""
    rules, pieces, programmes = (
        (ASSETS / f"{name}.toml").read_text("utf-8") for name in ("rules", "catalogue", "programmes")
    )
    pieces = re.sub(rf"(?m)^({'|'.join(FIXED)}) = .*\n", "", pieces)
    tables = (re.sub(r"(?m)^\[", f"[{part}.", text) for part, text in (("pieces", pieces), ("programmes", programmes)))
    return "\n".join(['units = "m"\n\n[rules]', rules, *tables])


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST:
            raise InputError(f"{path} is larger than the 1 MB that a standards file may be")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; the presets are {', '.join(PRESETS)}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be; save it with that encoding") from error


@lru_cache(maxsize=8)
def _parsed(texts: tuple[tuple[str, str], ...]) -> Standards:
    standards = SHIPPED
    for name, text in texts:
        from .standards_schema import checked  # pydantic is slow to import, and most runs have no such file

        try:
            standards = Standards((*standards.changes, checked(tomllib.loads(text), standards)))
        except ValueError as error:
            raise InputError(f"{name}: {error}") from error
    return standards
