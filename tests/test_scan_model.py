"""The scan model's parts, and its training at toy size."""

import math
from contextlib import closing, nullcontext
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.torch
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from roomwright.errors import OutputError
from roomwright.scan.boxes import boxes_of, fields_of
from roomwright.scan.decode import write
from roomwright.scan.fitting.alike import with_series
from roomwright.scan.fitting.lines import Evidence
from roomwright.scan.fitting.openings import fitted_openings
from roomwright.scan.fitting.pieces import confirmed
from roomwright.scan.fitting.sense import immured, turned_from, untangled
from roomwright.scan.fitting.walls import fitted_walls
from roomwright.scan.nearby import Nearby
from roomwright.scan.network import Config, ScanModel, load_weights
from roomwright.scan.scene import Element, Level, Scene, with_clicked
from roomwright.scan.script import scene_of, script_of
from roomwright.scan.shift import SemanticShift
from roomwright.scan.sparse import convolve
from roomwright.scan.vocabulary import Surface
from roomwright.scan.voxels import Voxels
from roomwright_training.loop.trainer import Schedule
from roomwright_training.scans import controls
from roomwright_training.scans import fit as fitting
from roomwright_training.scans.batches import batch_of, held
from roomwright_training.scans.fit import Budget, ScanTrainer, fit, objective
from roomwright_training.scans.samples import sample_of
from roomwright_training.scans.simulate import SENSORS, Simulator
from test_faults import disk_full_at

TOY = Config((8, 12, 12, 12, 12))
SEEDS = st.integers(0, 10**6)


def scattered(count=400, seed=0):
    return Voxels.of(torch.rand(count, 3, generator=torch.Generator().manual_seed(seed)) * 0.8)


def wall(a, b):
    return Element.between("wall", np.array(a, float), np.array(b, float), 0, 2.5)


@pytest.fixture(scope="module")
def simulator(shards):
    return Simulator.of(sorted(shards.glob("*.jsonl")), None, 3.0)


def test_the_sparse_convolution_is_the_dense_one_where_there_are_voxels():
    grid = scattered().grids[0]
    x, weight = torch.randn(len(grid), 2, requires_grad=True), torch.randn(54, 3, requires_grad=True)
    at = tuple((grid.centres / 0.1).long().T)
    dense = torch.zeros(8, 8, 8, 2).index_put(at, x).permute(3, 0, 1, 2)
    expected = F.conv3d(dense, weight.view(3, 3, 3, 2, 3).permute(4, 3, 0, 1, 2), padding=1).permute(1, 2, 3, 0)[at]
    results = [(y, *torch.autograd.grad(y.square().sum(), (x, weight))) for y in (convolve(x, weight, grid), expected)]
    torch.testing.assert_close(*results, rtol=1e-3, atol=1e-2)


@given(SEEDS)
def test_boxes_survive_their_coding(seed):
    rng = np.random.default_rng(seed)
    box, at = torch.tensor([*rng.normal(0, 5, 3), *rng.uniform(0.1, 6, 3), rng.uniform(-9, 9)]), torch.ones(3)
    back = boxes_of(fields_of(box, at), at)
    assert torch.allclose(back[:6], box[:6]) and math.isclose((back[6] - box[6]).cos(), 1)


def test_each_colour_shifts_only_its_own_channels_and_never_the_routing():
    voxels, shift = scattered(), SemanticShift(12).eval()
    tokens = torch.randn(len(voxels.grids[1]), 12)
    black, green = (shift(tokens, torch.tensor([0.0, g, 0]).expand(len(tokens), 3), voxels, 1) for g in (0, 1))
    assert ((black[0] - green[0]).abs().sum(0) > 0).tolist() == [False] * 4 + [True] * 4 + [False] * 4
    assert torch.equal(black[1], green[1])


@pytest.mark.parametrize("seed", range(3))
def test_even_an_untrained_decoder_that_never_closes_ends_in_order(seed):
    torch.manual_seed(seed)
    model, voxels = ScanModel(TOY).eval().requires_grad_(False), scattered(seed=seed)
    tokens = model.parser.encode(voxels, torch.rand(len(voxels.cells), 3), model.labeller(voxels).shapes)
    written = [w.element for w in write(model.parser, voxels, tokens._replace(scores=tokens.scores + 9), None, 1e9)]
    sections = [{"wall": 0, "furniture": 2}.get(e.kind, 1) for e in written]
    assert sections == sorted(sections) and set(sections) == {0, 1, 2}
    assert len(scene_of(script_of(Scene(tuple(written)))).of("furniture")) == sections.count(2)


