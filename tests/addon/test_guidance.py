"""Alternatives, pins, wishes, swaps, the user's own types and the review, under each host."""

import bpy
import pytest
from studio import (
    census,
    choose,
    layout,
    module,
    move,
    objects,
    open_model,
    piece,
    press,
    saved_layout,
    select,
    settle,
    stored,
)


def test_alternatives_differ_and_lead_back(bedroom):
    shown = [layout()]
    for _ in range(3):
        press("alternative", step=1)
        shown.append(layout())
    assert len(set(map(tuple, shown))) == 4
    for expected in (*shown[2::-1], shown[0]):
        press("alternative", step=-1)
        assert layout() == expected


def test_the_preset_the_firms_file_and_the_wheelchair_reach_the_layout(bedroom, tmp_path):
    (tmp_path / "firm.toml").write_text('[pieces."double bed"]\nsizes = [[1.45, 2.0, 0.9]]')
    preferences = module("environment").preferences()
    stored().preset, stored().room.wheelchair, preferences.standards = "us", True, str(tmp_path / "firm.toml")
    try:
        press("furnish", scope="ROOM")
        assert settle().brief["wishes"]["standards"][::2] == ["us", "wheelchair"]
    finally:
        preferences.standards = ""
    (bed,), (wardrobe,) = objects("double bed"), objects("wardrobe")
    assert (piece(bed).size[0], piece(wardrobe).size[1]) == pytest.approx((1.45, 24 * 0.0254), abs=0.001)


def test_pressing_twice_changes_nothing(bedroom):
    before = census()
    press("furnish", scope="ROOM")
    assert census() == before


@pytest.mark.parametrize("how", ["pin", "move"])
def test_the_rest_is_laid_out_around_a_pinned_piece(bedroom, how):
    (bed,) = objects("double bed")
    select(bed)
    press("pin") if how == "pin" else move(bed, 0.04, 0.04)
    pose = piece(bed).pose
    for _ in range(3):
        press("alternative", step=1)
        assert objects("double bed") == [bed]
        assert piece(bed).pose == pose
        assert not [remark for remark in settle().review["remarks"] if "overlaps" in remark]
    press("pin", pinned=False)
    assert not piece(bed).stays


def test_a_pin_is_kept_in_the_file(bedroom, tmp_path):
    select(objects("double bed")[0])
    press("pin")
    press("save_ifc", filepath=str(tmp_path / "out.ifc"))
    open_model(tmp_path / "out.ifc")
    press("clear", scope="ALL", keep_pinned=True)
    assert [category for category, *_ in layout()] == ["double bed"]


def test_room_types_wishes_and_type_choices_are_kept_in_the_file(host, models, tmp_path):
    open_model(models / "bedroom.ifc")
    empty = census()
    press("set_type", room_type="study")
    bpy.ops.ed.undo()
    assert census() == empty
    press("set_type", room_type="living room")
    press("ask", piece="armchair", count=2)
    press("exclude", piece="plant")
    press("map_type", category="double bed", type="Studio double bed", front="+X")
    stored().room.wheelchair, stored().preset = True, "us"
    chosen = module("actions").brief(stored().room, [])
    press("save_ifc", filepath=str(tmp_path / "out.ifc"))
    open_model(tmp_path / "out.ifc")
    assert module("actions").brief(stored().room, []) == chosen

    press("set_type", room_type="")
    press("forget", what="TYPE", name="double bed")
    press("save_ifc", filepath=str(tmp_path / "out.ifc"))
    open_model(tmp_path / "out.ifc")
    assert (stored().room.record["room_type"], len(stored().room.wishes), len(stored().mapped)) == ("bedroom", 2, 0)


def test_asking_for_a_count_and_excluding(house):
    choose("living room")
    press("set_type", room_type="office")
    press("ask", piece="Desks", count=4)
    press("exclude", piece="storage")
    press("furnish", scope="ROOM")
    assert len(objects("desk")) == 4
    assert not {"filing cabinet", "cupboard", "shelving"} & {category for category, *_ in layout()}
    press("forget", what="WISH", name="desk")
    assert stored().room.wishes.keys() == ["storage"]


def test_what_does_not_fit_is_said(house):
    room = choose("WC")
    press("ask", piece="double bed")
    press("furnish", scope="ROOM")
    assert room.remark == "no place for double bed"


def test_an_unknown_piece_gets_a_hint(house):
    with pytest.raises(RuntimeError, match='no piece "sofaa"; did you mean sofa'):
        press("ask", piece="sofaa")
    assert not stored().room.wishes


