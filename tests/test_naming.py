from collections import Counter
from unicodedata import normalize

import pytest

from roomwright.files import read_asset
from roomwright.rooms.catalogue import catalogue
from roomwright.rooms.guess import type_rooms
from roomwright.rooms.naming import FURNISHED_TYPES, ROOM_TYPES, category_from_name, type_from_name
from roomwright.rooms.programmes import programme_for
from roomwright.rooms.room import OTHER, Entity, Opening, Room

NAMES = {
    "bedroom": ["BEDROOM 2", "Bed1", "Chambre 3", "Dormitorio", "Slaapkamer", "СПАЛЬНЯ", "洋室１", "次卧", "Ložnice"],
    "main bedroom": ["MasterBedroom", "Chambre parents", "Elternschlafzimmer", "主卧室"],
    "single bedroom": ["Kind 1", "Chambre enfant", "Детская"],
    "kitchen": ["KUECHE", "Küche", "Ku\u0308che", "Kitchen/Dining", "ｷｯﾁﾝ", "Kjøkken", "Кухня-столовая"],
    "living dining": ["Living / Dining", "Salón-comedor", "Wohn-/Esszimmer"],
    "open-plan living": ["ＬＤＫ", "Séjour + cuisine", "Кухня-гостиная"],
    "bathroom": ["Master Bath", "Salle d'eau", "SdB", "Bad/WC", "С/У", "Łazienka", "Hall bath"],
    "toilet": ["Gäste-WC", "W.C.", "Half bath", "Water closet", "トイレ"],
    "public toilet": ["WC Damen", "MENS RR", "女子トイレ"],
    "office": ["Gruppenbüro 4", "Office_02", "办公室"],
    "study": ["Home office", "ÇALIŞMA ODASI", "서재"],
    "dining room": ["ΤΡΑΠΕΖΑΡΙΑ", "Eßzimmer", "Ｄｉｎｉｎｇ"],
    "break room": ["Teeküche"],
    "meeting room": ["S-1 CONF. RM", "Sala de reuniones", "会議室"],
    "storage": ["Office storage", "Lager2"],
    "corridor": ["Office corridor", "Hall", "Elevator lobby"],
    "entrance hall": ["Entrance Hall", "Прихожая", "GİRİŞ", "Είσοδος"],
    "classroom": ["Seminarraum Groß"],
    "outdoor": ["Bedroom balcony", "Roof"],
    None: ["", "Room", "Комната", "A103", "Embedded", "*", "Badminton"],
}


@pytest.mark.parametrize("kind", NAMES)
def test_room_names(kind):
    assert {name: type_from_name(name) for name in NAMES[kind]} == dict.fromkeys(NAMES[kind], kind)


def test_every_term_means_the_same_in_capitals_and_with_its_accents_apart():
    for terms in read_asset("room_names.toml")["names"].values():
        for term in terms.replace("*", "").split(","):
            assert type_from_name(term) == type_from_name(term.upper()) == type_from_name(normalize("NFD", term)), term


def test_the_lists_name_only_what_exists():
    rooms = read_asset("room_names.toml")
    assert set(rooms["names"]) == set(ROOM_TYPES) >= set(rooms["weak"])
    assert set(read_asset("furniture_names.toml")["names"]) <= {*catalogue(), OTHER}
    assert {kind for kind in ROOM_TYPES if programme_for(kind, 15)} == set(FURNISHED_TYPES)


