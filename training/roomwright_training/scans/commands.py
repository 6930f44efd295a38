"""The `scan` commands, and `levelling`."""

from typing import TYPE_CHECKING

from roomwright.errors import InputError
from roomwright.files import check_outputs, replacing

from ..options import Args, Command, Commands, Lines, count, positive, whole

if TYPE_CHECKING:
    from .fit import Budget
    from .simulate import Simulator

WIDTHS = (48, 96, 144, 160, 160)


def add_commands(top: Commands) -> None:
    summary = "train and measure the scan model; needs the simulate extra"
    scan = top.add_parser("scan", help=summary, description=summary)
    commands = scan.add_subparsers(required=True, metavar="COMMAND")

    stock = Command(commands, "stock", _stock, "gather furniture meshes from Sweet Home 3D's libraries")
    stock.path("folder", "with .sh3f files", "FOLDER")
    stock.output("the .npz file to write")

    fit = Command(commands, "fit", _fit, "train on scans that are simulated meanwhile; resumes")
    fit.output("the .safetensors file to write; a .checkpoint lies beside it until the run ends")
    fit.weights("go on from these, at their widths")
    fit.add("--widths", type=count, nargs=5, default=WIDTHS, metavar="N", help=f"of each level (default: {WIDTHS})")

    controls = Command(commands, "controls", _controls, "train the paper's controls side by side")
    controls.output("the .safetensors file to write, for `scan benchmark --controls`")
    controls.weights()

    simulate = Command(commands, "simulate", _simulate, "write one simulated scan, with its truth beside it as .txt")
    simulate.output("the .las or .laz file to write")
    simulate.add("--sensor", choices=("phone", "laser", "headset", "closed mesh"), help="(default: by chance)")
    simulate.number("--count", 3, "the most rooms")

    benchmark = Command(commands, "benchmark", _benchmark, "measure on real and simulated scans")
    benchmark.path("--checker", "the folder with score_scan.py", "FOLDER", required=True)
    benchmark.path("--real", "real scans with their truths and manifest.json", "FOLDER")
    benchmark.path("--sheet", "draw the results over the real scans, as a .png")
    benchmark.number("--simulated", 60, "scans to simulate", whole)
    benchmark.path("--controls", "the file from `scan controls`")
    benchmark.add("--speed", action="store_true", help="also time a storey and a building, with the shipped weights")
    benchmark.weights()

    for each in (fit, controls):
        each.number("--minutes", 10, "to train for", positive)
        each.number("--batch", 16, "scans a step and process")
        each.number("--jobs", 1, "processes that simulate")
        each.number("--rate", 0.004, "the learning rate at its height", positive)
        each.number("--widest", 10, "metres that scans are cut to", positive)
    for each in (fit, controls, simulate):
        each.number("--seed", 0, "of the scans", whole)
    for each in (fit, controls, simulate, benchmark):
        each.path("--rooms", "files from `generate`, which save time", nargs="+", default=[])
        each.path("--stock", "the file from `scan stock`; without it, all shapes are drawn")

    levelling = Command(top, "levelling", _levelling, "measure the levelling of scans; needs the simulate extra")
    levelling.number("--scans", 100, "to simulate")


def _simulator(args: Args) -> "Simulator":
    from .simulate import Simulator

    return Simulator.of(args.rooms, args.stock, getattr(args, "widest", Simulator.widest))


def _budget(args: Args) -> "Budget":
    from .fit import Budget

    return Budget(args.minutes, args.batch, args.jobs, args.rate, args.seed)


def _stock(args: Args) -> Lines:
    from .stock import gather

    gather(args.folder, args.output)
    yield f"Wrote {args.output}"


def _fit(args: Args) -> Lines:
    from roomwright.scan.network import Config

    from .fit import fit

    return fit(_simulator(args), args.output, _budget(args), Config(tuple(args.widths)), args.weights)


def _controls(args: Args) -> Lines:
    from roomwright.networks import scan_model

    from .controls import fit_controls

    check_outputs([args.output], [args.weights, args.stock, *args.rooms])
    return fit_controls(_simulator(args), scan_model(args.weights), args.output, _budget(args))


def _simulate(args: Args) -> Lines:
    from roomwright.scan.script import script_of

    from .clouds import write_cloud

    if args.output.suffix.lower() not in (".las", ".laz"):
        raise InputError(f"the scan's name must end in .las or .laz, unlike {args.output}")
    check_outputs([args.output, truth := args.output.with_suffix(".txt")], [])
    scan = _simulator(args).scan(args.seed, args.sensor, args.count, whole=True)
    write_cloud(scan.points, args.output)
    with replacing(truth) as scratch:
        scratch.write_text(script_of(scan.scene), encoding="utf-8")
    yield f"Wrote {args.output} and {truth}"


def _benchmark(args: Args) -> Lines:
    from roomwright.networks import scan_model

    from . import benchmark
    from .controls import controlled
    from .scoring import Checker

    checker, simulator = Checker(args.checker), _simulator(args)
    controls = controlled(scan_model(args.weights), args.controls) if args.controls else None
    if args.real:
        yield benchmark.real_tables(args.real, checker, args.weights, args.sheet) + "\n"
    if scans := [simulator.scan(seed) for seed in range(args.simulated)]:
        yield benchmark.simulated_table(scans, checker, args.weights) + "\n"
        if controls:
            yield benchmark.controls_table(scans, checker, controls) + "\n"
    if args.speed:
        yield benchmark.speed_table()


def _levelling(args: Args) -> Lines:
    from .levelling import pose_table

    yield pose_table(args.scans)
