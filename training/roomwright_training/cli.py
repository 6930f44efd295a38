"""The `roomwright-train` command."""

import argparse
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from roomwright.errors import RoomwrightError

from .scans.commands import add_commands

REAL_ROOMS = "a folder of real rooms, laid out as docs/model.md says"


def _positive(text: str) -> float:
    if not (number := float(text)) > 0:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return number


def _count(text: str) -> int:
    return int(_positive(str(int(text))))


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="roomwright-train", description="Makes and measures Roomwright's model.")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    generate = commands.add_parser("generate", help="furnish training rooms with the designer; resumes")
    generate.add_argument("folder", type=Path)
    generate.add_argument("--shards", type=int, default=50, help="how many files (default: 50)")
    generate.add_argument("--first", type=int, default=0, help="the first file's number, to share work among processes")
    generate.add_argument("--size", type=int, default=1000, help="rooms a file (default: 1000)")
    generate.add_argument("--real-rooms", type=Path, help=REAL_ROOMS)
    generate.set_defaults(run=_generate)

    fit = commands.add_parser("fit", help="train on generated rooms; resumes")
    fit.add_argument("folder", type=Path)
    fit.add_argument("-o", "--output", type=Path, required=True, help="the weights, as .safetensors")
    fit.add_argument("--steps", type=_count, default=6500, help="(default: 6500)")
    fit.add_argument("--batch", type=_count, default=128, help="rooms a step and process (default: 128)")
    fit.add_argument("--rate", type=_positive, default=0.0025, help="the learning rate at its height (default: 0.0025)")
    fit.add_argument("--minutes", type=_positive, default=math.inf, help="end by then, with fewer steps if need be")
    fit.add_argument("--width", type=int, default=128)
    fit.add_argument("--layers", type=int, default=5)
    fit.add_argument("--start", type=Path, help="weights to go on from")
    fit.add_argument("--real-rooms", type=Path, help=REAL_ROOMS)
    fit.add_argument("--bfloat16", action="store_true", help="faster on CPUs that have it, slower on others")
    fit.set_defaults(run=_fit)

    finetune = commands.add_parser("finetune", help="learn a firm's habits from its furnished projects")
    finetune.add_argument("projects", nargs="+", type=Path, help="furnished models, or folders of them")
    finetune.add_argument("-o", "--output", type=Path, required=True, help="the weights, as .safetensors")
    finetune.add_argument("--standards", action="append", default=[], help="a preset or a file, as for furnishing")
    finetune.set_defaults(run=_finetune)

    habits = commands.add_parser("habits", help="tune on some storeys of a model, and compare with its others")
    habits.add_argument("model", type=Path)
    habits.add_argument("storeys", nargs="+", help="the names of those to hold out")
    habits.add_argument("--rooms", type=_count, default=60, help="generated rooms to check as well (default: 60)")
    habits.set_defaults(run=_habits)

    for each in (finetune, habits):
        each.add_argument("--minutes", type=_positive, default=8, help="end by then (default: 8)")
        each.add_argument("--trust", type=_positive, default=2, help="how far habits outvote the rules (default: 2)")
        each.add_argument("--weights", type=Path, help="start from these instead of the shipped ones")

    experiments = commands.add_parser("experiments", help="compare DDEP, its ablations, ATISS and BLT; resumes")
    experiments.add_argument("folder", type=Path, help="generated rooms; the first file is held out")
    experiments.add_argument("-o", "--output", type=Path, required=True, help="a folder for each run's figures")
    experiments.add_argument("--steps", type=_count, default=1500, help="for each run (default: 1500)")
    experiments.add_argument("--batch", type=_count, default=256, help="rooms a step (default: 256)")
    experiments.add_argument("--width", type=_count, default=128)
    experiments.add_argument("--layers", type=_count, default=3)
    experiments.add_argument("--seeds", type=_count, default=3, help="runs of each method (default: 3)")
    experiments.add_argument("--rooms", type=_count, default=300, help="held-out rooms to furnish (default: 300)")
    experiments.add_argument("--jobs", type=_count, default=-1, help="runs at a time (default: one a core)")
    experiments.set_defaults(run=_experiments)

    benchmark = commands.add_parser("benchmark", help="measure layouts and speed on generated rooms and on models")
    benchmark.add_argument("models", nargs="*", type=Path, help="files whose rooms are read and furnished")
    benchmark.add_argument("--rooms", type=int, help="how many rooms to generate (default: 300, or 0 with --data)")
    benchmark.add_argument("--data", type=Path, help="real rooms and buildings, laid out as docs/benchmarks.md says")
    parts = ("rooms", "alone", "buildings", "audit", "speed")
    benchmark.add_argument("--only", nargs="+", choices=parts, default=parts, help="which rows to measure on --data")
    benchmark.add_argument("--weights", type=Path)
    benchmark.set_defaults(run=_benchmark)

    retrieval = commands.add_parser("retrieval", help="measure the search for similar rooms; needs the benchmark extra")
    retrieval.add_argument("files", nargs="*", type=Path, help="real furnished rooms that were not trained on")
    retrieval.add_argument("--text-model", help="a text encoder to compare with, such as intfloat/e5-large-v2")
    retrieval.add_argument("--figure", type=Path, help="draw the vectors with UMAP, as a .png")
    retrieval.add_argument("--library-size", type=int, default=100_000, help="rooms to time a search on; 0 for none")
    retrieval.add_argument("--weights", type=Path)
    retrieval.set_defaults(run=_retrieval)

    levelling = commands.add_parser("levelling", help="measure the reading and levelling of simulated scans")
    levelling.add_argument("--scans", type=_count, default=100, help="(default: 100)")
    levelling.add_argument("--points", type=_count, nargs="*", default=[1_000_000, 20_000_000], help="sizes to time")
    levelling.set_defaults(run=_levelling)

    starter = commands.add_parser("starter", help="make a library of generated rooms")
    starter.add_argument("-o", "--output", type=Path, required=True)
    starter.add_argument("--rooms", type=int, default=1000)
    starter.add_argument("--weights", type=Path)
    starter.set_defaults(run=_starter)

    add_commands(commands.add_parser("scan", help="make and measure the scan model"))
    return top


