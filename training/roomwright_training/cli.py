"""The `roomwright-train` command. Each package declares its subcommands, and imports nothing heavy until one runs."""

import argparse
import io
import sys
from collections.abc import Sequence

from roomwright import __version__
from roomwright.errors import RoomwrightError

from .benchmarks import commands as benchmarks
from .experiments import commands as experiments
from .finetuning import commands as finetuning
from .rooms import commands as rooms
from .sbm import commands as sbm
from .scale import commands as scale
from .scans import commands as scans

ABOUT = "Tunes Roomwright to a firm's habits (finetune), and trains and measures its two models (the other commands)."
EXTRAS = {  # of the modules that only some commands need
    **dict.fromkeys(("embreex", "fast_simplification"), "simulate"),
    **dict.fromkeys(("matplotlib", "sentence_transformers", "sklearn", "umap"), "benchmark"),
}


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="roomwright-train", description=ABOUT)
    top.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    for package in (finetuning, rooms, sbm, scans, benchmarks, scale, experiments):
        package.add_commands(commands)
    return top


def main(argv: Sequence[str] | None = None) -> int:
    args = parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        for line in args.run(args):
            print(line, flush=True)
    except (RoomwrightError, OSError) as error:
        return _failed(str(error))
    except ModuleNotFoundError as error:
        if not (extra := EXTRAS.get(package := str(error.name).partition(".")[0])):
            raise
        return _failed(f"this needs {package}; in Roomwright's checkout, run pip install '.[{extra}]'")
    except KeyboardInterrupt:
        return 130
    return 0


def _failed(cause: str) -> int:
    print(f"roomwright-train: {' '.join(cause.splitlines())}", file=sys.stderr)
    return 1
