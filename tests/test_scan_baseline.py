import numpy as np
import pytest

from roomwright.scan.level import level
from roomwright_training.scans.baseline import classical, classical_click
from scanned_rooms import bedroom, scan_of


@pytest.fixture(scope="module")
def levelled():
    return level(scan_of(bedroom(), density=900))


def test_walls_openings_and_furniture(levelled):
    scene = classical(levelled).moved(levelled.frame.turn, levelled.frame.shift)
    walls, (door,), (window,) = map(scene.of, ("wall", "door", "window"))
    assert sorted(wall.size[0] for wall in walls) == pytest.approx([4, 4, 5, 5], abs=0.05)
    assert all(wall.normal @ np.subtract((2.5, 2), wall.center[:2]) > 1.9 for wall in walls)
    assert (*door.center, door.size[0]) == pytest.approx((1.45, 0, 1.03, 0.9), abs=0.12)
    assert (*window.center, window.size[0]) == pytest.approx((5, 1.9, 1.5, 1.4), abs=0.12)
    pieces = sorted(scene.of("furniture"), key=lambda piece: piece.center[0])
    assert np.array([p.center[:2] for p in pieces]) == pytest.approx(
        np.array([(1.1, 1.8), (3.7, 3.7), (4.1, 0.85)]), abs=0.1
    )
    assert [piece.category for piece in pieces] == ["double bed", "wardrobe", "desk"]


@pytest.mark.parametrize(("point", "kind"), [((1, 2, 0.55), "furniture"), ((1.4, 0, 1), "door"), ((2.7, 2, 2), None)])
def test_clicks(levelled, point, kind):
    element = classical_click(levelled, levelled.frame.working(np.array(point)))
    assert (element and element.kind) == kind
