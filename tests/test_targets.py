"""The benchmark on real rooms, and its measures of what an architect expects."""

import math
from dataclasses import replace

import pytest

from plans import box_room
from roomwright.errors import InputError
from roomwright.rooms.room import Entity
from roomwright_training.benchmarks.expectations import expectations
from roomwright_training.benchmarks.targets import target_table
from roomwright_training.scale.tower import write_tower


def piece(category, center, size, quarters):
    return Entity(category, center, (*size, 0.8), quarters * math.pi / 2, ours=True)


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        ([piece("sofa", (0.5, 2), (2, 1), 0), piece("tv", (3.9, 2), (1, 0.2), 2)], [True]),
        ([piece("sofa", (0.5, 2), (2, 1), 0), piece("tv", (2, 0.1), (1, 0.2), 1)], [False]),
        ([piece("single bed", (1, 2), (1, 2), 0), piece("single bed", (2, 3), (1, 2), 3)], [True, False]),
        ([piece("desk", (0.4, 3), (1.6, 0.8), 0), piece("desk", (2, 3.6), (1.6, 0.8), 3)], [True, False]),
        ([piece("toilet", (0.3, 2), (0.4, 0.6), 0), piece("washbasin", (0.2, 3), (0.6, 0.4), 0)], [True]),
        ([piece("toilet", (0.3, 2), (0.4, 0.6), 0), piece("washbasin", (3.8, 2), (0.6, 0.4), 2)], [False]),
    ],
)
def test_an_expectation_is_met_or_not(pieces, expected):
    found = expectations([replace(box_room("studio", 4, 4), entities=tuple(pieces))])
    assert [met for met in found.values() if met] == [expected]


def test_a_folder_without_the_scorer_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"score_rooms\.py"):
        target_table(tmp_path, ["rooms"], None)


def test_the_table_has_a_row_for_each_target_of_quality(shared, tmp_path):
    (tmp_path / "tools").symlink_to(shared / "tools")
    for folder in ("rooms", "ifc"):
        (tmp_path / folder).mkdir()
    for name in ("sh3d.jsonl", "archilyse.jsonl"):
        bedroom = (shared / "rooms" / "sh3d.jsonl").read_text().splitlines()[0]
        (tmp_path / "rooms" / name).write_text(bedroom)
    write_tower(tmp_path / "ifc" / "house.ifc", 2)
    table = target_table(tmp_path, ["rooms", "alone", "buildings"], None)
    measures = ("usable Nav", "Pieces a room", "main piece agrees", "network alone", "Essentials")
    assert [table.count(measure) for measure in measures] == [3, 2, 2, 2, 1]
    assert "nan" not in table
