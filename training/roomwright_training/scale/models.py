"""Buildings of 100 and of 1,000 rooms, no two alike."""

from collections.abc import Iterator
from pathlib import Path

from roomwright.files import ASSETS

from .measure import Row, call, command
from .tower import write_tower

ROOMS = 100, 1000
WARM = f"api.furnish_room(api.rooms({str(ASSETS / 'example-house.ifc')!r})[0][0]); import os"


def rows(folder: Path) -> Iterator[Row]:
    for rooms in ROOMS:
        size, bare = f"{rooms:,} rooms", write_tower(folder / f"tower-{rooms}.ifc", rooms, seed=rooms)
        furnished, spare = folder / f"furnished-{rooms}.ifc", folder / "spare.ifc"
        yield command("list rooms", size, "rooms", bare)
        yield command("furnish", size, "furnish", bare, "-o", furnished)
        yield call("furnish", size, f"api.furnish({str(bare)!r}, {str(spare)!r}, jobs=os.cpu_count())", WARM)
        yield command("check, with a report", size, "check", furnished, "--report", folder / "report.html")
        yield command("similar, in the model", size, "similar", furnished, "--room", "0.01", "--in", "model")
        yield command(
            "reuse one layout", size, "reuse", furnished, "-o", spare, "--from", "0.01", "--similar", 90, "--replace"
        )
