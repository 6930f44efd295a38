"""`roomwright-train` on a full disk, killed, and given what it cannot use."""

import shutil
import signal
import subprocess
import sys

import pytest

from plans import box_room
from roomwright.networks import LAYOUT_WEIGHTS, SCAN_WEIGHTS
from roomwright.rooms.jsonl import room_record, write_records
from roomwright.rooms.room import Entity
from roomwright.sbm.weights import read_weights
from roomwright_training.cli import main
from test_faults import disk_full_at, names_in

TOY = ["--batch=4", "--width=16", "--layers=1"]
# The kernel ends this process in the middle of its first write past 1 kB.
KILLED_WHILE_WRITING = """
import resource, signal, sys
from roomwright_training.cli import main
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
main(sys.argv[1:])
"""


@pytest.fixture
def train(capsys):
    def train(*arguments):
        return main(list(map(str, arguments))), *capsys.readouterr()

    return train


def test_a_shard_that_was_cut_off_is_not_taken_for_a_whole_one(train, tmp_path):
    generate = ["generate", tmp_path, "--shards=1", "--size=3"]
    assert subprocess.run([sys.executable, "-Bc", KILLED_WHILE_WRITING, *generate]).returncode == -signal.SIGXFSZ
    with disk_full_at(1000):
        assert train(*generate)[2] == f"roomwright-train: cannot write {tmp_path / '00000.jsonl'}: File too large\n"
    assert not list(tmp_path.glob("*.jsonl"))
    assert train(*generate)[0] == 0
    assert names_in(tmp_path) == ["00000.jsonl"]
    assert len((tmp_path / "00000.jsonl").read_text().splitlines()) == 3


def test_fitting_goes_on_after_a_full_disk(train, shards, tmp_path):
    shutil.copytree(shards, rooms := tmp_path / "rooms", ignore=shutil.ignore_patterns("*.npz", "00002.*"))
    weights, checkpoint = tmp_path / "w.safetensors", tmp_path / "w.checkpoint"
    fit = ["fit", rooms, "-o", weights, *TOY]
    with disk_full_at(1000):
        assert ".npz: File too large" in train(*fit, "--steps=1")[2]
    assert train(*fit, "--steps=1")[0] == 0
    saved = checkpoint.read_bytes()
    with disk_full_at(len(saved) - 1):
        assert "w.checkpoint: File too large" in train(*fit, "--steps=3")[2]
    assert checkpoint.read_bytes() == saved and read_weights(weights)
    assert sorted(names_in(tmp_path)) == ["rooms", checkpoint.name, weights.name]
    assert train(*fit, "--steps=3")[1].startswith("step 2:")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("finetune empty -o w.safetensors", "there is no"),
        (f"finetune rooms -o w.safetensors --weights {SCAN_WEIGHTS.name}", "for scans, not for furnishing"),
        ("finetune rooms -o absent/w.safetensors", "its folder does not exist"),
        ("generate notes.txt --shards=1", "notes.txt"),
        ("generate new --shards=1 --real-rooms empty", "r2v.jsonl"),
        ("fit rooms -o w.safetensors", "use `finetune`"),
        ("fit rooms -o w.checkpoint", "uses that file for something else"),
        ("fit rooms -o w.safetensors --width 50", "multiple of 4"),
        ("retrieval rooms/a.jsonl", "two types"),
        ("starter -o empty", "it is a folder"),
        ("scan stock empty -o stock.npz", "no .sh3f"),
        ("scan simulate -o scan.txt", ".las or .laz"),
        ("scan simulate -o scan.laz --stock notes.txt", "not a file from"),
        ("scan fit -o w.safetensors --rooms rooms/a.jsonl", "no room of 9 to 75"),
        (f"scan fit -o w.safetensors --weights {LAYOUT_WEIGHTS.name}", "for furnishing, not for scans"),
    ],
)
def test_what_cannot_be_used_is_refused_in_one_line(command, cause, train, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("empty", "rooms"):
        (tmp_path / folder).mkdir()
    for shipped in (LAYOUT_WEIGHTS, SCAN_WEIGHTS):
        (tmp_path / shipped.name).symlink_to(shipped)
    (tmp_path / "notes.txt").write_text("notes")
    room = box_room("study", 2, 2, entities=(Entity("other", (1, 1), (1, 1, 1), 0),))
    for name in ("a.jsonl", "b.jsonl"):
        write_records([room_record(room)], tmp_path / "rooms" / name)
    code, _, said = train(*command.split())
    assert (code, said.count("\n")) == (1, 1) and cause in said
    assert not list(tmp_path.glob("w.*"))


def test_a_missing_extra_is_named(train, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "embreex", None)
    for name in ("sensors", "simulate"):
        monkeypatch.delitem(sys.modules, f"roomwright_training.scans.{name}", raising=False)
    assert "'.[simulate]'" in train("scan", "controls", "-o", tmp_path / "c.safetensors")[2]


def test_help_imports_nothing_heavy():
    code = "import sys; from roomwright_training.cli import parser; parser().format_help(); print(*sys.modules)"
    assert not {"numpy", "torch"} & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
