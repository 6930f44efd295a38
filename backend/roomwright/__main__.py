"""The `roomwright` program. A command runs in a second process, so that even a crash ends in a line that says why."""

import gc
import multiprocessing
import os
import signal
import sys
from argparse import Namespace

from . import cli
from .children import CRASHED, end_with

STATUSES = (0, 1, 3, 130)  # those that a command gives by itself


def main() -> int:
    args = cli.arguments()
    command = multiprocessing.Process(target=_work, args=(args, os.getpid()))
    command.start()
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the command too, which then tidies up
    command.join()
    if command.exitcode in STATUSES:
        return command.exitcode or 0
    file = getattr(args, "model", None) or getattr(args, "cloud", "a file")
    print(f"roomwright: cannot use {file}: {CRASHED}", file=sys.stderr)
    return 1


def _work(args: Namespace, parent: int) -> None:
    end_with(parent)
    gc.set_threshold(100_000)  # at the usual 700, collecting takes a fifth of the time that torch needs to load
    sys.exit(cli.run(args))


if __name__ == "__main__":
    sys.exit(main())
