from dataclasses import replace

import pytest

from plans import box_room
from roomwright.errors import InputError
from roomwright.wishes import Wishes

ROOMS = [
    replace(box_room("kitchen", 4, 3), id="0aB", name="Küche", number="A1"),
    replace(box_room("bathroom", 3, 2), id="0Ab", name="Bad", number="A2"),
    replace(box_room("bathroom", 3, 2), id="1cd", name="Bad", number="B2"),
]


@pytest.mark.parametrize(
    ("name", "found"), [("KÜCHE", [0]), ("Ku\u0308che", [0]), ("bad", [1, 2]), ("b2  Bad", [2]), ("0Ab", [1])]
)
def test_rooms_are_found_by_name_number_or_id(name, found):
    assert list(Wishes(rooms=[name]).chosen(ROOMS)) == found


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("Großraum", "GROSSRAUM"), ("Giriş", "GİRİŞ"), ("Yatak odası", "YATAK ODASI"), ("Κουζίνα", "ΚΟΥΖΙΝΑ"),
        ("Séjour", "SEJOUR"), ("Спальня", "СПАЛЬНЯ"), ("Ｒｏｏｍ　１", "room 1"), ("リビング", "ﾘﾋﾞﾝｸﾞ"),
        ("卧室", "卧室"),
    ],
)  # fmt: skip
def test_a_name_may_be_typed_in_any_case_or_width(name, typed):
    chosen = Wishes(rooms=[typed], types={typed: "ΓΡΑΦΕΙΟ"}).checked().chosen([*ROOMS, replace(ROOMS[0], name=name)])
    assert {i: room.room_type for i, room in chosen.items()} == {3: "office"}


def test_accents_tell_two_rooms_apart():
    assert list(Wishes(rooms=["kuche"]).chosen([*ROOMS, replace(ROOMS[0], name="Kuche")])) == [3]


@pytest.mark.parametrize("name", ["office", "Office", "Büro"])
def test_a_given_type_overrides_the_rooms_own(name):
    room = Wishes(types={"A1": name}).checked().chosen(ROOMS)[0]
    assert (room.room_type, room.type_source) == ("office", "given")


def test_an_asked_for_piece_goes_only_to_rooms_of_its_kind():
    wishes = Wishes(include={"shower": 1}).checked()
    kitchen, bath = ({name for want in wishes.programme(room).wants for name in want.any} for room in ROOMS[:2])
    assert "shower" in bath - kitchen
    assert "bathtub" not in bath


def test_a_family_is_excluded_but_for_what_is_asked_for():
    assert Wishes(exclude=["beds"]).checked().exclude == ["double bed", "single bed"]
    assert Wishes(exclude=["bed"], include={"single bed": 2}).checked().exclude == ["double bed"]


@pytest.mark.parametrize(
    ("wishes", "message"),
    [
        (Wishes(seed=-1), "negative"),
        (Wishes(include={"wardrob": 1}), "did you mean wardrobe"),
        (Wishes(include={"desk": 0}), "1 to 2000"),
        (Wishes(include={"mirror": 1}), "only comes with another piece"),
        (Wishes(include={"sofa": 1}, exclude=["Sofa"]), "both asked for and excluded"),
        (Wishes(include={"sofa": 1}), "name the room"),
        (Wishes(sizes={"sofa": (2000, 900, 850)}), "in metres"),
        (Wishes(types={"A1": "xyzzy"}), 'no room type "xyzzy"'),
        (Wishes(rooms=["Attic"]), 'no room "Attic"'),
    ],
)
def test_a_mistaken_wish_is_named(wishes, message):
    with pytest.raises(InputError, match=message):
        wishes.checked().chosen(ROOMS)
