"""`scale`."""

from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from ..options import Args, Command, Commands, Lines

PARTS = ("models", "rooms", "libraries", "scans")


def add_commands(commands: Commands) -> None:
    scale = Command(commands, "scale", _scale, "time each feature on generated inputs, small and ten times as large")
    scale.add("--only", nargs="+", choices=PARTS, default=PARTS, help="which features to time")


def _scale(args: Args) -> Lines:
    """In Markdown, and a row at a time, as the whole takes a quarter of an hour."""
    yield "| Job | Interface | Size | Seconds | MB |\n| --- | --- | --- | --- | --- |"
    for part in args.only:
        with TemporaryDirectory() as folder:
            for row in import_module(f"{__package__}.{part}").rows(Path(folder)):
                yield "| {job} | {interface} | {size} | {seconds:.3g} | {MB} |".format(**row)
