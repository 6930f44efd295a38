"""The `roomwright-train scan` commands. Nothing heavy is imported until one runs."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any


def add_commands(top: argparse.ArgumentParser) -> None:
    command = top.add_subparsers(required=True, metavar="COMMAND").add_parser
    stock = command("stock", help="gather furniture meshes from Sweet Home 3D's libraries")
    fit = command("fit", help="train on scans that are simulated meanwhile; resumes")
    controls = command("controls", help="train the paper's controls side by side")
    simulate = command("simulate", help="write one simulated scan, with its truth beside it as .txt")
    benchmark = command("benchmark", help="measure on real and simulated scans")
    for each, run in (
        (stock, _stock),
        (fit, _fit),
        (controls, _controls),
        (simulate, _simulate),
        (benchmark, _benchmark),
    ):
        each.set_defaults(run=run)
        if each is not benchmark:
            each.add_argument("-o", "--output", type=Path, required=True)
        if each is not stock:
            each.add_argument(
                "--rooms", type=Path, nargs="+", default=[], help="files from `generate`, which save time"
            )
            each.add_argument("--stock", type=Path, help="the file from `stock`; without it, all shapes are drawn")
    for each in (fit, controls):
        each.add_argument("--widest", type=float, default=10, help="metres that scans are cut to (default: 10)")
    stock.add_argument("folder", type=Path, help="with .sh3f files")
    for each in (fit, controls):
        each.add_argument("--minutes", type=float, default=10)
        each.add_argument("--batch", type=int, default=16, help="scans a step (default: 16)")
        each.add_argument("--jobs", type=int, default=1, help="processes that simulate (default: 1)")
        each.add_argument("--rate", type=float, default=4e-3)
    for each in (fit, controls, simulate):
        each.add_argument("--seed", type=int, default=0)
    for each in (fit, controls, benchmark):
        each.add_argument(
            "--weights", type=Path, help="to go on from" if each is fit else "instead of the shipped ones"
        )
    fit.add_argument("--widths", type=int, nargs=5, default=(48, 96, 144, 160, 160), help="the channels of each level")
    simulate.add_argument("--sensor", choices=("phone", "laser", "headset", "closed mesh"))
    simulate.add_argument("--count", type=int, default=3, help="the most rooms (default: 3)")
    add = benchmark.add_argument
    add("--checker", type=Path, required=True, help="the folder with score_scan.py")
    add("--real", type=Path, help="a folder of real scans with their truths and manifest.json")
    add("--sheet", type=Path, help="draw the results over the real scans, as a .png")
    add("--simulated", type=int, default=60, help="how many scans to simulate (default: 60)")
    add("--controls", type=Path, help="the file from `controls`")
    add("--speed", action="store_true", help="also time one and twenty million points")


def _simulator(args: argparse.Namespace) -> Any:
    from .simulate import Simulator

    return partial(Simulator.of, args.rooms, args.stock, getattr(args, "widest", 10))


def _budget(args: argparse.Namespace) -> Any:
    from .fit import Budget

    return Budget(60 * args.minutes, args.batch, args.jobs, args.rate, args.seed)


def _model(args: argparse.Namespace) -> Any:
    from roomwright.networks import scan_model

    return scan_model(args.weights)


def _stock(args: argparse.Namespace) -> None:
    from .stock import gather

    gather(args.folder, args.output)


def _fit(args: argparse.Namespace) -> None:
    from roomwright.scan.network import Config

    from .fit import fit

    for line in fit(_simulator(args), args.output, _budget(args), Config(tuple(args.widths)), args.weights):
        print(line, flush=True)


def _controls(args: argparse.Namespace) -> None:
    from .controls import fit_controls

    for line in fit_controls(_simulator(args), _model(args), args.output, _budget(args)):
        print(line, flush=True)


def _simulate(args: argparse.Namespace) -> None:
    from roomwright.scan.script import script_of

    from .benchmark import write_cloud

    scan = _simulator(args)().scan(args.seed, args.sensor, args.count, whole=True)
    write_cloud(scan.points, args.output)
    args.output.with_suffix(".txt").write_text(script_of(scan.scene), encoding="utf-8")


def _benchmark(args: argparse.Namespace) -> None:
    from . import benchmark
    from .controls import controlled
    from .scoring import Checker

    checker, simulator = Checker(args.checker), _simulator(args)()
    if args.real:
        print(benchmark.real_tables(args.real, checker, args.weights, args.sheet), end="\n\n", flush=True)
    if scans := [simulator.scan(seed) for seed in range(args.simulated)]:
        print(benchmark.simulated_table(scans, checker, args.weights), end="\n\n", flush=True)
        if args.controls:
            print(benchmark.controls_table(scans, checker, controlled(_model(args), args.controls)), end="\n\n")
    if args.speed:
        print(benchmark.speed_table(simulator, args.weights))
