import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
import torch

from plans import any_room, box_room
from roomwright import api
from roomwright.errors import InputError
from roomwright.files import ASSETS
from roomwright.library.store import open_library
from roomwright.networks import networks
from roomwright.rooms.jsonl import room_record, write_records
from roomwright.sbm.weights import read_weights, save_weights

QUERY = box_room("bedroom", 4, 3)


def project(path, *rooms):
    path.parent.mkdir(exist_ok=True)
    write_records(map(room_record, rooms or [QUERY]), path)
    return path


def search(library, **options):
    return api.similar_to(QUERY, library=library, scope="library", count=1000, **options)


def projects(library):
    return sorted(hit.project for hit in search(library))


@pytest.fixture
def library(tmp_path):
    return tmp_path / "firm.sqlite"


def test_a_folder_is_indexed_past_a_bad_file(run, library, tmp_path):
    project(tmp_path / "jobs" / "Åsa's flat.JSONL")
    (tmp_path / "jobs" / "cut.ifc").write_text("ISO-10303-21;")
    (tmp_path / "jobs" / "notes.txt").write_text("")
    code, said, error = run("index", tmp_path / "jobs", ASSETS / "example-house.ifc", "-o", library)
    assert (code, said) == (3, "Indexed 13 rooms from 2 files; 0 unchanged, 1 failed.\n")
    assert "cut.ifc" in error
    assert projects(library) == ["example-house"] * 12 + ["Åsa's flat"]


def test_only_what_changed_is_redone(library, tmp_path):
    a, b, c = (project(tmp_path / f"{name}.jsonl", replace(QUERY, id=name)) for name in "abc")
    api.index([a, b, c], library)
    project(a, QUERY, box_room("office", 3, 3))
    os.utime(b, (0, 0))
    c = c.rename(tmp_path / "moved.jsonl")
    (copy := tmp_path / "copy.jsonl").write_bytes(b.read_bytes())
    assert api.index([a, b, c, copy], library) == api.Indexed({a: 2}, [b, c, copy])
    assert projects(library) == ["a", "a", "b", "moved"]


def test_rooms_outlive_their_files(library, tmp_path):
    room = api.furnish_room(replace(QUERY, name="'; DROP TABLE rooms; --")).room
    api.index([a := project(tmp_path / "a.jsonl", room)], library)
    a.write_text("spoilt")
    assert list(api.index([a], library).failed) == [a]
    a.unlink()
    (hit,) = search(library)
    assert (hit.room.name, len(hit.room.entities)) == (room.name, len(room.entities))


def test_a_project_can_be_forgotten(run, library, tmp_path):
    api.index([project(tmp_path / f"{name}.jsonl", replace(QUERY, id=name)) for name in "ab"], library)
    assert 'no project "c"' in run("forget", "a", "c", "--library", library)[2]
    assert projects(library) == ["a", "b"]
    run("forget", "a", "--library", library)
    assert projects(library) == ["b"]


def test_a_model_does_not_find_its_own_indexed_rooms(library, tmp_path):
    api.index([a := project(tmp_path / "a.jsonl")], library)
    assert api.similar(a, "bedroom", library=library) == []


def test_new_weights_embed_the_rooms_anew(library, tmp_path):
    model = read_weights(ASSETS / "sbm.safetensors").model
    model.summary.traits[-1].weight.copy_(torch.randn(model.summary.traits[-1].weight.shape))
    save_weights(model, other := tmp_path / "other.safetensors")
    api.index([a := project(tmp_path / "a.jsonl")], library)
    before = library.read_bytes()
    assert search(library, weights=other)[0].similarity == pytest.approx(1, abs=1e-4)
    assert library.read_bytes() == before
    api.index([a], library, weights=other)
    with open_library(library) as store:
        assert (store.stale(networks(other).embedder.identity), len(store.rows())) == ([], 1)


def test_a_run_killed_in_mid_write_leaves_a_sound_library(library, tmp_path):
    api.index([a := project(tmp_path / "a.jsonl")], library)
    script = """
import os, sys, numpy
from pathlib import Path
from roomwright.library import store
from roomwright.rooms.room import Room
calls = iter(range(9000, -1, -1))
store.is_furnished = lambda room: next(calls) or os._exit(9)
with store.open_library(Path(sys.argv[1])) as library:
    library.put(store.Source(sys.argv[2], "a"), [Room("", ())] * 9999, numpy.ones((9999, 123)), "")
"""
    assert subprocess.run([sys.executable, "-c", script, library, a.resolve()]).returncode == 9
    assert library.with_name(f"{library.name}-journal").exists()
    assert projects(library) == ["a"]


def test_two_runs_at_once_index_each_room_once(library, tmp_path):
    for n in range(12):
        project(tmp_path / "jobs" / f"{n}.jsonl", *map(any_room, range(5 * n, 5 * n + 5)))
    command = [sys.executable, "-m", "roomwright", "index", tmp_path / "jobs", "-o", library]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert projects(library) == sorted([str(n) for n in range(12)] * 5)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        (None, "not a Roomwright"),
        ("PRAGMA application_id = 7", "not a Roomwright"),
        ("PRAGMA user_version = 2", "newer"),
    ],
)
def test_a_file_that_is_no_library_of_ours_is_left_alone(library, tmp_path, statement, message):
    api.index([a := project(tmp_path / "a.jsonl")], library)
    if statement:
        with closing(sqlite3.connect(library)) as connection:
            connection.execute(statement)
    else:
        library.write_text("Dear client,\n" * 100)
    before = library.read_bytes()
    for use in (lambda: api.index([a], library), lambda: search(library), lambda: api.forget(["a"], library)):
        with pytest.raises(InputError, match=message):
            use()
    assert library.read_bytes() == before


def test_a_search_makes_no_library(library):
    with pytest.raises(InputError, match="does not exist"):
        search(library)
    assert not library.exists()
