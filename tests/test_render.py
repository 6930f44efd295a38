import numpy as np
import pytest
import shapely
from PIL import Image

from roomwright.errors import InputError
from roomwright.files import ASSETS
from roomwright.ifc.files import open_model
from roomwright.ifc.furniture import FurnitureWriter
from roomwright.ifc.read import read_rooms
from roomwright.rooms.room import Entity
from roomwright.shapes.solids import pierced
from roomwright_training.cli import main
from roomwright_training.pictures import raster
from roomwright_training.pictures.cutaway import Mesh, cut, render


@pytest.fixture
def house(monkeypatch):
    monkeypatch.setattr(raster, "SHADOW_MAP", 100)
    monkeypatch.setattr(raster, "SKY_LAMPS", 3)
    return open_model(ASSETS / "example-house.ifc")


def test_each_pixel_shows_the_nearest_triangle():
    square = np.array([[(0, 0, 2), (4, 0, 2), (4, 2, 2)], [(0, 0, 2), (4, 2, 2), (0, 2, 2)]], float)
    ramp = np.array([[(0, -9, 0), (0, 9, 0), (9, 0, 9)]], float)  # as deep as it is far to the right
    index, depth = raster.z_buffer(raster.Camera(np.eye(3), np.zeros(3), (2, 10), 1), np.vstack([square, ramp]))
    assert index[0].tolist() == [2, 2, 0, 0, 2, 2, 2, 2, -1, -1]
    assert depth[1, :5] == pytest.approx([0.5, 1.5, 2, 2, 4.5], abs=1e-4)


@pytest.mark.parametrize(("keep_below", "heights"), [(True, (0, 1)), (False, (1, 3))])
def test_a_cut_keeps_one_side_and_closes_it_around_holes(keep_below, heights):
    solid = pierced("oak", (0, 0, 3, 3), [(1, 1, 2, 2)], 0, 3)
    kept, section = cut(Mesh(solid.vertices[solid.triangles], np.ones((len(solid.triangles), 4))), 1, keep_below)
    a, b, c = kept.triangles.swapaxes(0, 1)
    assert (kept.triangles[..., 2].min(), kept.triangles[..., 2].max()) == pytest.approx(heights)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(8 + 16 * np.ptp(heights))
    assert shapely.area(shapely.polygons(section)).sum() == pytest.approx(8)


def test_furniture_shows_under_the_roof_in_its_own_colour(house):
    def yellow_pixels():
        red, _, blue = np.array(render(house, pixels=200), float).reshape(-1, 3).T
        return (red > blue + 110).sum()

    assert yellow_pixels() == 0
    room = next(room for room in read_rooms(house).rooms if room.name == "Main bedroom")
    FurnitureWriter(house).add(room, [Entity("single bed", (17, 3), (1, 2, 0.85), 0)])
    assert yellow_pixels() > 30


def test_an_unknown_storey_is_refused_with_the_known_ones(house):
    with pytest.raises(InputError, match="'Ground floor'"):
        render(house, "Attic")


def test_a_contact_sheet_has_a_cell_for_each_room(shards, tmp_path):
    main(["sheet", str(shards / "00000.jsonl"), "-o", str(tmp_path / "sheet.png"), "--rooms=3"])
    with Image.open(tmp_path / "sheet.png") as sheet:
        assert sheet.size == (640, 640)
        ink = (np.array(sheet.convert("L")) < 128).reshape(2, 320, 2, 320).any((1, 3))
    assert ink.tolist() == [[True, True], [True, False]]
