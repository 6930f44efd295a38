"""A firm's own sizes, clearances and programmes, and the presets."""

import json
from dataclasses import replace

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from plans import any_room, box_room, faults, named
from roomwright import api
from roomwright.errors import InputError
from roomwright.rooms.jsonl import room_record, write_records
from roomwright.rooms.room import Opening
from roomwright.standards import read_standards

INCH = 0.0254
BEDROOM = box_room("bedroom", 4.6, 4.2)
FIRM = 'units = "MM" # Büro Müller\n[pieces."double bed"]\nsizes = [[1520, 2030, 900]]\n'


def furnished(room, *standards):
    return api.furnish_room(room, api.Wishes(standards=standards))


def free_floor(room):
    standing = [e.footprint for e in room.entities if e.z < 1 and e.top > 0.2 and "chair" not in e.category.split()]
    return room.shape - shapely.union_all(standing)


def has_transfer_space(room, piece, width, length):
    (half, front), free = (piece.size[0] / 2, -piece.size[1] / 2), free_floor(room).buffer(0.01)
    corners = [(half, front), (half + width, front), (half + width, front + length), (half, front + length)]
    return any(free.contains(shapely.Polygon([piece.at(side * x, y) for x, y in corners])) for side in (-1, 1))


@pytest.fixture
def firm(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "firm.toml").write_bytes(text.encode(encoding))
        return tmp_path / "firm.toml"

    return write


