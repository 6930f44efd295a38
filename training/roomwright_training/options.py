"""What the subcommands' options have in common."""

import argparse
import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Args = argparse.Namespace
Commands = argparse._SubParsersAction
Lines = Iterable[str]  # printed as they come


def positive(text: str) -> float:
    if not 0 < (number := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
    return number


def whole(text: str) -> int:
    if (number := int(text)) < 0:
        raise argparse.ArgumentTypeError(f"{text} is below 0")
    return number


def count(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return number


class Command:
    """A subcommand, while its options are being declared."""

    def __init__(self, commands: Commands, name: str, run: Callable[[Args], Lines], summary: str) -> None:
        parser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        parser.set_defaults(run=run)
        self.add = parser.add_argument

    def path(self, name: str, meaning: str, metavar: str = "FILE", **more: Any) -> None:
        self.add(name, type=Path, metavar=metavar, help=meaning, **more)

    def output(self, meaning: str, metavar: str = "FILE") -> None:
        self.add("-o", "--output", type=Path, required=True, metavar=metavar, help=meaning)

    def number(self, name: str, default: float, meaning: str, kind: Callable[[str], float] = count) -> None:
        self.add(name, type=kind, default=default, metavar="N", help=f"{meaning} (default: {default})")

    def weights(self, meaning: str = "use these instead of the shipped ones") -> None:
        self.path("--weights", meaning)
