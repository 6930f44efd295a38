import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import islice

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from plans import any_room, box_room, faults, named
from roomwright.api import furnish_room
from roomwright.rooms.programmes import programme_for
from roomwright.rules.finish import finish
from roomwright.sbm.model import SBM, Config
from roomwright.sbm.tokens import COLUMNS, KINDS
from roomwright.sbm.vocabulary import Vocabulary
from roomwright_training.benchmarks.layouts import layout_table
from roomwright_training.cli import main
from roomwright_training.loop.trainer import Schedule, Trainer
from roomwright_training.rooms.designer import design
from roomwright_training.rooms.real_rooms import peoples_layouts, real_outlines
from roomwright_training.sbm import fit as fitting
from roomwright_training.sbm.augment import EDGE, turned
from roomwright_training.sbm.encoder_loss import encoder_losses
from roomwright_training.sbm.fit import fit
from roomwright_training.sbm.loss import losses
from roomwright_training.sbm.shards import read_shards

TOY, SCHEDULE = Config(width=48, layers=1), Schedule(steps=24, batch=16, rate=0.004, reports=3)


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
    assert [step for step, _, _ in (first, *rest)] == [8, 16, 24]
    assert sum(rest[-1][2].values()) < sum(first[2].values()) - 0.5
    room = box_room("living room", 6, 5)
    toy = furnish_room(room, weights=weights).room
    assert named(toy, "sofa")
    assert toy != furnish_room(room).room


def test_the_best_weights_are_kept_and_not_the_last(shards, tmp_path, monkeypatch):
    held_out, weights = iter([2.0, 1.0, 3.0]), tmp_path / "w.safetensors"
    monkeypatch.setattr(fitting, "mean_losses", lambda *_: {"all": next(held_out)})
    first, best, last = (weights.read_bytes() for _ in fit(shards, weights, replace(SCHEDULE, steps=3), TOY))
    assert first != best == last


def test_a_pickled_checkpoint_is_refused_and_left(shards, tmp_path, capsys):
    torch.save((1, [{}]), checkpoint := tmp_path / "w.checkpoint")
    assert main(["fit", str(shards), "-o", str(tmp_path / "w.safetensors")]) == 1
    assert "--start" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [checkpoint]


SHARED_STEPS = """
import sys, torch
from roomwright_training.loop.trainer import Schedule, Trainer, process_group
with process_group() as (rank, processes):
    torch.manual_seed(rank)
    model = torch.nn.Linear(48, 48)
    trainer = Trainer(model, lambda m, goal: {"far": (m.bias - goal).square().mean()}, Schedule(200, rate=0.1))
    list(trainer.run([(1.0, 3.0)[rank]] * 200))
    print(round(model.bias.mean().item(), 1))
"""


def torchrun(*arguments):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    return subprocess.run([*launcher, *map(str, arguments)], capture_output=True, text=True, check=True).stdout


def test_two_processes_learn_from_each_others_data(tmp_path):
    (script := tmp_path / "steps.py").write_text(SHARED_STEPS)
    assert torchrun(script).count("2.0") == 2


def test_two_processes_fit_one_model(shards, tmp_path):
    toy = ["--steps=2", "--batch=16", "--width=48", "--layers=1"]
    said = torchrun("-m", "roomwright_training", "fit", shards, "-o", weights := tmp_path / "w.safetensors", *toy)
    assert [line.split(":")[0] for line in said.splitlines()] == ["step 1", "step 2"]
    assert named(furnish_room(box_room("bedroom", 4, 4), weights=weights).room, "wardrobe")


def test_a_slow_run_ends_in_time_with_fewer_steps():
    trainer = Trainer(torch.nn.Linear(48, 48), lambda m, _: {"": m.bias.sum()}, Schedule(10**9, minutes=0.001))
    assert list(trainer.run(range(10**9)))
    assert trainer.progress >= 1


def test_a_step_stays_on_the_models_device_and_never_waits_for_it(shards):
    """The meta device holds no numbers, so it fails wherever a GPU would be asked for one."""
    model = SBM(Vocabulary.current(), TOY).to("meta")
    placing, comparing = (c.padded(np.arange(16)) for c in read_shards([shards / "00000.jsonl"], model.vocabulary))
    sum((losses(model, placing) | encoder_losses(model, comparing)).values()).backward()
    assert all(parameter.grad.is_meta for parameter in model.parameters())


def test_turning_a_room_keeps_each_piece_at_its_wall(shards):
    batch = read_shards([shards / "00000.jsonl"], Vocabulary.current()).placing.padded(np.arange(40))

    def gaps(batch):
        """From each piece to the middle of the wall that bears its edge's number, and how they face."""
        kind, edge, pose = batch.labels[..., 0], batch.labels[..., EDGE], batch.values[..., COLUMNS["pose"]]
        pairs = (kind == KINDS.index("entity"))[..., None] & (kind == KINDS.index("wall"))[:, None]
        room, piece, wall = (pairs & (edge[..., None] == edge[:, None])).nonzero().T
        apart, off = pose[room, piece] - pose[room, wall], batch.corners[room, piece].mean(1) - pose[room, piece, :2]
        return torch.stack([apart[:, :2].norm(dim=1), apart[:, 2:].norm(dim=1), off.norm(dim=1)])

    other = turned(batch, np.random.default_rng(0))
    assert not torch.equal(other.labels, batch.labels)
    assert not torch.equal(other.corners, batch.corners)
    assert torch.allclose(gaps(other), gaps(batch), atol=1e-4)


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
