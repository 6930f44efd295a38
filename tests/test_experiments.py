import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from plans import any_room, box_room, moved, named
from roomwright.networks import networks
from roomwright.rooms.programmes import programme_for
from roomwright.rooms.room import Entity
from roomwright.rules.metrics import scores
from roomwright.sbm.model import Config, one_thread
from roomwright.sbm.tokens import COLUMNS, KINDS
from roomwright.sbm.vocabulary import Vocabulary
from roomwright_training.benchmarks.alone import network_alone, unruled
from roomwright_training.experiments import table as experiments
from roomwright_training.experiments.ablations import VARIANTS
from roomwright_training.experiments.boxes import Baseline
from roomwright_training.loop.trainer import Schedule, Trainer
from roomwright_training.sbm.augment import EDGE
from roomwright_training.sbm.corpus import Corpus
from roomwright_training.sbm.examples import SHARE, WALL, example

TOY, VOCABULARY = Config(width=48, layers=1), Vocabulary.current()
ROOM = box_room("bedroom", 5, 4)
PROGRAMME = programme_for("bedroom", ROOM.area)
PIECES = [
    Entity("double bed", (4, 2), (1.6, 2, 0.6), math.pi),  # wall 1, t 0.5
    Entity("wardrobe", (2, 0.3), (1.2, 0.6, 2.1), math.pi / 2),  # wall 0, t 0.4
    Entity("dresser", (4, 0.25), (1, 0.5, 0.8), math.pi / 2),  # wall 0, t 0.8
]


def corpus(pieces):
    return Corpus.of([example(ROOM, pieces, PROGRAMME.name, VOCABULARY)] * 2)


@pytest.mark.parametrize(
    ("name", "order"),
    [
        ("DDEP", [1, 2, 0]),
        ("Order: t first", [1, 0, 2]),
        ("Order: edge, t descending", [2, 1, 0]),
        ("Order: main piece first", [0, 1, 2]),
    ],
)
def test_an_order_is_as_if_the_pieces_had_been_given_in_it(name, order):
    found = VARIANTS[name].corpus(corpus(PIECES)).columns
    np.testing.assert_equal(found, corpus([PIECES[i] for i in order]).columns)
    pieces = np.flatnonzero(found.step > 1)
    assert (found.targets[pieces - 1, WALL] == found.labels[pieces, EDGE] - 1).all()
    assert found.targets[pieces - 1, SHARE] == pytest.approx(found.values[pieces, COLUMNS["t"].start])


def test_ablations_hide_what_they_name():
    bare, placeless = (VARIANTS[name].corpus(corpus(PIECES)).columns for name in ("Wall-only", "No edge coordinates"))
    assert {KINDS[kind] for kind in bare.labels[:, 0]} == {"padding", "topology", "layout", "wall", "start", "entity"}
    assert np.isnan(placeless.values[:, COLUMNS["ends"]]).all()


@pytest.mark.parametrize("name", experiments.BASELINES)
def test_a_baseline_can_learn_one_room_by_heart(name):
    torch.manual_seed(0)
    model, batch = experiments.BASELINES[name](VOCABULARY, TOY), corpus(PIECES[:1]).padded(np.zeros(6, int))
    list(Trainer(model, Baseline.losses, Schedule(90, rate=0.01)).run([batch] * 90))
    with one_thread():
        (bed,) = model.cpu().sample(ROOM, PROGRAMME, np.random.default_rng(0))
    assert bed.category == "double bed"
    assert (*bed.center, math.cos(bed.facing)) == pytest.approx((4, 2, -1), abs=0.3)


def test_the_rules_neither_move_nor_drop_a_lone_networks_pieces():
    room, wardrobe = moved(ROOM, 10, 0, 0), Entity("wardrobe", (0.5, 0.1), (1.2, 0.6, 2.1), math.pi / 2)
    found = unruled(lambda *_: [wardrobe] * 2, room, PROGRAMME, np.random.default_rng(0))
    assert [e.center for e in named(replace(room, entities=found), "wardrobe")] in (
        [(10.5, 0.1)] * 2,
        [(14.5, 3.9)] * 2,
    )


def test_the_shipped_network_furnishes_rooms_alone():
    model, rng, found = networks().furnisher.model, np.random.default_rng(0), []
    for room in map(any_room, range(15)):
        programme = programme_for(room.room_type, room.area)
        judged = scores(replace(room, entities=network_alone(model, room, programme, rng)), programme)
        found.append((judged.cov, judged.nav, judged.oc))
    cov, nav, oc = np.nanmean(np.array(found, float), 0)
    assert cov > 85 and nav > 55 and oc < 6


def test_one_command_gives_every_row_and_resumes(shards, tmp_path, monkeypatch):
    table = experiments.experiment_table(shards, tmp_path, experiments.Budget(1, 8, 1, TOY), seeds=1, jobs=1)
    names = [row.split("|")[1].strip() for row in table.splitlines()[2:]]
    assert set(names) > {"ATISS", "BLT", *VARIANTS, "The same, with masks and snapping", "The same, with ranking too"}
    monkeypatch.setattr(experiments, "Trainer", None)
    assert experiments.experiment_table(shards, tmp_path, experiments.Budget(1, 8, 1, TOY), seeds=1, jobs=1) == table


def test_the_spread_is_over_the_seeds():
    assert "2.0 ± 1.0" in experiments.summary([{"DDEP": [value] * 7} for value in (1, 2, 3)])
