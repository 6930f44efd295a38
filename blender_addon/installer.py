"""Builds the backend's environment in the user's own folder, from Blender's Python."""

import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import bpy

from . import environment, worker
from .library import RoomwrightError
from .packages import PIP, torch_arguments
from .progress import Job, announce


def install() -> Job[str]:
    preferences, python, pip = environment.preferences(), environment.own_python(), _pip()
    index = "" if preferences.wheels else preferences.torch_index
    worker.stop()
    log = _new_log()
    environment.receipt().unlink(missing_ok=True)
    steps = (  # each with the share of the time that lies before it
        (
            "Creating the environment",
            0.0,
            Path(sys.executable),
            ["-m", "venv", "--clear", str(environment.own_folder())],
        ),
        ("Installing PyTorch", 0.1, python, [*pip, *torch_arguments(index)]),
        ("Installing the other packages", 0.6, python, [*pip, "--requirement", str(environment.REQUIREMENTS)]),
        ("Trying the backend", 0.9, python, ["-c", "from roomwright.worker import calls; calls.layouts.warm_up()"]),
    )
    for doing, fraction, program, arguments in steps:
        announce(doing, fraction)
        if (yield from _run(program, arguments, log)):
            shutil.rmtree(environment.own_folder(), ignore_errors=True)
            raise RoomwrightError(f"{doing} failed. {_cause(log)} (see {log})")
    environment.receipt().write_text(environment.recipe(), "utf-8")
    return "The backend is installed"


def install_sam() -> Job[str]:
    """Into the environment that `install` has built. The model itself is downloaded at the first click."""
    if environment.named_python() or not environment.is_ready():
        raise RoomwrightError("SAM is added to a backend that Install Backend has built; elsewhere, use the sam extra")
    arguments, log = [*_pip(), "--requirement", str(environment.REQUIREMENTS.with_name("sam.txt"))], _new_log()
    worker.stop()
    announce("Installing SAM's packages")
    if (yield from _run(environment.own_python(), arguments, log)):
        raise RoomwrightError(f"Installing SAM's packages failed. {_cause(log)} (see {log})")
    return "SAM's packages are installed"


def _pip() -> list[str]:
    pip = [*PIP, "install", "--only-binary", ":all:", "--progress-bar", "off"]
    if wheels := bpy.path.abspath(environment.preferences().wheels):
        if not any(Path(wheels).glob("*.whl")):
            raise RoomwrightError(f"there are no packages in {wheels}; build_addon.py --offline writes them")
        return [*pip, "--no-index", "--find-links", wheels]
    if not bpy.app.online_access:
        raise RoomwrightError(
            "Blender is offline: allow Online Access in Preferences > System, or set Offline Packages"
        )
    return pip


def _new_log() -> Path:
    log = environment.user_folder() / "install.log"
    log.write_bytes(b"")
    return log


def _cause(log: Path) -> str:
    with log.open("rb") as stream:
        lines = environment.last_lines(stream)
    if any("Retrying" in line for line in lines[-8:]):  # pip goes on to say that the package does not exist
        return "The package index cannot be reached"
    return next((line for line in lines if line.upper().startswith("ERROR")), "".join(lines[-1:]))


def _run(python: Path, arguments: list[str], log: Path) -> Job[int]:
    with log.open("ab") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        process = environment.start(python, arguments, creationflags=environment.WINDOWLESS, **streams)
    try:
        while process.returncode is None:
            yield
            with suppress(subprocess.TimeoutExpired):
                process.wait(worker.WAIT)
        return process.returncode
    finally:
        process.kill()
        process.wait()
