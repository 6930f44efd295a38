"""The `roomwright` command's arguments. The rest is imported only once they are read, so that --help is instant."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import Any

from . import __version__
from .errors import RoomwrightError

FILES = "an .ifc, .ifczip or .jsonl file"
ROOM = "NAME_OR_GUID"
REPEATED: dict[str, Any] = {"action": "append", "default": []}
LISTED: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="roomwright", description="Furnishes the rooms of IFC models, and turns scans into them."
    )
    top.add_argument("--version", action="version", version=f"roomwright {__version__}")
    command = top.add_subparsers(required=True, dest="command", metavar="COMMAND").add_parser
    rooms = command("rooms", help="list a model's rooms")
    furnish = command("furnish", help="write a copy of a model with its rooms furnished")
    check = command("check", help="score the furniture that is in a model")
    standards = command("standards", help="write sizes, clearances and programmes as a file to edit")
    similar = command("similar", help="find the rooms that are most like one")
    reuse = command("reuse", help="write a copy of a model with one room's layout in others")
    index = command("index", help="add projects to a library of rooms")
    forget = command("forget", help="take projects out of a library")
    embed = command("embed", help="write one vector for each room")
    _scan_arguments(scan := command("scan", help="turn a point cloud into walls, doors, windows, spaces and furniture"))

    for each in (rooms, furnish, check, similar, reuse, embed):
        each.add_argument("model", help=FILES + ", or a folder of them" * (each is furnish))
    for each in (rooms, similar):
        each.add_argument("--json", action="store_true", help="write JSON Lines instead of a table")
    furnish.add_argument("-o", "--output", required=True, help=f"{FILES}, or a folder for a folder")
    reuse.add_argument("-o", "--output", required=True, help=FILES)
    for add in (furnish.add_argument, reuse.add_argument):
        add("--room", **REPEATED, metavar=ROOM, help="a room to furnish; may be repeated")
        add("--seed", type=int, default=0, help="the same seed gives the same layouts (default: 0)")
        add("--without", **LISTED, dest="exclude", metavar="PIECE", help="leave out pieces, or families such as bed")
        add("--replace", action="store_true", help="replace what Roomwright placed before; other furniture stays")

    add = furnish.add_argument
    add("--with", **LISTED, dest="include", metavar="PIECE[=COUNT]", help='ask for pieces: shower "desk=4"')
    add("--type", **REPEATED, metavar="ROOM=TYPE", help="set a room's type; may be repeated")
    add("--separate", action="store_true", help="write only the new furniture, as an IFC file to link to the model")

    add = reuse.add_argument
    add("--from", required=True, dest="giver", metavar=ROOM, help="the room with the layout, or a hit's id: library:12")
    add("--similar", type=float, metavar="PERCENT", help="furnish every room that is at least this alike")

    standards.add_argument("preset", nargs="?", default="metric", help="metric (the default), us or wheelchair")
    standards.add_argument("-o", "--output", required=True, metavar="FIRM.toml")
    for add in (furnish.add_argument, check.add_argument, reuse.add_argument):
        add("--standards", **REPEATED, metavar="PRESET_OR_FILE", help="us, wheelchair or your own; may be repeated")

    add = similar.add_argument
    add("--room", required=True, metavar=ROOM, help="the room to compare with")
    add("--in", choices=("model", "library", "both"), default="both", dest="scope", help="(default: both)")
    add("--type", **REPEATED, help="only rooms of this type; may be repeated")
    add("--min-area", type=float, default=0.0, metavar="M2")
    add("--max-area", type=float, default=float("inf"), metavar="M2")
    add("--count", type=int, default=10, help="how many to list (default: 10)")
    state = similar.add_mutually_exclusive_group().add_argument
    state("--furnished", action="store_const", const=True, help="only furnished rooms")
    state("--empty", action="store_const", const=False, dest="furnished", help="only empty rooms")

    index.add_argument("paths", nargs="+", metavar="FILE_OR_FOLDER")
    index.add_argument("-o", "--output", required=True, metavar="LIBRARY", help="made if it does not exist")
    forget.add_argument("projects", nargs="+", metavar="PROJECT", help="its name, or the file that it came from")
    forget.add_argument("--library", required=True)
    embed.add_argument("-o", "--output", required=True, metavar="VECTORS.npy")

    for each in (similar, reuse):
        each.add_argument("--library", help="made by `index` (default: the starter library of generated rooms)")
    for each in (furnish, check, reuse):
        each.add_argument("--report", metavar="R.html", help="write plans and scores as one HTML page")
        each.add_argument("--schedule", metavar="S.csv", help="write the furniture schedule")
    for each in (furnish, similar, reuse, index, embed):
        each.add_argument("--weights", metavar="FILE", help="use these weights instead of the shipped ones")
    for add in (furnish.add_argument, index.add_argument, scan.add_argument):
        add("--jobs", type=int, metavar="N", help="processes to use (default: one a core)")
        add("--scheduler", metavar="ADDRESS", help="share a folder's files on a Dask cluster; needs the dask extra")
    return top


def _scan_arguments(scan: argparse.ArgumentParser) -> None:
    add = scan.add_argument
    add("cloud", help="a point cloud, a mesh, a folder of RGB-D frames, or a folder of any of those")
    add("-o", "--output", required=True, help="an .ifc or .ifczip file, a .txt in SpatialLM's format, or a folder")
    add("--format", choices=("ifc", "ifczip", "txt"), help="of the files that a folder gives (default: ifc)")
    add("--no-furniture", action="store_false", dest="furniture", help="leave the rooms empty, to furnish them anew")
    add("--weights", metavar="FILE", help="use these weights instead of the shipped ones")
    add = scan.add_argument_group("clicks").add_argument
    add(
        "--click",
        **REPEATED,
        metavar="X,Y,Z",
        help="a point on an object, in the file's own numbers, or FRAME:COLUMN,ROW",
    )
    add("--kind", choices=("furniture", "door", "window"), help="what the clicked objects are")
    add("--grow", type=float, default=0.0, help="from -1, which trims each mask, to 1")
    add("--intensity", type=float, default=1.0, help="of the clicked object's colour, from 0 to 1 (default: 1)")
    add("--sam", metavar="MODEL", help="make the masks with this SAM model; needs the sam extra")
    add = scan.add_argument_group("in place of what is found").add_argument
    add("--up", metavar="AXIS", help="x, y, z, -x, -y or -z")
    add("--unit", help="m, cm, mm, in, ft, or a length in metres")
    add("--heading", type=float, metavar="DEGREES", help="of the walls, from +X")
    add("--floor", type=float, metavar="METRES", help="the lowest floor's height")


def _joined(arguments: Sequence[str]) -> list[str]:
    """With values that begin with a minus tied to their option, since argparse would take them for options.

    >>> _joined(["--click", "-1,2,3", "-o", "a.txt"])
    ['--click=-1,2,3', '-o', 'a.txt']
    """
    rest = iter(arguments)
    return [f"{word}={next(rest, '')}" if word in ("--click", "--up") else word for word in rest]


def main(argv: Sequence[str] | None = None) -> int:
    return run(arguments(argv))


def arguments(argv: Sequence[str] | None = None) -> argparse.Namespace:
    return parser().parse_args(_joined(sys.argv[1:] if argv is None else argv))


def run(args: argparse.Namespace) -> int:
    """The exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        from . import commands

        status = getattr(commands, args.command)(args)
        sys.stdout.flush()
        return status or 0
    except RoomwrightError as error:
        print(f"roomwright: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
