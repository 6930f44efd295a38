"""Builds the backend's environment in the user's own folder, from Blender's Python."""

import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import bpy

from . import environment, worker
from .bundled import WINDOWLESS, RoomwrightError
from .packages import PIP, torch_arguments
from .progress import Job, announce

TRIAL = "import roomwright.scan.scan; from roomwright.worker import calls; calls.layouts.warm_up()"
CAUSES = {  # by words in the log whose last lines would mislead
    "Retrying (Retry(total=0": "The package index cannot be reached",
    "ensurepip is not": "This Blender's Python lacks a part: install your distribution's python3-venv",
}


def install() -> Job[str]:
    """The backend of an earlier version is brought up to date, and keeps its torch and SAM. Any other is built anew."""
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        raise RoomwrightError("PyTorch no longer supports Intel Macs; on Apple silicon, use the Blender built for it")
    preferences, python, pip = environment.preferences(), environment.own_python(), _pip()
    torch = torch_arguments("" if preferences.wheels else preferences.torch_index)
    venv = ["-m", "venv", str(environment.own_folder())]
    worker.stop()
    _log().write_bytes(b"")
    with _building():
        yield from _step("Creating the environment", 0.0, Path(sys.executable), venv)
        yield from _step("Installing PyTorch", 0.1, python, [*pip, *torch])
        yield from _step("Installing the other packages", 0.6, python, [*pip, "-r", str(environment.REQUIREMENTS)])
        yield from _step("Trying the backend", 0.9, python, ["-c", TRIAL])
    return "The backend is installed"


def install_sam() -> Job[str]:
    """Into the environment that `install` has built. The model itself is downloaded at the first click."""
    if environment.named_python() or not environment.is_ready():
        raise RoomwrightError("SAM is added to a backend that Install Backend has built; elsewhere, use the sam extra")
    arguments = [*_pip(), "-r", str(environment.REQUIREMENTS.with_name("sam.txt"))]
    worker.stop()
    _log().write_bytes(b"")
    yield from _step("Installing SAM's packages", 0.0, environment.own_python(), arguments)
    return "SAM's packages are installed"


@contextmanager
def _building() -> Iterator[None]:
    """If the block fails or is stopped, no half-built environment stays, and one that worked comes back."""
    folder, receipt = environment.own_folder(), environment.receipt()
    spare = folder.with_name(f"{folder.name}-spare")
    if environment.installed() == environment.recipe():
        _remove(spare)
        folder.rename(spare)
    elif environment.has_this_python_version():
        receipt.unlink()
        _remove(environment.own_python().parent)  # which may lead to a Blender that has gone
    else:
        _remove(folder)
    try:
        yield
        receipt.write_text(environment.recipe(), "utf-8")
    except BaseException:
        _remove(folder)
        if spare.exists():
            spare.rename(folder)
        raise
    _remove(spare)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def _pip() -> list[str]:
    pip = [*PIP, "install", "--no-user", "--only-binary", ":all:", "--progress-bar", "off"]
    if wheels := bpy.path.abspath(environment.preferences().wheels):
        if not any(Path(wheels).glob("*.whl")):
            raise RoomwrightError(f"there are no packages in {wheels}; build_addon.py --offline writes them")
        return [*pip, "--no-index", "--find-links", wheels]
    if not bpy.app.online_access:
        raise RoomwrightError(
            "Blender is offline: allow Online Access in Preferences > System, or set Offline Packages"
        )
    return pip


def _log() -> Path:
    return environment.user_folder() / "install.log"


def _step(doing: str, fraction: float, python: Path, arguments: list[str]) -> Job[None]:
    """`fraction` is the share of the time that lies before it."""
    announce(doing, fraction)
    with _log().open("ab") as output:
        process = environment.start(
            python, arguments, creationflags=WINDOWLESS, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        while process.returncode is None:
            yield
            with suppress(subprocess.TimeoutExpired):
                process.wait(worker.WAIT)
    finally:
        process.kill()
        process.wait()
    if process.returncode:
        raise RoomwrightError(f"{doing} failed. {_cause()} (see {_log()})")


def _cause() -> str:
    with _log().open("rb") as stream:
        lines = environment.last_lines(stream)
    known = (cause for words, cause in CAUSES.items() if any(words in line for line in lines[-8:]))
    errors = (line for line in lines if line.upper().startswith("ERROR"))
    return next(known, None) or next(errors, "".join(lines[-1:]))
