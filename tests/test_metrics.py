import math
from dataclasses import replace

import pytest

from plans import box_room
from roomwright.rooms.programmes import Programme, Want
from roomwright.rooms.room import Entity, Opening
from roomwright.rules.metrics import coverage, navigability, overlap_clearance, scores

SOUTH = -math.pi / 2
ROOM = box_room("bedroom", 4, 4, doors=(Opening((1.5, 0), (2.5, 0)),))
WARDROBE = Entity("wardrobe", (2, 3.7), (1, 0.6, 2), SOUTH)


def holding(*entities):
    return replace(ROOM, entities=entities)


def piece(category, x=2.0, y=2.0, width=1.0, depth=1.0):
    return Entity(category, (x, y), (width, depth, 0.8), SOUTH)


def test_coverage_of_the_papers_own_example():
    wants = (Want(("double bed",), 1, 1), Want(("nightstand",), 2, 2), Want(("dresser",), 1, 1), Want(("tv",), 0, 1))
    pieces = list(map(piece, ["double bed", "nightstand", "nightstand"]))
    assert coverage(holding(*pieces), Programme("", wants)) == pytest.approx(71.4, abs=0.05)
    assert coverage(holding(*pieces, piece("toilet")), Programme("", wants)) == pytest.approx(71.43 - 6.25, abs=0.05)


def test_a_straight_walk_scores_100():
    assert scores(holding(WARDROBE), None).nav == pytest.approx(100, abs=0.1)


def test_a_detour_costs_and_a_barrier_fails():
    reached, detour = navigability(holding(WARDROBE, piece("sideboard", y=1.7, width=2.5, depth=0.4)))
    assert reached == 1
    assert 0.15 < detour < 0.35
    assert scores(holding(WARDROBE, piece("sideboard", y=1.7, width=4, depth=0.4)), None).nav == -35


def test_navigability_needs_a_door_and_a_goal():
    assert navigability(ROOM) is None
    assert navigability(replace(holding(WARDROBE), doors=())) is None


def test_overlap_counts_pieces_and_floor():
    half_shared = holding(piece("dresser"), piece("sideboard", x=2.5))
    assert overlap_clearance(half_shared) == pytest.approx(100 * (0.5 * 0.5 + 0.2 * 0.5 / 16))


def test_overlap_counts_the_floor_before_a_door():
    assert overlap_clearance(holding(piece("dresser", x=1.5, y=0.5))) == pytest.approx(100 * 0.3 * 0.5)


def test_a_chair_may_be_under_a_table():
    assert overlap_clearance(holding(piece("dining table"), piece("chair", x=2.5))) == 0
