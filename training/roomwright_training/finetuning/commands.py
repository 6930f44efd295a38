"""`finetune` and `habits`."""

from ..options import Args, Command, Commands, Lines, positive


def add_commands(commands: Commands) -> None:
    finetune = Command(commands, "finetune", _finetune, "learn a firm's habits from its furnished projects")
    finetune.path("projects", "furnished .ifc, .ifczip or .jsonl files, or folders of them", "PROJECT", nargs="+")
    finetune.output("the .safetensors file to write, for `roomwright furnish --weights`")
    finetune.add("--standards", action="append", default=[], metavar="FILE", help="or a preset, as for furnishing")

    habits = Command(commands, "habits", _habits, "measure fine-tuning on storeys of a model that are held out")
    habits.path("model", "a furnished model", "MODEL")
    habits.add("storeys", nargs="+", metavar="STOREY", help="the name of one to hold out")
    habits.number("--rooms", 60, "generated rooms to check as well")

    for each in (finetune, habits):
        each.number("--minutes", 8, "end after about so long", positive)
        each.number("--trust", 2, "how far habits outvote the rules' taste", positive)
        each.weights("start from these instead of the shipped ones")


def _finetune(args: Args) -> Lines:
    from roomwright.rooms.standards import following
    from roomwright.standards import read_standards

    from .finetune import Tuning, finetune

    with following(read_standards(args.standards)):
        yield from finetune(args.projects, args.output, Tuning(args.minutes, args.trust, args.weights))


def _habits(args: Args) -> Lines:
    from .agreement import habits_table
    from .finetune import Tuning

    yield habits_table(args.model, args.storeys, args.rooms, Tuning(args.minutes, args.trust, args.weights))
