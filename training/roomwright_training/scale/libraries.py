"""Folders of 50 and of 500 projects of ten rooms, and the libraries made of them."""

from collections.abc import Iterator
from pathlib import Path

from roomwright.files import ASSETS

from .measure import Row, call, command
from .tower import write_tower

PROJECTS, ROOMS = (50, 500), 10
PLANS = 25  # a folder repeats so many buildings, each time with other bytes, as generating them is slow
HOUSE = ASSETS / "example-house.ifc"


def rows(folder: Path) -> Iterator[Row]:
    plans = [write_tower(folder / "plan.ifc", ROOMS, seed).read_text() for seed in range(PLANS)]
    for count in PROJECTS:
        size, library = f"{count} projects", folder / f"library-{count}.sqlite"
        projects = _written(plans, count, folder)
        yield command("index", size, "index", projects, "-o", library)
        yield command("index again", size, "index", projects, "-o", library)
        yield command("similar, in a library", size, "similar", HOUSE, "--room", "Study", "--library", library)
        search = f"api.similar_to(rooms.pop(), library={str(library)!r})"
        yield call("similar, in a library", size, search, before=f"rooms, _ = api.rooms({str(HOUSE)!r}); {search}")
    for count in (PROJECTS[0] // 10, PROJECTS[0]):
        batch = "furnish", _written(plans, count, folder), "-o", folder / f"furnished-{count}"
        yield command("furnish a folder", f"{count} projects", *batch)
        yield command("resume that folder", f"{count} projects", *batch)


def _written(plans: list[str], count: int, folder: Path) -> Path:
    (projects := folder / f"projects-{count}").mkdir(exist_ok=True)
    for number in range(count):
        (projects / f"{number}.ifc").write_text(plans[number % len(plans)].replace("'Plot'", f"'Plot {number}'"))
    return projects
