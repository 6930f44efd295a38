import shutil
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plans import any_room, box_room, faults, named
from roomwright.api import furnish_room
from roomwright.rooms.programmes import programme_for
from roomwright.rules.finish import finish
from roomwright.sbm.model import Config
from roomwright_training.benchmark import layout_table
from roomwright_training.cli import main
from roomwright_training.designer import design
from roomwright_training.fit import fit
from roomwright_training.real_rooms import peoples_layouts, real_outlines
from roomwright_training.trainer import Schedule

TOY, SCHEDULE = Config(width=48, layers=1), Schedule(steps=45, batch=16, rate=0.004, reports=3)


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    assert main(["generate", str(folder), "--shards", "3", "--size", "20"]) == 0
    return folder


@given(st.integers(0, 10**6))
def test_the_designers_layouts_are_sound(seed):
    room = any_room(seed)
    draft = design(room, programme_for(room.room_type, room.area), np.random.default_rng(seed))
    assert faults(replace(room, entities=finish(draft.floor, frozenset()))) == []


def test_generating_resumes_with_the_same_rooms(shards, tmp_path):
    (tmp_path / "00000.jsonl").write_text("done before")
    main(["generate", str(tmp_path), "--shards", "2", "--size", "20"])
    assert (tmp_path / "00000.jsonl").read_text() == "done before"
    assert (tmp_path / "00001.jsonl").read_bytes() == (shards / "00001.jsonl").read_bytes()


def test_a_toy_model_learns_resumes_and_furnishes(shards, tmp_path):
    weights = tmp_path / "toy.safetensors"
    (first,) = islice(fit(shards, weights, SCHEDULE, TOY), 1)
    rest = list(fit(shards, weights, SCHEDULE, TOY))
    assert [step for step, _, _ in (first, *rest)] == [15, 30, 45]
    assert sum(rest[-1][2].values()) < sum(first[2].values()) - 0.5
    room = box_room("living room", 6, 5)
    toy = furnish_room(room, weights=weights).room
    assert named(toy, "sofa")
    assert toy != furnish_room(room).room


def test_fitting_needs_rooms(tmp_path, capsys):
    assert main(["fit", str(tmp_path), "-o", str(tmp_path / "w.safetensors")]) == 1
    assert "roomwright-train generate" in capsys.readouterr().err


def test_the_benchmark_compares_three_makers():
    rows = layout_table(3, None).splitlines()[2:]
    assert [row.split("|")[1].strip() for row in rows] == ["Model", "Designer", "Untrained network"]


def test_training_needs_none_of_the_evaluation_rooms(shared, tmp_path):
    shutil.copytree(shared / "rooms", folder := tmp_path / "rooms", ignore=shutil.ignore_patterns("sh3d*", "archi*"))
    assert len(peoples_layouts(folder)) > 3000
    assert len(real_outlines(folder)) > 3000
