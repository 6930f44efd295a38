"""`blender -b -c roomwright ...`: the backend's command line, with its options and exit codes."""

import sys

import bpy

from . import environment, installer
from .bundled import RoomwrightError
from .progress import status

_handles: list[object] = []


def run(arguments: list[str]) -> int:
    try:
        if arguments == ["install"]:
            _install()
            return 0
        sys.stdout.flush()
        return environment.start_backend(["-m", "roomwright", *arguments]).wait()
    except RoomwrightError as error:
        print(f"roomwright: {error}", file=sys.stderr)
        return 1


def _install() -> None:
    said = status.doing
    for _ in installer.install():
        if status.doing != said:
            print(said := status.doing, flush=True)


def register() -> None:
    _handles.append(bpy.utils.register_cli_command("roomwright", run))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_handles.pop())
