"""`experiments`."""

from ..options import Args, Command, Commands, Lines, count
from ..sbm.commands import SHARDS, add_size, config_of


def add_commands(commands: Commands) -> None:
    summary = "compare the layout model with its ablations, ATISS and BLT; resumes"
    experiments = Command(commands, "experiments", _experiments, summary)
    experiments.path("folder", SHARDS, "FOLDER")
    experiments.output("where to keep each run's figures", "FOLDER")
    experiments.number("--steps", 1500, "for each run")
    experiments.number("--batch", 256, "rooms a step")
    add_size(experiments, layers=3)
    experiments.number("--seeds", 3, "runs of each method")
    experiments.number("--rooms", 300, "held-out rooms to furnish")
    experiments.add("--jobs", type=count, metavar="N", help="runs at a time (default: one a core)")


def _experiments(args: Args) -> Lines:
    from .table import Budget, experiment_table

    budget = Budget(args.steps, args.batch, args.rooms, config_of(args))
    yield experiment_table(args.folder, args.output, budget, args.seeds, args.jobs)
