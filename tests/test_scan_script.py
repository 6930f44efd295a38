import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roomwright.rooms.room import Entity, Opening
from roomwright.scan.scene import KINDS, Scene
from roomwright.scan.script import scene_of, script_of
from roomwright.scan.vocabulary import FURNITURE
from scenes import box, scene_from


def random_scene(rng):
    """Storeys of rooms in a row, with a door seen from both sides of each partition."""
    rooms = []
    for storey in range(rng.integers(1, 4)):
        x, y, thickness = 0.0, rng.uniform(0.1, 2), rng.uniform(0.06, 0.5)
        for end in np.cumsum(rng.uniform(2, 9, rng.integers(1, 4))):
            doors = Opening((x, y + 0.9), (x, y)), Opening((end, y), (end, y + 0.9))
            windows = (Opening((x + 0.2, 0), (end - 0.2, 0), sill=rng.uniform(0.1, 1.5)),)
            pieces = tuple(
                Entity(name, tuple(rng.uniform(0, 3, 2)), tuple(rng.uniform(0.05, 3, 3)), *rng.uniform((-9, 0), (9, 2)))
                for name in rng.choice(FURNITURE, rng.integers(4)).tolist()
            )
            rooms.append(box(x, 0, end, 3, doors=doors, windows=windows, entities=pieces, elevation=2.8 * storey))
            x = end + thickness
    return scene_from(rooms).moved(rng.uniform(-7, 7), tuple(rng.normal(0, rng.choice([1, 1e6]), 3)))


def numbers(elements):
    return np.array([[*e.center, *e.size, *e.normal] for e in elements])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from(["\n", "\r\n"]))
def test_scripts_round_trip(seed, line_end):
    before = random_scene(np.random.default_rng(seed))
    after = scene_of(script_of(before).replace("\n", line_end))
    for kind in KINDS:
        assert [e.category for e in after.of(kind)] == [e.category for e in before.of(kind)]
        assert numbers(after.of(kind)) == pytest.approx(numbers(before.of(kind)), abs=2e-4, rel=0)


def test_an_empty_scene_round_trips():
    assert scene_of(script_of(Scene())) == Scene()
