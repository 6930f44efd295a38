import sys

import numpy as np
import pytest

from roomwright.errors import InputError
from roomwright.scan.read import read_cloud
from roomwright.scan.sam import sam_mask, whole_object
from roomwright.scan.views import photographed, point_at, rendered
from scanned_rooms import BED, bedroom, scan_of, write_frames

POINTS = scan_of(bedroom(), density=1200, noise=0.002).points
ON_BED = ((np.subtract(BED[0], 0.01) < POINTS) & (np.add(BED[1], 0.01) > POINTS)).all(axis=1) & (POINTS[:, 2] > 0.05)
CLICK = np.array([1.3, 1.8, 0.55])


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.mark.parametrize("eye", [None, np.array([6.0, -3, 9])], ids=["chosen", "above the ceiling"])
def test_a_view_shows_the_click_and_hides_what_is_behind(eye):
    view = rendered(POINTS, None, CLICK, eye)
    assert view.pixel_of(CLICK) == pytest.approx((256, 256))
    assert view.seen(np.array([CLICK, CLICK * (1, 1, 0)]))[0].tolist() == [0]


def test_of_three_masks_the_object_is_lifted_and_not_a_detail_or_the_room():
    view = rendered(POINTS, None, CLICK)
    rows, columns = np.indices(view.depth.shape)
    rays = np.stack([columns, rows, np.ones_like(rows)], axis=-1) @ np.linalg.inv(view.intrinsics).T
    shown = rays * view.depth[..., None] @ view.pose[:3, :3].T + view.pose[:3, 3]
    bed = ((shown > np.subtract(BED[0], 0.06)) & (shown < np.add(BED[1], 0.06))).all(axis=-1)
    detail, room = np.hypot(rows - 256, columns - 256) < 15, np.ones_like(bed)
    assert overlap(whole_object([detail, bed, room], [0.9, 0.3, 0.8], view, POINTS, CLICK), ON_BED) > 0.85
    trimmed, usual, grown = (whole_object([bed], [1], view, POINTS, CLICK, grow).sum() for grow in (-1, 0, 1))
    assert 0 < trimmed < usual < grown


def test_a_photograph_is_used_only_where_it_shows_the_click(tmp_path):
    write_frames(tmp_path)
    photographs = read_cloud(tmp_path).photographs
    click = point_at(photographs[0], 20, 10)
    assert click == pytest.approx((3, 1.55, 1.65))
    assert photographed(photographs, click).pixel_of(click) == pytest.approx((20, 10))
    assert photographed(photographs, np.array([4, 2, 1.5])) is None  # behind the wall
    assert photographed(photographs, np.array([-1, 2, 1.5])) is None  # behind the camera


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match="the sam extra"):
        sam_mask(POINTS, None, CLICK, "any")


def test_a_click_in_the_air():
    with pytest.raises(InputError, match="no point within"):
        sam_mask(POINTS, None, (20, 20, 20))


def test_sam_finds_the_bed(tmp_path):
    pytest.importorskip("transformers", reason="the sam extra is not installed")
    assert overlap(sam_mask(POINTS, None, CLICK, "facebook/sam2.1-hiera-tiny"), ON_BED) > 0.7
    with pytest.raises(InputError, match="cannot load the SAM model"):
        sam_mask(POINTS, None, CLICK, str(tmp_path))