def test_rough_walls_are_fitted_to_their_points_and_meet_and_one_without_points_goes():
    u, z = np.random.default_rng(0).uniform((0.15, 0), (3, 2.5), (4000, 2)).T
    points = np.concatenate([np.column_stack([u, 0 * u, z]), np.column_stack([0 * u, u, z])])
    evidence = Evidence(points, np.repeat([(0, 1), (1, 0)], 4000, 0), np.ones(8000, bool), np.empty((0, 3)))
    written = [wall((0.8, 0.06), (2, 0.09)), wall((-0.05, 3.6), (-0.05, 1)), wall((5, 2), (1, 2))]
    first, second = fitted_walls([(w, np.array(w.center[:2])) for w in written], evidence, 2.5)
    assert np.concatenate([second.ends, first.ends]) == pytest.approx(
        np.array([(0, 3), (0, 0), (0, 0), (3, 0)]), abs=0.02
    )


@pytest.mark.parametrize(("pane", "windows"), [(-0.12, 1), (0.04, 0)], ids=["in a reveal", "on the wall"])
def test_a_board_is_no_window(pane, windows):
    u, z = np.random.default_rng(0).uniform(0, (4, 2.5), (6000, 2)).T
    inside = (abs(u - 2) < 0.6) & (abs(z - 1.5) < 0.5)
    evidence = Evidence(np.column_stack([u, pane * inside, z]), np.tile((0, 1), (6000, 1)), ~inside, np.empty((0, 3)))
    written = Element.between("window", np.array([1.4, 0]), np.array([2.6, 0]), 1, 2)
    assert len(fitted_openings([written], [wall((0, 0), (4, 0))], evidence)) == windows


def test_a_door_is_measured_between_its_jambs_and_not_over_its_casing():
    u, z = np.random.default_rng(0).uniform(0, (4, 2.5), (20_000, 2)).T
    points = np.column_stack([u, 0 * u, z])[(abs(u - 2) > 0.45) | (z > 2.05)]
    solid = (abs(points[:, 0] - 2) > 0.6) | (points[:, 2] > 2.2)
    evidence = Evidence(points, np.tile((0, 1), (len(points), 1)), solid, np.empty((0, 3)))
    written = Element.between("door", np.array([1.4, 0]), np.array([2.6, 0]), 0, 2.2)
    (door,) = fitted_openings([written], [wall((0, 0), (4, 0))], evidence)
    assert door.size == pytest.approx((0.9, 0, 2.05), abs=0.02)


def test_a_face_is_fitted_to_its_own_side_of_a_partition():
    u, z = np.random.default_rng(0).uniform(0, (3, 2.5), (5500, 2)).T
    points = np.column_stack([u, np.repeat([0, 0.14], (3000, 2500)), z])
    evidence = Evidence(points, np.tile((0, 1), (5500, 1)), np.ones(5500, bool), np.empty((0, 3)))
    (face,) = fitted_walls([(wall((0, 0), (3, 0)), np.array([1.5, 0]))], evidence, 2.5)
    assert face.center[1] == pytest.approx(0.14)


def test_a_wall_that_the_script_left_out_is_found_by_its_labels():
    u, z = np.random.default_rng(0).uniform(0, (3, 1.2), (1500, 2)).T
    evidence = Evidence(np.column_stack([u, 0 * u, z]), np.tile((0, 1), (1500, 1)), u > -1, np.empty((0, 3)))
    (face,) = fitted_walls([], evidence, 2.5)
    assert face.ends == pytest.approx(np.array([(0, 0), (3, 0)]), abs=0.02)


def test_doors_of_nearly_one_size_get_one_and_an_odd_one_keeps_its_own():
    doors = [Element("door", (n, 0, 1), (width, 0, 2), 0) for n, width in enumerate((0.88, 0.9, 0.93, 1.234))]
    assert [door.size[0] for door in with_series(Scene(tuple(doors))).elements] == [0.9, 0.9, 0.9, 1.234]


def test_a_click_replaces_what_it_repeats_and_an_opening_gets_a_wall():
    table, chair = (Element("furniture", (x, 1, 0.4), (1, 1, 0.8), 0, name) for x, name in ((1, "desk"), (3, "chair")))
    scene = Scene((wall((0, 0), (4, 0)), table, chair), (Level(0, 2.5),))
    again = Element("furniture", (1.1, 1, 0.4), (1, 1, 0.8), 0, "sofa")
    assert with_clicked(scene, again).of("furniture") == [chair, again]
    near, far = (Element.between("window", np.array([1, y]), np.array([2, y]), 1, 2) for y in (0.1, 3))
    assert with_clicked(scene, near).of("window")[0].center == pytest.approx((1.5, 0, 1.5))
    assert [len(with_clicked(scene, window).of("wall")) for window in (near, far)] == [1, 2]