@pytest.mark.parametrize("preset", ["metric", "us", "wheelchair"])
def test_a_copy_of_a_preset_gives_the_presets_layouts_and_is_never_overwritten(preset, run, tmp_path):
    assert run("standards", preset, "-o", tmp_path / "firm.toml")[0] == 0
    for room in (BEDROOM, box_room("kitchen", 4, 3)):
        assert furnished(room, tmp_path / "firm.toml") == furnished(room, preset)
    assert "exists already" in run("standards", "-o", tmp_path / "firm.toml")[2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_firm_sets_a_size_in_its_own_units(encoding, firm):
    room = furnished(BEDROOM, firm(FIRM.replace("\n", "\r\n"), encoding)).room
    assert [bed.size for bed in named(room, "double bed")] == [(1.52, 2.03, 0.9)]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_file_that_is_not_utf_8_is_refused_as_such(encoding, firm):
    with pytest.raises(InputError, match="is not UTF-8"):
        furnished(BEDROOM, firm(FIRM, encoding))


def test_an_edit_counts_at_once_and_only_where_the_file_is_named(firm):
    for width in (1520, 1700):
        (bed,) = named(furnished(BEDROOM, firm(FIRM.replace("1520", str(width)))).room, "double bed")
        assert bed.size[0] == width / 1000
    assert named(furnished(BEDROOM).room, "double bed")[0].size[1] != 2.03


def test_a_firms_programme_brings_pieces_that_the_model_never_saw_there(firm):
    text = '[programmes.corridor]\nwants = [{ any = ["bench"], count = [1, 1] }, { any = ["bookcase"], worth = 2 }]'
    room = furnished(box_room("corridor", 8, 2.2), firm(text)).room
    assert [e.category for e in room.entities] == ["bench", "bookcase"]


def test_a_firms_clearance_holds_for_every_size(firm):
    path = firm("[pieces.wardrobe]\nclear = { front = 2.3 }")
    assert furnished(box_room("dressing room", 2.6, 2.6), path).missing == ("wardrobe",)


def test_a_deeper_run_takes_the_usual_appliances(firm):
    path = firm('[pieces."kitchen run"]\nsizes = [[3.0, 0.65, 0.9], [2.1, 0.65, 0.9]]')
    outcome = furnished(box_room("kitchen", 4.2, 3.4), path)
    assert (outcome.missing, {top.size[1] for top in named(outcome.room, "worktop")}) == ((), {0.65})


def test_a_programme_without_wants_leaves_its_rooms_empty(firm):
    assert furnished(box_room("storage", 3, 3), firm("[programmes.storage]\nwants = []")).skipped.endswith("left empty")


def test_the_us_preset_builds_a_kitchen_in_inches():
    outcome = furnished(box_room("kitchen", 4.2, 3.4), "us")
    widths = {round(e.size[0] / INCH, 1) for e in named(outcome.room, "base cabinet", "cooker", "dishwasher")}
    assert widths <= {12, 15, 18, 21, 24, 30}
    assert (outcome.missing, faults(outcome.room)) == ((), [])


def test_a_wheelchair_can_turn_and_stand_beside_the_toilet():
    outcome = furnished(box_room("bathroom", 3.2, 2.8), "wheelchair")
    assert outcome.missing == ()
    assert not free_floor(outcome.room).buffer(-0.74).is_empty
    assert has_transfer_space(outcome.room, *named(outcome.room, "toilet"), 0.9, 0.7)


def test_a_wheelchair_has_room_beside_the_latch():
    room = replace(box_room("storage", 4, 3), doors=(Opening((1.5, 0), (2.4, 0), swing="out", hinge="a"),))
    assert free_floor(furnished(room, "wheelchair").room).buffer(0.01).contains(shapely.box(1.5, 0, 2.85, 1.22))


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_any_room_keeps_its_turning_circle_and_transfer_spaces_or_says_so(seed):
    outcome = furnished(any_room(seed), "us", "wheelchair")
    room = outcome.room
    assert outcome.skipped in (None, "nothing fits")
    assert faults(room) == []
    assert "turning circle" in outcome.missing or not free_floor(room).buffer(-0.73).is_empty
    assert all(has_transfer_space(room, bed, 1.2, 1.5) for bed in named(room, "double bed", "single bed"))


def test_a_reused_layout_is_changed_to_meet_the_standards():
    empty = box_room("bathroom", 3.2, 2.8)
    giver = furnished(empty).room
    assert not has_transfer_space(giver, *named(giver, "toilet"), 0.9, 0.6)
    outcome = api.reuse_layout(giver, empty, api.Wishes(standards=["wheelchair"]))
    assert has_transfer_space(outcome.room, *named(outcome.room, "toilet"), 0.9, 0.6)
    assert not free_floor(outcome.room).buffer(-0.74).is_empty
    assert outcome.remarks


@pytest.mark.parametrize(
    ("text", "squeeze"),
    [
        ("[rules]\nleast_door = 0.6", 1),
        ("[pieces.toilet]\nclear = { front = 0.6 }", 1),
        ("[rules]\nleast_door = 0.6\nsqueeze = 0.9", 0.9),
        ("[rules]\npath = 0.7", 0.8),
    ],
)
def test_a_firms_own_least_clearance_is_not_squeezed(firm, text, squeeze):
    assert read_standards([firm(text)]).rules.squeeze == squeeze


def test_only_the_default_standards_squeeze_a_toilet_into_one_square_metre():
    room = box_room("toilet", 1.0, 1.0, doors=(Opening((0.05, 0), (0.7, 0), swing="out"),), windows=())
    assert (len(named(furnished(room).room, "toilet")), faults(furnished(room).room)) == (1, [])
    assert "toilet" in furnished(room, "us").missing


def test_furnish_and_check_name_a_room_that_is_too_small_to_turn_in(run, tmp_path):
    write_records([room_record(box_room("toilet", 1.3, 2.1))], rooms := tmp_path / "rooms.jsonl")
    assert "turning circle" in run("check", rooms, "--standards", "wheelchair")[1]
    assert "turning circle" not in run("check", rooms)[1]
    run("furnish", rooms, "-o", rooms, "--standards", "wheelchair")
    assert "turning circle" in json.loads(rooms.read_text())["missing"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[pieces.sofaa]", 'pieces.sofaa: there is no piece "sofaa"; did you mean "sofa"?'),
        ("[pieces.sofa]\nclear = { fron = 1 }", 'sofa.clear.fron: there is no such key here; did you mean "front"'),
        ('[pieces."double bed"]\nsizes = [[1800, 2, 1]]', 'pieces."double bed".sizes[1][1]: 1800 is not between'),
        ("[pieces.sofa]\nsizes = []", "pieces.sofa.sizes: list should have at least 1"),
        ("[pieces.sofa]\nclear = 0.9", "pieces.sofa.clear: it should be a table"),
        ("[pieces.sofa]\nlikes = { corners = 1 }", 'pieces.sofa.likes.corners: there is no like "corners"'),
        ('[rules]\npath = "wide"', "rules.path: input should be a valid number"),
        ("[rules]\npath = nan", "rules.path: input should be a finite number"),
        ("units = [1]", "units: input should be 'm', 'cm'"),
        ('[programmes.office]\nwants = [{ any = ["desk"], count = [3, 1] }]', "office.wants[1].count: the least must"),
        ("[programmes.ofice]\nwants = []", 'programmes.ofice: there is no such programme or room type'),
        ('[programmes.office]\nwants = [{ any = ["chair"] }]', 'office.wants: "chair" only comes with another piece'),
        ("[programmes.garage]", "programmes.garage.wants: a new programme needs this key"),
        ("[rules]\npath = 0,9", "line 2"),
    ],
)  # fmt: skip
def test_a_mistake_is_named_by_file_and_key(text, message, firm):
    with pytest.raises(InputError, match=r"firm\.toml: ") as error:
        furnished(BEDROOM, firm(text))
    assert message in str(error.value)


def test_a_standards_file_is_read_first_and_never_written_over(run, firm, tmp_path):
    furnish = ("furnish", tmp_path / "absent.ifc", "-o", tmp_path / "out.ifc", "--standards")
    assert "the presets are metric, us, wheelchair" in run(*furnish, "uk")[2]
    assert "larger than" in run(*furnish, firm("#" * 2**21))[2]
    assert "uses that file" in run(*furnish, firm(FIRM), "--report", tmp_path / "firm.toml")[2]
