"""`fit`, and the options for a layout network's size."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from roomwright.errors import InputError

from ..options import Args, Command, Commands, Lines, positive
from ..rooms.commands import REAL_ROOMS

if TYPE_CHECKING:
    from roomwright.sbm.model import Config

SHARDS = "the folder from `generate`; its first file is held out"


def add_commands(commands: Commands) -> None:
    fit = Command(commands, "fit", _fit, "train the layout model on generated rooms; resumes")
    fit.path("folder", SHARDS, "FOLDER")
    fit.output("the .safetensors file to write; a .checkpoint is kept beside it")
    fit.number("--steps", 6500, "in all")
    fit.number("--batch", 128, "rooms a step and process")
    fit.number("--rate", 0.0025, "the learning rate at its height", positive)
    fit.add("--minutes", type=positive, default=math.inf, metavar="N", help="end by then, with fewer steps if need be")
    add_size(fit, layers=5)
    fit.add("--weights", "--start", type=Path, metavar="FILE", help="go on from these, at their width and layers")
    fit.path("--real-rooms", REAL_ROOMS, "FOLDER")
    fit.add("--bfloat16", action="store_true", help="faster on CPUs that have it, slower on others")


def add_size(command: Command, layers: int) -> None:
    command.number("--width", 128, "of the network")
    command.number("--layers", layers, "of the network")


def config_of(args: Args) -> "Config":
    from roomwright.sbm.model import Config

    if args.width % Config.heads:
        raise InputError(f"--width must be a multiple of {Config.heads}, the number of heads")
    return Config(args.width, layers=args.layers)


def _fit(args: Args) -> Lines:
    from ..loop.trainer import Schedule
    from .fit import fit

    schedule = Schedule(args.steps, args.batch, args.rate, minutes=args.minutes)
    return fit(args.folder, args.output, schedule, config_of(args), args.real_rooms, args.weights, args.bfloat16)