@pytest.mark.parametrize("sensor", SENSORS)
def test_simulated_points_lie_on_their_elements_after_augmenting(simulator, sensor):
    scan = simulator.scan(4, sensor, 2)
    assert np.array_equal(scan.points, simulator.scan(4, sensor, 2).points)
    batch = batch_of([held(sample_of(scan))] * 2, np.random.default_rng(1))
    on = (batch.owners >= 0) & (batch.surfaces == Surface.WALL)
    boxes = batch.boxes.flatten(0, 1)[batch.owners[on]]
    offsets = batch.voxels.middles[on, :2] - boxes[:, :2]
    assert (
        on.sum() > 500 and (offsets[:, 0] * boxes[:, 6].cos() + offsets[:, 1] * boxes[:, 6].sin()).abs().median() < 0.04
    )


def test_a_toy_model_learns_a_scan(simulator):
    torch.manual_seed(0)
    batch = batch_of([held(sample_of(simulator.scan(4, "phone", 1)))], np.random.default_rng(0))
    trainer = ScanTrainer(ScanModel(TOY), objective, Schedule(20, reports=20))
    trainer.rate = lambda: 0.02
    history = list(trainer.run([batch] * 20))
    assert {"next", "ratio", "budget", "entropy"} < set(history[0])
    assert min(sum(losses.values()) for losses in history[-3:]) < 0.7 * sum(history[0].values())


def test_a_stopped_run_goes_on_and_the_controls_load(simulator, tmp_path, monkeypatch):
    output, budget = tmp_path / "toy.safetensors", Budget(1e-4, batch=1)
    with closing(fit(simulator, output, budget, TOY, None)) as run:
        assert "step 1," in next(run)
    sample = sample_of(simulator.scan(4, "phone", 1))
    samples = SimpleNamespace(empty=lambda: True, get=lambda timeout: sample)
    monkeypatch.setattr(fitting, "simulating", lambda *_: nullcontext(samples))  # processes are slow to start
    spent = float(safetensors.torch.load_file(checkpoint := output.with_suffix(".checkpoint"))["seconds"])
    longer, before = budget._replace(minutes=spent / 60 + 1e-5), output.read_bytes()
    with disk_full_at(1000), pytest.raises(OutputError, match="File too large"):
        list(fit(simulator, output, longer, Config(), None))
    assert output.read_bytes() == before and set(tmp_path.iterdir()) == {output, checkpoint}
    (line,) = fit(simulator, output, longer, Config(), None)
    assert "step 2," in line and not checkpoint.exists()
    model = load_weights(output)
    assert tuple(model.config.widths) == TOY.widths
    list(controls.fit_controls(simulator, model, tmp_path / "controls.safetensors", budget))
    models = controls.controlled(model, tmp_path / "controls.safetensors")
    assert models["no shift module"].parser.shift is None and models["the method"].parser.shift


def test_pieces_do_not_share_a_place_but_chairs_go_under_tables_and_long_pieces_join():
    def piece(name, x, width):
        return Element("furniture", (x, 0.3, 0.4), (width, 0.6, 0.8), math.pi / 2, name)

    table, chair, sofa = piece("desk", 1, 1.6), piece("chair", 1, 0.5), piece("sofa", 1.4, 1.8)
    assert untangled([table, chair, sofa]) == [table, chair]
    (run,) = untangled([piece("kitchen run", 1, 2), piece("kitchen run", 2.55, 1)])
    assert (run.center[0], run.size[0]) == pytest.approx((1.525, 3.05))
    (shelves,) = untangled([piece("bookcase", x, 1) for x in (0.5, 3.5, 2.5, 1.5)])
    assert shelves.size[0] == pytest.approx(4)
    assert [immured(table, [wall((0, y), (4, y))]) for y in (0, 0.4)] == [False, True]
    backwards = replace(table, facing=-math.pi / 2)
    assert turned_from(backwards, wall((0, 0), (4, 0))) == table == turned_from(table, wall((0, 0), (4, 0)))


def test_a_doubtful_piece_stays_only_on_points_of_its_own():
    points = np.random.default_rng(0).uniform(0, (2, 1, 1), (2000, 3))
    left, again, right, empty = (Element("furniture", (x, 0.5, 0.5), (1, 1, 1), 0, "desk") for x in (0.5, 0.7, 1.5, 4))
    assert confirmed([again, right, empty], [left], Nearby(points)) == [left, right]
