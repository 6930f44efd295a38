"""The `roomwright` command. It imports the rest only once the arguments are read, so that --help is instant."""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from functools import partial

from . import __version__
from .errors import InputError, RoomwrightError

FILES = "an .ifc, .ifczip or .jsonl file"


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="roomwright", description="Furnishes the rooms of an IFC model.")
    top.add_argument("--version", action="version", version=f"roomwright {__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    rooms = commands.add_parser("rooms", help="list a model's rooms")
    rooms.add_argument("model", help=FILES)
    rooms.add_argument("--json", action="store_true", help="write JSON Lines instead of a table")
    rooms.set_defaults(run=_rooms)

    furnish = commands.add_parser("furnish", help="write a copy of a model with its rooms furnished")
    add = furnish.add_argument
    add("model", help=FILES)
    add("-o", "--output", required=True, help=FILES)
    add("--seed", type=int, default=0, help="the same seed gives the same layouts (default: 0)")
    add("--room", action="append", default=[], metavar="NAME_OR_GUID", help="only this room; may be repeated")
    add("--type", action="append", default=[], metavar="ROOM=TYPE", help="set a room's type; may be repeated")
    pieces = {"action": "extend", "nargs": "+", "default": []}
    add("--with", **pieces, dest="include", metavar="PIECE[=COUNT]", help='ask for pieces: shower "desk=4"')  # type: ignore[arg-type]
    add("--without", **pieces, dest="exclude", metavar="PIECE", help="leave out pieces, or families such as bed")  # type: ignore[arg-type]
    add("--replace", action="store_true", help="replace what Roomwright placed before; other furniture always stays")
    add("--weights", metavar="FILE", help="use these weights instead of the shipped ones")
    furnish.set_defaults(run=_furnish)

    check = commands.add_parser("check", help="score the furniture that is in a model")
    check.add_argument("model", help=FILES)
    check.set_defaults(run=_check)
    for command in (furnish, check):
        command.add_argument("--report", metavar="R.html", help="write plans and scores as one HTML page")
        command.add_argument("--schedule", metavar="S.csv", help="write the furniture schedule")
    return top


def main(argv: Sequence[str] | None = None) -> int:
    args = parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        args.run(args)
        sys.stdout.flush()
    except RoomwrightError as error:
        print(f"roomwright: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _rooms(args: argparse.Namespace) -> None:
    from . import api
    from .report.console import note_lines, rooms_table
    from .rooms.jsonl import room_record, to_line

    rooms, notes = api.rooms(args.model)
    sys.stdout.write("".join(to_line(room_record(room)) for room in rooms) if args.json else rooms_table(rooms))
    sys.stderr.write(note_lines(notes))


def _furnish(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from . import api
    from .report.console import note_lines, summary

    types = dict(map(_typed, args.type))
    include, exclude = dict(map(_counted, _listed(args.include))), _listed(args.exclude)
    wishes = api.Wishes(args.seed, args.room, types, include, exclude, args.replace)
    progress = partial(tqdm, desc="Furnishing", unit="room", leave=False, disable=None)
    outputs = {"report": args.report, "schedule": args.schedule}
    result = api.furnish(args.model, args.output, wishes, weights=args.weights, progress=progress, **outputs)
    sys.stdout.write(summary(result.outcomes) + note_lines(result.notes))
    for what, path in {"model": args.output, **outputs}.items():
        if path:
            print(f"Wrote the {what} to {path}")


def _check(args: argparse.Namespace) -> None:
    from . import api
    from .report.console import note_lines, scores_table

    result = api.check(args.model, report=args.report, schedule=args.schedule)
    sys.stdout.write(scores_table(result.outcomes) + note_lines(result.notes))


def _listed(values: list[str]) -> list[str]:
    return [name for value in values for name in value.split(",") if name.strip()]


def _counted(text: str) -> tuple[str, int]:
    """A piece and its count.

    >>> _counted("desk=4"), _counted("4 desks"), _counted("shower")
    (('desk', 4), ('desks', 4), ('shower', 1))
    """
    match = re.fullmatch(r"\s*(?:(\d+)\s+)?(.*?)\s*(?:[=:]\s*(\d+))?\s*", text, re.DOTALL)
    assert match
    return match[2], int(match[1] or match[3] or 1)


def _typed(text: str) -> tuple[str, str]:
    room, _, room_type = text.rpartition("=")
    if not room.strip() or not room_type.strip():
        raise InputError(f'--type takes ROOM=TYPE, such as "A103=kitchen", not "{text}"')
    return room.strip(), room_type
