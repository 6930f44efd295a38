import re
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
from roomwright.rooms.jsonl import room_record, write_records
from roomwright.rooms.programmes import programme_for
from roomwright.rooms.room import Entity
from roomwright.rules.finish import finish
from roomwright.sbm.model import SBM, Config
from roomwright.sbm.tokens import COLUMNS, KINDS
from roomwright.sbm.vocabulary import Vocabulary
from roomwright.sbm.weights import read_weights
from roomwright_training.benchmarks.layouts import layout_table
from roomwright_training.cli import main
from roomwright_training.loop.trainer import Schedule, Trainer
from roomwright_training.rooms.designer import design
from roomwright_training.rooms.real_rooms import EMPTY, FURNISHED, peoples_layouts, real_outlines
from roomwright_training.sbm import fit as fitting
from roomwright_training.sbm.augment import EDGE, turned
from roomwright_training.sbm.encoder_loss import encoder_losses
from roomwright_training.sbm.examples import peoples_examples
from roomwright_training.sbm.fit import fit
from roomwright_training.sbm.loss import losses
from roomwright_training.sbm.shards import read_shards

TOY, SCHEDULE = Config(width=48, layers=1), Schedule(steps=18, batch=8, rate=0.004, reports=3)


@given(st.integers(0, 10**6))
def test_the_designers_layouts_are_sound(seed):
    room = any_room(seed)
    draft = design(room, programme_for(room.room_type, room.area), np.random.default_rng(seed))
    assert faults(replace(room, entities=finish(draft.floor, frozenset()))) == []


def test_generating_resumes_with_the_same_rooms(shards, tmp_path):
    (tmp_path / "00000.jsonl").write_text("done before")
    main(["generate", str(tmp_path), "--shards", "3", "--size", "2"])
    assert (tmp_path / "00000.jsonl").read_text() == "done before"
    for name in ("00001.jsonl", "00002.jsonl"):
        assert (tmp_path / name).read_text().splitlines() == (shards / name).read_text().splitlines()[:2]


def test_a_toy_model_learns_resumes_and_furnishes(shards, tmp_path):
    weights = tmp_path / "toy.safetensors"
    lines = [next(fit(shards, weights, SCHEDULE, TOY)), *fit(shards, weights, SCHEDULE, TOY)]
    steps, held_out = np.array(re.findall(r"step (\d+):.*held out ([\d.]+)", "\n".join(lines)), float).T
    assert steps.tolist() == [6, 12, 18]
    assert held_out[-1] < held_out[0] - 0.5
    assert "has had 18 steps already" in next(fit(shards, weights, SCHEDULE, TOY))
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
    assert "--weights" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [checkpoint]


TWO_PROCESSES = """
import sys, torch
from roomwright_training.cli import main
from roomwright_training.loop.processes import process_group
from roomwright_training.loop.trainer import Schedule, Trainer
with process_group() as (rank, processes):
    torch.manual_seed(rank)
    model = torch.nn.Linear(4, 4)
    trainer = Trainer(model, lambda m, goal: {"far": (m.bias - goal).square().mean()}, Schedule(100, rate=0.15))
    list(trainer.run([(1.5, 2.5)[rank]] * 100))
    print(f"bias {model.bias.mean().item():.1f}", flush=True)
    sys.exit(main(sys.argv[1:]))
"""


def test_two_processes_learn_from_each_others_data_and_fit_one_model(shards, tmp_path):
    (script := tmp_path / "steps.py").write_text(TWO_PROCESSES)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2", script]
    toy = ["--steps=2", "--batch=8", "--width=48", "--layers=1", "-o", weights := tmp_path / "w.safetensors"]
    said = subprocess.run([*torchrun, "fit", shards, *toy], capture_output=True, text=True, check=True).stdout
    assert said.count("bias 2.0") == 2
    assert re.findall(r"step (\d+)", said) == ["1", "2"]
    assert read_weights(weights).model.config == TOY


def test_a_batch_whose_loss_is_no_number_changes_nothing():
    model = torch.nn.Linear(48, 48)
    before = model.weight.clone()
    list(Trainer(model, lambda m, x: {"": m(x).sum()}, Schedule(1)).run([torch.full((48,), torch.nan)]))
    assert torch.equal(model.weight, before)


def test_a_slow_run_ends_in_time_with_fewer_steps():
    trainer = Trainer(torch.nn.Linear(48, 48), lambda m, _: {"": m.bias.sum()}, Schedule(10**9, minutes=0.001))
    assert list(trainer.run(range(10**9)))
    assert trainer.progress >= 1


def test_the_losses_stay_on_the_models_device_and_never_wait_for_it(shards):
    """The meta device holds no numbers, so it fails wherever a GPU would be asked for one."""
    model = SBM(Vocabulary.current(), TOY).to("meta")
    placing, comparing = (c.padded(np.arange(8)) for c in read_shards([shards / "00000.jsonl"], model.vocabulary))
    sum((losses(model, placing) | encoder_losses(model, comparing)).values()).backward()
    assert all(parameter.grad.is_meta for parameter in model.parameters())


def test_turning_a_room_keeps_each_piece_at_its_wall(shards):
    batch = read_shards([shards / "00000.jsonl"], Vocabulary.current()).placing.padded(np.arange(24))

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
    rows = layout_table(1, None).splitlines()[2:]
    assert [row.split("|")[1].strip() for row in rows] == ["Model", "Designer", "Untrained network"]


def test_training_opens_none_of_the_evaluation_rooms(tmp_path):
    room = box_room("bedroom", 4, 4, entities=(Entity("wardrobe", (2, 0.3), (1.2, 0.6, 2.1), 0),))
    (tmp_path / "shells").mkdir()
    for name in ("ithor", "robocasa", "r2v", "shells/r2v"):
        write_records([room_record(room)], tmp_path / f"{name}.jsonl")
    for name in ("sh3d", "archilyse", "shells/archilyse"):
        (tmp_path / f"{name}.jsonl").write_text("reading this would fail")
    assert [len(room.entities) for room in peoples_layouts(tmp_path)] == [1, 1, 1]
    assert [room.entities for room in real_outlines(tmp_path)] == [(), ()]


def test_the_real_rooms_can_be_trained_on(shared, tmp_path):
    (tmp_path / "shells").mkdir()
    for name in (*FURNISHED, *EMPTY):
        with (shared / "rooms" / name).open() as file:
            (tmp_path / name).write_text("".join(islice(file, 20)))
    assert len(real_outlines(tmp_path)) > 20
    assert sum(bool(list(peoples_examples(room, Vocabulary.current()))) for room in peoples_layouts(tmp_path)) > 40
