from collections import Counter

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from roomwright.errors import InputError
from roomwright.rooms.catalogue import catalogue
from roomwright.shapes import materials, shape_of


def corners(shape):
    points = np.vstack([solid.vertices for solid in shape.solids])
    return points.min(0), points.max(0)


def assert_fills_its_box(shape, size):
    low, high = corners(shape)
    assert (low >= np.multiply(size, (-0.5, -0.5, 0)) - 1e-6).all()
    assert (high <= np.multiply(size, (0.5, 0.5, 1)) + 1e-6).all()
    assert low[2] == pytest.approx(0, abs=1e-9)
    assert (high - low >= 0.7 * np.array(size)).all()
    assert all(solid.volume > 0 for solid in shape.solids)


@pytest.mark.parametrize("item", catalogue().values(), ids=lambda item: item.name)
def test_every_catalogue_size_is_closed_solids_within_its_box(item):
    for size in item.sizes:
        shape = shape_of(item.name, size)
        assert_fills_its_box(shape, size)
        assert {s.material for s in shape.solids} | {s.fill for s in shape.symbol if s.fill} <= set(materials())
        for solid in shape.solids:
            edges = Counter((a, b) for face in solid.faces for a, b in zip(face, face[1:] + face[:1], strict=True))
            assert all(count == edges[b, a] == 1 for (a, b), count in edges.items())
        assert (np.abs(np.vstack(shape.visible_lines())) <= np.array(size[:2]) / 2 + 1e-6).all()
        assert sum(len(solid.triangles) for solid in shape.solids) < 1500


@pytest.mark.parametrize("item", catalogue().values(), ids=lambda item: item.name)
def test_odd_sizes_stay_within_their_box(item):
    for factors in np.exp(np.random.default_rng(0).uniform(-1.5, 1, (4, 3))):
        size = tuple((item.sizes[0] * factors).tolist())
        assert_fills_its_box(shape_of(item.name, size), size)


def test_a_beds_head_is_at_the_back():
    points = np.vstack([solid.vertices for solid in shape_of("double bed", (1.6, 2.1, 1.0)).solids])
    assert points[points[:, 2] > 0.9, 1].min() > 0.9


@given(st.floats(0.8, 6), st.floats(-1, 1))
def test_a_cutout_is_a_hole_through_the_worktop(length, along):
    x = along * (length / 2 - 0.35)
    (slab,) = shape_of("worktop", (length, 0.6, 0.04), ((x, 0, 0.6, 0.4),)).solids
    assert slab.volume == pytest.approx((length * 0.6 - 0.6 * 0.4) * 0.04, rel=1e-3)
    assert not shapely.intersects_xy(shapely.polygons(slab.vertices[slab.triangles]), x, 0.01).any()


def test_a_sinks_bowl_passes_through_the_hole_in_its_worktop():
    for solid in shape_of("kitchen sink", (0.8, 0.6, 1.15)).solids:
        below = solid.vertices[solid.vertices[:, 2] < 0.899]
        if solid.material == "steel" and len(below) and below[:, 2].min() < 0.8:
            assert (np.abs(below[:, :2]) <= (0.3, 0.2)).all()


def test_lines_under_a_filled_outline_are_left_out():
    lines = shapely.multilinestrings([shapely.LineString(p) for p in shape_of("tv", (1, 0.2, 0.6)).visible_lines()])
    assert not lines.intersects(shapely.box(-0.49, -0.019, 0.49, 0.019))


@pytest.mark.parametrize(
    ("category", "size"), [("unicorn", (1, 1, 1)), ("rect", (1, 1, 1)), ("sofa", (0, 1, 1)), ("sofa", (np.nan, 1, 1))]
)
def test_what_cannot_be_drawn_is_refused(category, size):
    with pytest.raises(InputError, match=category):
        shape_of(category, size)


def test_the_hob_and_the_sinks_rim_lie_on_the_worktop():
    def spans(category, material):
        solids = shape_of(category, catalogue()[category].sizes[0]).solids
        return [(s.vertices[:, 2].min(), s.vertices[:, 2].max()) for s in solids if s.material == material]

    worktop = catalogue()["worktop"]
    surface = worktop.z + worktop.sizes[0][2]
    assert max(top for _, top in spans("kitchen sink", "sage")) == pytest.approx(worktop.z)
    assert surface < min(spans("kitchen sink", "steel"))[1] < surface + 0.005
    assert surface < max(spans("cooker", "screen"))[1] < surface + 0.01