def main(argv: Sequence[str] | None = None) -> int:
    args = parser().parse_args(argv)
    try:
        args.run(args)
    except RoomwrightError as error:
        print(f"roomwright-train: {error}", file=sys.stderr)
        return 1
    return 0


def _generate(args: argparse.Namespace) -> None:
    from .rooms.generate import generate

    generate(args.folder, range(args.first, args.first + args.shards), args.size, args.real_rooms)


def _fit(args: argparse.Namespace) -> None:
    from roomwright.sbm.model import Config

    from .loop.trainer import Schedule
    from .sbm.fit import fit

    schedule = Schedule(args.steps, args.batch, args.rate, minutes=args.minutes)
    config = Config(args.width, layers=args.layers)
    for step, loss, held_out in fit(
        args.folder, args.output, schedule, config, args.real_rooms, args.start, args.bfloat16
    ):
        heads = ", ".join(f"{name} {value:.3f}" for name, value in held_out.items())
        print(f"step {step}: loss {loss:.3f}; held out {sum(held_out.values()):.3f} ({heads})", flush=True)


def _finetune(args: argparse.Namespace) -> None:
    from roomwright.rooms.standards import following
    from roomwright.standards import read_standards

    from .finetuning.finetune import Tuning, finetune

    with following(read_standards(args.standards)):
        for line in finetune(args.projects, args.output, Tuning(args.minutes, args.trust, args.weights)):
            print(line, flush=True)


def _habits(args: argparse.Namespace) -> None:
    from .finetuning.agreement import habits_table
    from .finetuning.finetune import Tuning

    print(habits_table(args.model, args.storeys, args.rooms, Tuning(args.minutes, args.trust, args.weights)))


def _experiments(args: argparse.Namespace) -> None:
    from roomwright.sbm.model import Config

    from .experiments.table import Budget, experiment_table

    budget = Budget(args.steps, args.batch, args.rooms, Config(args.width, layers=args.layers))
    print(experiment_table(args.folder, args.output, budget, args.seeds, args.jobs))


def _benchmark(args: argparse.Namespace) -> None:
    from .benchmarks.layouts import layout_table, model_table
    from .benchmarks.targets import target_table

    if args.data:
        print(target_table(args.data, args.only, args.weights), flush=True)
    if count := 300 if args.rooms is None and not args.data else args.rooms:
        print(layout_table(count, args.weights), flush=True)
    if args.models:
        print(model_table(args.models, args.weights))


def _retrieval(args: argparse.Namespace) -> None:
    from .benchmarks.retrieval import query_time, retrieval_table

    if args.files:
        print(retrieval_table(args.files, args.weights, args.text_model, args.figure), flush=True)
    if args.library_size:
        print(query_time(args.library_size, args.weights))


def _levelling(args: argparse.Namespace) -> None:
    from .scans.levelling import pose_table, speed_table

    print(pose_table(args.scans), speed_table(args.points), sep="\n\n")


def _starter(args: argparse.Namespace) -> None:
    from .rooms.starter import write_starter

    write_starter(args.output, args.rooms, args.weights)
