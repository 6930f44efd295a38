"""The interpreter that runs the backend, and how to start it."""

import hashlib
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import IO, Any

import bpy

from .bundled import RoomwrightError
from .packages import TORCH

VARIABLE = "ROOMWRIGHT_PYTHON"
REQUIREMENTS = Path(__file__).with_name("requirements.txt")


def preferences() -> Any:
    return bpy.context.preferences.addons[__package__].preferences


def user_folder() -> Path:
    """The one folder of ours that outlives an upgrade."""
    return Path(bpy.utils.extension_path_user(__package__, create=True))


def own_folder() -> Path:
    if sys.platform == "win32":  # within Blender's profile, torch's paths would pass the limit of 260 characters
        return Path(os.environ["LOCALAPPDATA"], "Roomwright", hashlib.sha256(bytes(user_folder())).hexdigest()[:8])
    return user_folder() / "env"


def own_python() -> Path:
    return own_folder() / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


@cache
def recipe() -> str:
    """What an environment must have been built from to serve this version, in this Blender."""
    return "\n".join((sys.base_prefix, "{}.{}".format(*sys.version_info), TORCH, REQUIREMENTS.read_text("utf-8")))


def receipt() -> Path:
    """Holds the recipe. It is written last, so a broken install is never taken for a finished one."""
    return own_folder() / "installed.txt"


def installed() -> str:
    """The recipe of the finished environment, if there is one."""
    return receipt().read_text("utf-8") if receipt().is_file() else ""


def has_this_python_version() -> bool:
    """Whether the installed packages suit this Blender, whichever version of it or of the add-on put them there."""
    return installed().splitlines()[1:2] == recipe().splitlines()[1:2]


def named_python() -> str:
    return os.environ.get(VARIABLE) or bpy.path.abspath(preferences().python)


def is_ready() -> bool:
    return bool(named_python()) or installed() == recipe()


def start(python: str | Path, arguments: list[str], *, weights: str = "", **options: Any) -> subprocess.Popen:
    """A Python process that sees the bundled backend, and nothing of Blender's own paths."""
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONHOME"}
    variables |= {"PYTHONPATH": str(Path(__file__).with_name("backend")), "PYTHONSAFEPATH": "1", "PYTHONUTF8": "1"}
    if weights:
        variables["ROOMWRIGHT_WEIGHTS"] = weights
    if not bpy.app.online_access:
        variables["HF_HUB_OFFLINE"] = "1"  # SAM's weights are not downloaded then
    try:
        return subprocess.Popen([python, *arguments], env=variables, **options)
    except OSError as error:
        raise RoomwrightError(f"cannot run {python}: {error.strerror}") from error


def start_backend(arguments: list[str], **options: Any) -> subprocess.Popen:
    if not is_ready():
        state = "out of date" if installed() else "not installed"
        raise RoomwrightError(f"the backend is {state}: press Install Backend, or set {VARIABLE}")
    weights = bpy.path.abspath(preferences().weights)
    return start(named_python() or own_python(), arguments, weights=weights, **options)


def last_lines(log: IO[bytes]) -> list[str]:
    """The end of what a process has written."""
    log.seek(max(0, log.seek(0, os.SEEK_END) - 4000))
    return [line.strip() for line in log.read().decode(errors="replace").splitlines() if line.strip()]