@pytest.mark.parametrize(
    ("name", "size", "category"),
    [
        ("M_Bed-Standard:Queen", (1.5, 2.0, 0.6), "double bed"),
        ("Bedside Table", (0.5, 0.4, 0.5), "nightstand"),
        ("Furniture_Table_Dining_w-Chairs", (2.0, 1.0, 0.75), "dining table"),
        ("Writing Desk and Chair", (1.5, 1.2, 0.9), "desk"),
        ("Tisch", (1.1, 0.6, 0.4), "coffee table"),
        ("Chair", (0.9, 0.9, 0.8), "armchair"),
        ("Counter Top w Sink Hole", (3.0, 0.6, 0.1), "worktop"),
        ("Toilet Paper Holder", (0.3, 0.3, 0.1), OTHER),
        ("Shower screen", (0.9, 0.02, 2.0), OTHER),
        ("Унитаз подвесной", (0.4, 0.55, 0.4), "toilet"),
        ("冷蔵庫", (0.6, 0.6, 1.8), "refrigerator"),
        ("Laufband", (1.6, 0.7, 1.3), OTHER),
    ],
)
def test_furniture_names(name, size, category):
    assert category_from_name(name, size) == category


def room(width, depth, doors=1, lit=True, **fields):
    return Room(
        f"{width}x{depth}",
        ((0, 0), (width, 0), (width, depth), (0, depth)),
        doors=tuple(Opening((0, i), (0, i + 0.8)) for i in range(doors)),
        windows=(Opening((width, 0), (width, 1), sill=0.9),) * lit,
        **fields,
    )


def test_a_given_type_beats_the_name_and_that_the_contents_but_ours_do_not_count():
    bed, ours = (Entity("double bed", (2, 2), (1.6, 2, 1), 0, ours=ours) for ours in (False, True))
    rooms = [
        room(6, 5, name="Kitchen", room_type="study", entities=(bed,)),
        room(6, 5, name="Kitchen", entities=(bed,)),
        room(6, 5, name="Room", entities=(bed,)),
        room(6, 5, name="Room", entities=(ours,)),
    ]
    assert [(r.room_type, r.type_source) for r in type_rooms(rooms)] == [
        ("study", "given"),
        ("kitchen", "name"),
        ("bedroom", "contents"),
        ("living room", "guess"),
    ]


def test_a_nameless_home_gets_what_a_home_needs():
    plans = [(3, 4), (5, 5), (3, 3), (2, 2.5), (1, 1.8), (1.2, 11, 4, False), (3, 3.2)]
    typed = type_rooms([room(*plan, storey_guid="ground") for plan in plans])
    kinds = ["bedroom", "living room", "bedroom", "bathroom", "toilet", "corridor", "kitchen"]
    assert [r.room_type for r in typed] == kinds


def test_each_flat_of_a_nameless_block_is_a_home_of_its_own():
    def space(x0, x1, y0, y1, *doors, lit=False):
        windows = (Opening((x0 + 0.5, y1), (x0 + 1.5, y1)),) * lit
        ways = tuple(Opening((x, y), (x + 0.8, y)) for x, y in doors)
        return Room("", ((x0, y0), (x1, y0), (x1, y1), (x0, y1)), doors=ways, windows=windows, storey_guid="first")

    rooms = [space(0, 42, -1.8, -0.2, *((x + 1, -0.2) for x in (0, 14, 28)))]
    for x in (0, 14, 28):
        spans = [(x, x + 5), (x + 5.1, x + 8.4), (x + 8.5, x + 11.5), (x + 11.6, x + 13.2)]
        rooms += [space(x, x + 13.2, 0, 1.3, (x + 1, 0), *((a + 0.1, 1.3) for a, _ in spans))]
        rooms += [space(a, b, 1.4, 5.4, (a + 0.1, 1.4), lit=True) for a, b in spans]
    each = dict.fromkeys(["living room", "bedroom", "kitchen", "bathroom"], 3)
    assert Counter(r.room_type for r in type_rooms(rooms)) == {"corridor": 4, **each}


def test_the_building_colours_guesses_and_names():
    def types(*names):
        return [r.room_type for r in type_rooms([room(3, 4, name=name, storey_guid="ground") for name in names])]

    assert types("Office", "Meeting", "WC", "Chaplain") == ["office", "meeting room", "public toilet", "office"]
    assert types("Office", "Bedroom", "Living", "WC") == ["study", "bedroom", "living room", "bathroom"]
