import csv
import io
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

from roomwright.report.drawing import LEAF, draw_rooms
from roomwright.report.page import report_html
from roomwright.report.plan import plan_svg
from roomwright.report.schedule import schedule_csv
from roomwright.rooms.outcome import Outcome, Scores
from roomwright.rooms.room import OTHER, Entity, Layout, Opening, Room

BED = Entity("double bed", (2, 1.95), (1.6, 2.1, 1.0), -np.pi / 2, ours=True)
STANDS = tuple(Entity("nightstand", (x, 2.8), (0.45, 0.4, 0.5), -np.pi / 2, ours=True) for x in (0.9, 3.1))
PIANO = Entity(OTHER, (3.6, 0.8), (1.4, 0.6, 1.2), np.pi, label="Upright piano")
BEDROOM = Room(
    "a",
    ((0, 0), (4, 0), (4, 3), (0, 3)),
    doors=(Opening((0.1, 0), (1, 0), swing="in", hinge="b"),),
    windows=(Opening((4, 1.6), (4, 2.6), sill=0.9),),
    entities=(PIANO, BED, *STANDS),
    room_type="bedroom",
    name="Parents",
    number="1.01",
    storey="Upstairs",
    elevation=3,
)
FURNISHED = Outcome(BEDROOM, (Layout((BED, *STANDS)),), missing=("wardrobe",), scores=Scores(71.4, 93, 100, 0.2, 1.94))
CORRIDOR = Outcome(Room("b", BEDROOM.polygon, name="Corridor", storey="Downstairs"), skipped="corridors stay empty")
MARKUP = '</title></text><script>alert("x")</script> & {{ 1 }}'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.words = [], []
        self.feed(html)
        self.text = " ".join(" ".join(self.words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.words.append(data)

    def count(self, name):
        return sum(tag == name for tag, _ in self.tags)


def rows(*outcomes):
    return list(csv.reader(io.StringIO(schedule_csv(outcomes))))[1:]


def test_the_page_tells_of_every_room():
    page = Page(report_html("House", [FURNISHED, CORRIDOR], ["Walls do not close at (1, 2)"]))
    assert "2 rooms 1 furnished 3 pieces added 1 skipped 1 lacks a piece" in page.text
    assert "Cov 71 Nav 93 SR 100 DF 0.20 OC 1.9 Missing: Wardrobe" in page.text
    assert "1 Double bed 1600 × 2100 2 Nightstand 450 × 400 1 Upright piano (existing)" in page.text
    assert "Downstairs Corridor no type corridors stay empty" in page.text
    assert "Walls do not close at (1, 2)" in page.text
    assert page.text.index("Downstairs") < page.text.index("Upstairs")
    assert (page.count("figure"), page.count("article")) == (2, 1)


def test_means_leave_out_the_rooms_that_a_score_does_not_apply_to():
    other = replace(FURNISHED, scores=Scores(None, 83, None, None, 0.06))
    text = Page(report_html("", [FURNISHED, other, CORRIDOR])).text
    assert "lack a piece Cov 71 Nav 88 SR 100 DF 0.20 OC 1.0" in text
    assert "Cov – Nav 83 SR – DF – OC 0.1" in text


@pytest.mark.parametrize(("source", "marks"), [("guess", 1), ("name", 0)])
def test_a_guessed_type_is_marked(source, marks):
    page = Page(report_html("", [replace(FURNISHED, room=replace(BEDROOM, type_source=source))]))
    assert page.count("mark") == page.text.count("bedroom (guess)") == marks


def test_the_page_refers_only_to_itself():
    html = report_html("House", [FURNISHED, FURNISHED])
    attributes = [found for _, found in Page(html).tags]
    ids = [f"#{found['id']}" for found in attributes if "id" in found]
    assert sorted({found["href"] for found in attributes if "href" in found}) == sorted(ids) != []
    assert not re.search(r"src=|url\(|@import|<link|<script", html)


def test_users_words_stay_words_on_the_page():
    piano = replace(PIANO, label=MARKUP)
    room = replace(BEDROOM, name=MARKUP, storey=MARKUP, room_type=MARKUP, entities=(piano,))
    outcome = Outcome(room, skipped=MARKUP, missing=(MARKUP,))
    page = Page(report_html(f"{MARKUP}\udcff", [outcome], [MARKUP]).encode().decode())
    assert page.count("script") == 0
    assert page.text.count(MARKUP) == 12


def test_rooms_of_no_storey_are_not_drawn_over_each_other():
    loose = replace(FURNISHED, room=replace(BEDROOM, storey=""))
    page = Page(report_html("", [loose, loose]))
    assert (page.count("figure"), page.count("article")) == (0, 2)


@pytest.mark.parametrize("polygon", [(), ((0, 0), (1, 0), (2, 0)), ((0, 0), (2, 2), (2, 0), (0, 2))])
def test_a_room_with_no_usable_outline_is_still_listed(polygon):
    odd = Outcome(Room("c", polygon, name="Void", storey="Upstairs"), skipped="it has no shape")
    assert "Void no type it has no shape" in Page(report_html("", [odd])).text


def test_no_rooms_make_a_page_and_a_header():
    assert "0 rooms" in Page(report_html("", [])).text
    assert schedule_csv([]).count("\n") == 1


def test_a_plan_is_xml_whatever_the_rooms_name():
    svg = ElementTree.fromstring(plan_svg([replace(BEDROOM, name="<b>&\x00\ud800")]))
    assert "1.01 <b>&" in "".join(svg.itertext())
    assert len(svg.findall("{*}use")) == len(BEDROOM.entities)


def test_a_door_leaf_stands_open_at_its_hinge():
    (leaf,) = next(mark.paths for mark in draw_rooms([BEDROOM]).marks if mark.pen == LEAF)
    assert leaf == pytest.approx(np.array([(1, 0), (1, 0.9)]))


def test_a_turned_building_is_drawn_square_to_the_page():
    turned = Room("t", ((0, 0), (4, 3), (1, 7), (-3, 4)))
    assert draw_rooms([turned]).bounds == pytest.approx((-0.18, -0.18, 5.18, 5.18))


def test_the_schedule_counts_like_pieces():
    room = ["Upstairs", "1.01", "Parents", "bedroom", "a"]
    assert rows(FURNISHED, CORRIDOR) == [
        [*room, "Double bed", "1600", "2100", "1000", "1", "Roomwright"],
        [*room, "Nightstand", "450", "400", "500", "2", "Roomwright"],
        [*room, "Upright piano", "1400", "600", "1200", "1", "existing"],
    ]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        ("\t@SUM(A1)", "' @SUM(A1)"),
        ("Hall;=1+1", "Hall;'=1+1"),
        ('Küche, "alt"\nA-1', 'Küche, "alt" A-1'),
    ],
)
def test_users_words_stay_words_in_a_spreadsheet(name, cell):
    room = replace(BEDROOM, name=name, storey=name, entities=(replace(PIANO, label=name),))
    (row,) = rows(Outcome(room))
    assert row[0] == row[2] == row[5] == cell
