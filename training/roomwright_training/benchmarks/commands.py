"""`benchmark` and `retrieval`."""

from ..options import Args, Command, Commands, Lines, whole

PARTS = ("rooms", "alone", "buildings", "audit", "speed")
ROOMS = 300


def add_commands(commands: Commands) -> None:
    benchmark = Command(commands, "benchmark", _benchmark, "measure layouts and speed on generated rooms and on models")
    benchmark.path("models", "a file to time from a cold start", "MODEL", nargs="*")
    benchmark.add("--rooms", type=whole, metavar="N", help=f"rooms to generate (default: {ROOMS}, or 0 with --data)")
    benchmark.path("--data", "real rooms and buildings, laid out as docs/benchmarks.md says", "FOLDER")
    benchmark.add("--only", nargs="+", choices=PARTS, default=PARTS, help="which rows to measure on --data")
    benchmark.weights()

    retrieval = Command(commands, "retrieval", _retrieval, "measure the search for similar rooms")
    retrieval.path("files", "real furnished rooms that were not trained on; needs the benchmark extra", nargs="*")
    retrieval.add("--text-model", metavar="NAME", help="a text encoder to compare with, such as intfloat/e5-large-v2")
    retrieval.path("--figure", "draw the vectors with UMAP, as a .png")
    retrieval.number("--library-size", 100_000, "rooms to time a search on, or 0", whole)
    retrieval.weights()


def _benchmark(args: Args) -> Lines:
    from .layouts import layout_table, model_table
    from .targets import target_table

    if args.data:
        yield target_table(args.data, args.only, args.weights)
    if rooms := ROOMS if args.rooms is None and not args.data else args.rooms:
        yield layout_table(rooms, args.weights)
    if args.models:
        yield model_table(args.models, args.weights)


def _retrieval(args: Args) -> Lines:
    if args.files:
        from .retrieval import retrieval_table

        yield retrieval_table(args.files, args.weights, args.text_model, args.figure)
    if args.library_size:
        from .search_time import search_time

        yield search_time(args.library_size, args.weights)