def test_a_swapped_piece_keeps_its_back_to_the_wall(bedroom):
    (bed,) = objects("double bed")
    old = piece(bed)
    select(bed)
    press("swap", piece="sofa")
    (new,) = map(piece, objects("sofa"))
    backs = [p.pose.of(type(p.pose)(0, p.size[1] / 2)) for p in (old, new)]
    assert backs[0].is_near(backs[1])
    assert new.stays
    assert not objects("double bed")


@pytest.mark.parametrize(("name", "library"), [("bedroom", ""), ("feet", "library.ifc"), ("far", "library.ifc")])
def test_the_users_type_is_placed_at_its_real_size(host, models, tmp_path, name, library):
    open_model(models / f"{name}.ifc")
    stored().library = library and str(models / library)
    press("list_types")
    assert (stored().offer, stored().offer_category) == ("Studio double bed", "double bed")
    press("map_type", category="double bed", type="Studio double bed", library=stored().library, front="+X")
    empty = census()
    press("furnish", scope="ROOM")
    bpy.ops.ed.undo()
    assert census() == empty
    bpy.ops.ed.redo()
    placed = layout()
    press("save_ifc", filepath=str(tmp_path / "out.ifc"))
    assert saved_layout(tmp_path / "out.ifc") == placed

    open_model(tmp_path / "out.ifc")
    (bed,) = objects("double bed")
    found = piece(bed)
    assert (found.own.name, found.size, found.stays) == ("Studio double bed", (1.5, 2.05, 1.1), False)
    into = module("floors").matrix_of(found.pose).inverted() @ bed.matrix_world
    points = [into @ vertex.co for vertex in bed.data.vertices]
    assert [max(p[axis] for p in points) for axis in range(3)] == pytest.approx([0.75, 1.025, 1.1], abs=0.002)
    assert min(p.y for p in points if p.z > 1) > 0.9  # the headboard is at the back


def test_a_library_of_another_schema_is_refused(host, models):
    open_model(models / "feet.ifc")
    with pytest.raises(RuntimeError, match="IFC2X3 and the project is IFC4"):
        press("map_type", category="double bed", type="Studio double bed", library=str(models / "old library.ifc"))
    assert not stored().mapped


def test_the_overlays_triangles_fill_a_kitchens_clearances(house):
    def area(ring):
        return abs(sum(a[0] * b[1] - b[0] * a[1] for a, b in zip(ring, [*ring[1:], ring[0]], strict=True))) / 2

    choose("kitchen")
    press("furnish", scope="ROOM")
    clearances = settle().review["clearances"]
    assert clearances
    for outline, *holes in clearances:
        corners = module("floors").triangles([outline, *holes], 0)
        filled = sum(area(corners[i : i + 3]) for i in range(0, len(corners), 3))
        assert filled == pytest.approx(area(outline) - sum(map(area, holes)), abs=0.01)


def test_reviews_do_not_queue_up_while_a_piece_is_dragged(bedroom, monkeypatch):
    watch, worker, asked = module("watch"), module("worker"), []
    call = worker.call
    monkeypatch.setattr(worker, "call", lambda name, **given: asked.append(given) or call(name, **given))
    monkeypatch.setattr(watch, "PAUSE", 0)
    with monkeypatch.context() as slow:
        slow.setattr(worker._Worker, "receive", lambda self: None)
        for _ in range(5):
            move(objects("double bed")[0], 0.01, 0)
            watch.touch()
            watch.update()
    assert settle().review["scores"]
    assert (len(asked), asked[-1]["brief"]) == (2, watch.seen.brief)


def test_the_review_scores_the_room_and_names_a_fault(bedroom):
    review = settle().review
    assert review["remarks"] == []
    assert float(review["scores"]["Nav"]) > 50
    drawn = {colour for _, colour, _, points in module("overlay").strokes(stored().room.record, review) if points}
    assert len(drawn) == 6  # all but the faults

    (bed,) = objects("double bed")
    door = stored().room.record["doors"][0]
    inside = ((a + b) / 2 * 0.95 + at * 0.05 for a, b, at in zip(door["a"], door["b"], bed.location.xy, strict=True))
    move(bed, *(to - at for to, at in zip(inside, bed.location.xy, strict=True)))
    review = settle().review
    assert {"The double bed blocks a door", "The double bed sticks out of the room"} <= set(review["remarks"])
    assert review["faults"]
