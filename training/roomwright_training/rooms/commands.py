"""`generate`, `sheet` and `starter`."""

from itertools import islice

from roomwright.files import check_outputs

from ..options import Args, Command, Commands, Lines, whole

REAL_ROOMS = "real rooms to use as well, in the files that docs/model-card.md lists"


def add_commands(commands: Commands) -> None:
    generate = Command(commands, "generate", _generate, "make furnished rooms to train on; resumes")
    generate.path("folder", "where to write them", "FOLDER")
    generate.number("--shards", 50, "how many files")
    generate.number("--first", 0, "the first file's number, to share the work among machines", whole)
    generate.number("--size", 1000, "rooms a file")
    generate.path("--real-rooms", REAL_ROOMS, "FOLDER")

    sheet = Command(commands, "sheet", _sheet, "draw generated rooms, to judge them; needs the benchmark extra")
    sheet.path("shard", "a file from `generate`")
    sheet.output("the .png file to write")
    sheet.number("--rooms", 24, "how many")

    starter = Command(commands, "starter", _starter, "make a library of generated rooms")
    starter.output("the .sqlite file to write")
    starter.number("--rooms", 1000, "how many")
    starter.weights()


def _generate(args: Args) -> Lines:
    from .generate import generate

    made = generate(args.folder, range(args.first, args.first + args.shards), args.size, args.real_rooms)
    yield f"Wrote {made} files to {args.folder}; {args.shards - made} were there already"


def _sheet(args: Args) -> Lines:
    from roomwright.rooms.jsonl import read_records

    from ..pictures.contact_sheet import contact_sheet
    from .designer import finished

    check_outputs([args.output], [args.shard])
    rooms = (finished(room) for _, room in read_records(args.shard) if not room.problem)
    contact_sheet(list(islice(rooms, args.rooms)), args.output)
    yield f"Wrote {args.output}"


def _starter(args: Args) -> Lines:
    from .starter import write_starter

    write_starter(args.output, args.rooms, args.weights)
    yield f"Wrote {args.output}"
