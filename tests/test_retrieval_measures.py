import numpy as np
import pytest

from plans import box_room
from roomwright.rooms.jsonl import room_record, write_records
from roomwright.rooms.room import Entity
from roomwright_training.benchmarks.retrieval import Sample


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    rng, names = np.random.default_rng(0), ["desk", "wardrobe", "sofa", "bookcase", "plant", "single bed", "dresser"]

    def furnished(kind, width):
        pieces = (Entity(str(name), (1, 1), (1, 1, 1), 0) for name in rng.choice(names, 3, replace=False))
        return box_room(kind, width, 3, entities=tuple(pieces))

    rooms = [furnished(kind, 3 + n / 4) for kind in ("bedroom", "office") for n in range(12)] + [furnished("study", 3)]
    records = [room_record(room) | {"building": n // 2} for n, room in enumerate(rooms)]
    write_records(records, path := tmp_path_factory.mktemp("sample") / "rooms.jsonl")
    return Sample([path])


def test_rare_types_and_rooms_of_the_same_building_are_left_out(sample):
    assert set(sample.types) == {"bedroom", "office"}
    assert set(sample.akin.sum(1)) == {10}


def test_the_measures_tell_the_truth_from_noise(sample):
    truth = np.eye(2)[(sample.types == "office").astype(int)]
    noise = np.random.default_rng(0).normal(size=(24, 24))
    assert (sample.nmi(truth), sample.triplet_accuracy(truth @ truth.T)) == pytest.approx((1, 100))
    assert sample.ndcg(sample.fit, sample.fit) == pytest.approx(100)
    assert sample.nmi(noise) < 0.3
    assert 40 < sample.triplet_accuracy(noise) < 60
    assert sample.ndcg(noise, sample.fit) < 97
    assert sample.entity_overlap(noise) < sample.entity_overlap(sample.overlap) - 20
